package act

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
)

// reapAction removes the claims whose owner is gone, and keeps a copy for undo.
type reapAction struct{}

func init() { register(model.Reap, func() action { return &reapAction{} }) }

func (*reapAction) Traits(model.Request) Traits { return Traits{Past: "reaped", Undoable: true} }

func (*reapAction) Available(request model.Request, row model.Session) *model.Refusal {
	var first *model.Refusal
	for _, claim := range row.Claims {
		if claim.Path == "" {
			continue
		}
		objection := termsOf(request).whyKept(claim)
		if objection == nil {
			return nil
		}
		first = cmp.Or(first, objection)
	}
	switch {
	case first != nil:
		return refusal(first.Code, first.Hint, row.Name+" is "+first.Reason)
	case row.Status == model.Live:
		return refusal(model.CodeLive, "stop it first", row.Name+" is live: "+row.Reason)
	case row.State == model.Down:
		return nil
	}
	return refusal(model.CodeNothingToDo, "`agentwall dismiss` hides a dead row", row.Name+" left no file")
}

func termsOf(request model.Request) terms {
	return terms{named: !request.All, expired: request.Expired, force: request.Force && !request.All}
}

// takesInconclusive reports that the reap may remove a claim whose owner is not proven gone.
func (t terms) takesInconclusive(expired bool) bool {
	return t.force || expired && (t.named || t.expired)
}

// whyKept says why a claim must stay, as far as its public facts tell, or returns nil.
func (t terms) whyKept(c model.Claim) *model.Refusal {
	inDoubt := c.Status == model.Inconclusive && !t.takesInconclusive(c.Expired)
	switch {
	case c.Status == model.Live:
		return refusal(model.CodeLive, "a live claim is never removed, under any flag; stop its owner first", "live: "+c.Reason)
	case c.NeverRemoved != "":
		return refusal(model.CodeNeverRemoved, "leave it to its own program; `agentwall dismiss` hides a dead row",
			"never removed: "+c.NeverRemoved)
	case inDoubt && c.Expired:
		return refusal(model.CodeInconclusive, "name it, or add --expired", "inconclusive, and expired: "+c.Reason)
	case inDoubt:
		return refusal(model.CodeInconclusive, forceHint(c.Path), "inconclusive: "+c.Reason)
	}
	return nil
}

// sameReaps drops the jobs whose file is not the one that the plan named, and returns a step for each that the plan lost.
func (d *draft) sameReaps(plan model.Plan) (lost []model.Step) {
	named := keys(plan, model.Remove)
	d.reaps = slices.DeleteFunc(d.reaps, func(j reapJob) bool {
		return slices.ContainsFunc(j.steps, func(s model.Step) bool { return !named[s.Key] })
	})
	kept := map[string]bool{}
	for _, job := range d.reaps {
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

func (d *draft) applyReap(plan model.Plan) model.Result {
	lost := d.sameReaps(plan)
	if len(lost) > 0 && !d.Request.All {
		return Refused(changed(lost[0].What + " is not the file that was judged"))
	}
	result := d.runReaps("")
	if result.Steps = append(result.Steps, lost...); len(lost) > 0 {
		result.Summary += fmt.Sprintf("; %d changed meanwhile and stayed", len(lost))
	}
	if kept := d.keptOfNamed(); len(kept) > 0 && result.Outcome == model.Done {
		result.Outcome, result.Hint = model.Failed, "`agentwall check` shows each file's owner"
		result.Summary += fmt.Sprintf("; %s stayed: %s (%s)", units.Count(len(kept), "file"), kept[0].What, kept[0].Why)
	}
	return result
}

// keptOfNamed lists the files of named targets that stay, other than those that no reap ever removes.
func (d *draft) keptOfNamed() []model.Step {
	if d.Request.All {
		return nil
	}
	removable := map[string]bool{}
	for _, row := range d.rows {
		for _, c := range row.Claims {
			removable[c.Path] = c.IsFile() && c.Removal.Never == ""
		}
	}
	return slices.DeleteFunc(slices.Clone(d.Steps), func(s model.Step) bool { return s.Verb != model.Keep || !removable[s.Path] })
}

// bounds limits the links that are followed to any file that is read, removed or put back.
func (c *Core) bounds() locks.Bounds { return c.scanner.Scope().Bounds() }

// runReaps keeps a copy of every file, and only then removes any. Cause is what the reap is a part of, if anything.
func (d *draft) runReaps(cause string) model.Result {
	noCopy := func(err error) model.Result {
		return Refused(&model.Refusal{
			Reason: "no copy can be kept for undo, so nothing is removed: " + safetext.Clean(err.Error()),
			Hint:   "make " + safetext.Clean(d.store.Dir()) + " writable, or free some space there",
		})
	}
	unlock, err := d.store.LockReaping()
	if err != nil {
		return noCopy(err)
	}
	defer unlock()
	recovered, err := d.recoverLocked()
	if err != nil {
		return noCopy(err)
	}
	groups, copies := d.copyAll()
	batch, err := d.store.Begin(slices.Concat(copies...))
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
	result := d.reapResult(errs)
	result.Summary = recovered.after(result.Summary)
	if err := errors.Join(d.store.Commit(batch), d.clearRows(errs)); err != nil {
		result.Hint = "the state folder could not be updated: " + safetext.Clean(err.Error())
	}
	return result
}

// copyAll reads each file again. If that is no longer what was judged, Remove will refuse it.
func (d *draft) copyAll() (groups []locks.Group, copies [][]history.Copy) {
	for _, job := range d.reaps {
		group, own := locks.Group{Coordinator: job.claim.Removal.Coordinator}, []history.Copy(nil)
		for i, file := range job.files {
			content, err := d.bounds().Read(file.Path)
			doomed := locks.Doom(file)
			doomed.Bounds = d.bounds()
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

func (d *draft) reapResult(errs []error) model.Result {
	result := model.Result{Outcome: model.Done}
	removed := 0
	var troubles []string
	for i, job := range d.reaps {
		for _, step := range job.steps {
			if step.Key = ""; errs[i] != nil {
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
			result.Outcome = model.Failed
		case !d.Request.All && result.Outcome == model.Done:
			result.Outcome = model.Refused
		}
	}
	result.Summary = "removed " + units.Count(removed, "file")
	if len(d.rows) == 1 {
		result.Summary = "reaped " + d.rows[0].Name + ": " + model.Either(len(d.rows[0].Claims) == 0, "it had left no file, and no longer counts as down", result.Summary)
	}
	if len(troubles) > 0 {
		result.Summary += "; " + strings.Join(troubles[:min(3, len(troubles))], "; ")
	}
	return result
}

// clearRows notes the dead conversations that have lost their last claim, which keeps them resumable and off the wall.
func (d *draft) clearRows(errs []error) error {
	left, rows := map[string]int{}, map[string]Row{}
	for _, row := range d.rows {
		if !row.Lock && row.Status != model.Live && d.Request.Action == model.Reap {
			left[row.ID], rows[row.ID] = len(row.Claims), row
		}
	}
	for i, job := range d.reaps {
		if errs[i] == nil {
			left[job.row.ID]--
		}
	}
	maps.DeleteFunc(rows, func(id string, _ Row) bool { return left[id] > 0 })
	return d.amend(slices.Collect(maps.Values(rows)), clearRecord)
}

func clearRecord(record *model.Record, _ Row) { record.Cleared = model.At(time.Now()) }
