package act

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/proc/units"
)

// keepToApproved drops the jobs whose file is not the one that the plan named, and returns a step for each that the plan lost.
func (p *reapPlanner) keepToApproved(plan model.Plan) (lost []model.Step) {
	named := keys(plan, model.Remove)
	p.reaps = slices.DeleteFunc(p.reaps, func(j reapJob) bool {
		return slices.ContainsFunc(j.steps, func(s model.Step) bool { return !named[s.Key] })
	})
	kept := map[model.StepKey]bool{}
	for _, job := range p.reaps {
		for _, step := range job.steps {
			kept[step.Key] = true
		}
	}
	for _, step := range plan.Steps {
		if step.Verb == model.Remove && !kept[step.Key] {
			step.Verb, step.Why = model.Keep, "it changed or went after the plan was made"
			lost = append(lost, step)
		}
	}
	return lost
}

// keptOfNamed lists the files of named targets that stay, other than those that no reap ever removes.
func (p *reapPlanner) keptOfNamed() []model.Step {
	if p.Request.All {
		return nil
	}
	removable := map[string]bool{}
	for _, row := range p.rows {
		for _, c := range row.Claims {
			removable[c.Path] = c.IsFile() && c.Removal.Never == ""
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Steps), func(s model.Step) bool { return s.Verb != model.Keep || !removable[s.Path] })
}

// bounds limits the links that are followed to any file that is read, removed or put back.
func (c *Core) bounds() locks.Bounds { return c.Scope.Bounds() }

// runReaps keeps a copy of every file, and only then removes any. Cause is what the reap is a part of, if anything.
// Those of the reaped rows that lose their last claim go out of sight.
func (p *reapPlanner) runReaps(cause string, reaped []Row) model.Result {
	noCopy := func(err error) model.Result {
		return Refused(&model.Refusal{
			Code:   model.CodeStateFolder,
			Reason: "no copy can be kept for undo, so nothing is removed: " + err.Error(),
			Hint:   "make " + p.Store.Dir() + " writable, or free some space there",
		})
	}
	unlock, err := p.Store.LockReaping()
	if err != nil {
		return noCopy(err)
	}
	defer unlock()
	recovered, err := p.recoverLocked()
	if err != nil {
		return noCopy(err)
	}
	groups, copies := p.copyAll()
	batch, err := p.Store.Begin(slices.Concat(copies...))
	if err != nil {
		return noCopy(err)
	}
	errs := locks.Remove(groups)
	batch.Cause, batch.Copies = cause, nil
	for i := range groups {
		if errs[i] == nil {
			batch.Copies = append(batch.Copies, copies[i]...)
		}
	}
	result := p.reapResult(errs)
	result.Summary = recovered.after(result.Summary)
	if err := errors.Join(p.Store.Commit(batch), p.clearRows(reaped, errs)); err != nil {
		result.Hint = "the state folder could not be updated: " + err.Error()
	}
	return result
}

// copyAll reads each file again. If that is no longer what was judged, Remove will refuse it.
func (p *reapPlanner) copyAll() (groups []locks.Group, copies [][]history.Copy) {
	for _, job := range p.reaps {
		group, own := locks.Group{Coordinator: job.claim.Removal.Coordinator}, []history.Copy(nil)
		for i, file := range job.files {
			content, err := p.bounds().Read(file.Path)
			doomed := locks.Doom(file)
			doomed.Bounds = p.bounds()
			if err != nil || !content.Same(file) {
				doomed.File.Digest = "changed before it was copied"
			}
			group.Files = append(group.Files, doomed)
			own = append(own, history.Copy{
				Session: job.row.ID, Shown: job.steps[i].Path, Path: []byte(file.Path), Aside: []byte(doomed.Aside),
				Mode: file.Mode, UID: file.UID, ModTime: file.ModTime, Content: content.Bytes,
			})
		}
		groups, copies = append(groups, group), append(copies, own)
	}
	return groups, copies
}

func (p *reapPlanner) reapResult(errs []error) model.Result {
	result := model.Result{Outcome: model.Done}
	removed := 0
	var troubles []string
	for i, job := range p.reaps {
		for _, step := range job.steps {
			step.Key = model.StepKey{}
			if errs[i] != nil {
				step.Error = errs[i].Error()
			} else {
				removed++
			}
			result.Steps = append(result.Steps, step)
		}
		if errs[i] == nil {
			continue
		}
		troubles = append(troubles, job.claim.Path+": "+errs[i].Error())
		// In a sweep, a lock that came back to life is no trouble. A file that could not be put back is.
		switch guarded := errs[i] == locks.ErrChanged || errs[i] == locks.ErrLocked; { //nolint:errorlint // wrapped, it was not put back
		case !guarded:
			result.Outcome, result.Code = model.Failed, ""
		case !p.Request.All && result.Outcome == model.Done:
			result.Outcome, result.Code = model.Refused, model.CodeChanged
		}
	}
	result.Summary = "removed " + units.Count(removed, "file")
	if len(p.rows) == 1 {
		if len(p.rows[0].Claims) == 0 {
			result.Summary = "it had left no file, and no longer counts as down"
		}
		result.Summary = "reaped " + p.rows[0].Name + ": " + result.Summary
	}
	if len(troubles) > 0 {
		result.Summary += "; " + strings.Join(troubles[:min(3, len(troubles))], "; ")
	}
	return result
}

// clearRows notes the dead conversations that have lost their last claim, which keeps them resumable and off the wall.
func (p *reapPlanner) clearRows(planned []Row, errs []error) error {
	left, rows := map[string]int{}, map[string]Row{}
	for _, row := range planned {
		if !row.Lock && row.Status != model.Live {
			left[row.ID], rows[row.ID] = len(row.Claims), row
		}
	}
	for i, job := range p.reaps {
		if errs[i] == nil {
			left[job.row.ID]--
		}
	}
	maps.DeleteFunc(rows, func(id string, _ Row) bool { return left[id] > 0 })
	return p.note(slices.Collect(maps.Values(rows)), func(s ledger.Session) ledger.Transition {
		if len(rows[s.ID].Claims) == 0 {
			return ledger.ReapedWithNoFiles{Session: s}
		}
		return reaped(s)
	})
}

func reaped(s ledger.Session) ledger.Transition { return ledger.Reaped{Session: s} }
