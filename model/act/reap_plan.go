package act

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
)

// reapPlanner adds the removal of claims to a draft, and keeps the jobs behind those steps.
type reapPlanner struct {
	*draft
	reaps []reapJob
}

// reapJob is one claim with its companions.
type reapJob struct {
	row   Row
	claim locks.Claim
	// files has the claim's own first.
	files []proc.File
	steps []model.Step
}

// terms are how far a reap may go beyond claims that are proven dead.
type terms struct{ named, expired, force bool }

// keeps says why a claim must stay, or returns nil.
func (p *reapPlanner) keeps(row Row, c locks.Claim, t terms) *model.Refusal {
	if c.Status != model.Live && !p.owns(c.File) {
		return refusal(model.CodeOtherUser, "run agentwall as that user, or as root with --user", "another user's")
	}
	if objection := t.whyKept(publicFacts(c)); objection != nil {
		return objection
	}
	mayHaveOwner := func(other locks.Claim) bool {
		return other.Status == model.Live || other.Status == model.Inconclusive && !t.takesInconclusive(other.Expired)
	}
	switch {
	case c.Removal.NamedOnly != "" && !t.named:
		return refusal(model.CodeNoTarget, "name it to remove it", "removed only when named: "+c.Removal.NamedOnly)
	case c.Removal.Quiescent && p.view.IsRunning(c.Agent):
		return refusal(model.CodeInUse, "quit it first", "kept while "+c.Agent+" runs, since it could take the lock at any moment")
	case c.Removal.WholeSession && slices.ContainsFunc(row.Claims, mayHaveOwner):
		return refusal(model.CodeInUse, "`agentwall check` shows each file's owner", "kept until every owner of its session is proven gone")
	}
	return nil
}

func forceHint(path string) string {
	return "if you know that its owner is gone: `agentwall reap --force " + shellescape.Quote(path) + "`"
}

// owns reports a file of the caller's, or one that root left in the caller's folder.
func (c *Core) owns(file proc.File) bool {
	uid := c.Scope.UID
	if file.UID == uid {
		return true
	}
	// A folder that cannot be looked at has the UID 0, and so does not make root's file the caller's.
	dir, _ := locks.Stat(filepath.Dir(file.Path) + "/")
	return file.UID == 0 && dir.UID == uid
}

func (p *reapPlanner) planAll() {
	for _, row := range p.view.Rows {
		claims := slices.DeleteFunc(slices.Clone(row.Claims), func(c locks.Claim) bool { return c.Status == model.Live })
		if taken, _ := p.reapClaims(row, claims, termsOf(p.Request)); taken {
			p.rows = append(p.rows, row)
		}
	}
	p.Title = "reap " + units.Count(len(p.reaps), "dead claim")
	slices.SortStableFunc(p.Steps, func(a, b model.Step) int { return cmp.Compare(b.Verb, a.Verb) })
	p.Steps = append(p.warnOfDownRows(), p.Steps...)
}

// warnOfDownRows names the crashed sessions that a sweep takes off the wall, since the person has not named them.
func (p *reapPlanner) warnOfDownRows() (warnings []model.Step) {
	taken := map[string]int{}
	for _, job := range p.reaps {
		taken[job.row.ID]++
	}
	for _, row := range p.rows {
		if !row.Lock && row.CountsAsDown(p.view.Time) && taken[row.ID] == len(row.Claims) {
			warnings = append(warnings, model.Step{
				Verb: model.Warn, What: row.Name + " will no longer count as down", Session: row.ID,
				Why: "resume --down, the dashboard's A, will skip it; it stays among the recent",
			})
		}
	}
	return warnings
}

func (p *reapPlanner) planTargets() error {
	targets, err := p.targets(resolve)
	if err != nil {
		return err
	}
	for _, target := range targets {
		row := target.row
		p.rows = append(p.rows, row)
		taken, objection := p.reapClaims(row, target.claims, termsOf(p.Request))
		switch {
		case taken:
		case objection != nil:
			return refuse(objection.Code, objection.Hint, row.Name+" is "+objection.Reason)
		case row.State == model.Down:
			why := "it left no file, and " + p.resumability(row)
			p.add(model.Step{Verb: model.Note, What: "clear the row of " + row.Name, Why: why, Session: row.ID})
		default:
			p.add(model.Step{Verb: model.Keep, What: row.Name, Why: "it left no file", Session: row.ID})
		}
	}
	p.Title = "reap " + p.subject()
	return nil
}

// reapClaims plans the removal of those claims that may go, and returns the first reason for one that may not.
func (p *reapPlanner) reapClaims(row Row, claims []locks.Claim, t terms) (taken bool, objection *model.Refusal) {
	claims = slices.Clone(claims)
	slices.SortStableFunc(claims, func(a, b locks.Claim) int { return a.Removal.Order - b.Removal.Order })
	for _, c := range claims {
		latest := p.reaps[max(0, len(p.reaps)-len(row.Claims)):]
		planned := slices.ContainsFunc(latest, func(j reapJob) bool { return j.claim.File.Path == c.File.Path })
		if !c.IsFile() || planned {
			continue
		}
		if why := p.keeps(row, c, t); why != nil {
			p.add(model.Step{Verb: model.Keep, What: c.Path, Why: why.Reason, Session: row.ID, Path: c.Path})
			objection = cmp.Or(objection, why)
			continue
		}
		job := reapJob{row: row, claim: c}
		job.take(c.File, c.Path, c.Status.Label()+": "+c.Reason)
		for _, path := range c.Removal.Companions {
			if companion, err := p.bounds().Read(path); err == nil && companion.Mode.IsRegular() {
				job.take(companion.File, safetext.Clean(path), "goes with it")
			}
		}
		p.reaps, p.Steps, taken = append(p.reaps, job), append(p.Steps, job.steps...), true
	}
	return taken, objection
}

func (j *reapJob) take(file proc.File, shown, why string) {
	j.files = append(j.files, file)
	j.steps = append(j.steps, model.Step{Verb: model.Remove, What: shown, Why: why, Session: j.row.ID, Path: shown, Key: fileKey(file)})
}

// fileKey is a hash, because a file's name or digest could give a secret away.
func fileKey(f proc.File) model.StepKey {
	sum := sha256.Sum256(fmt.Append(nil, f.Path, f.Dev, f.Inode, f.Digest, f.ModTime.UnixNano()))
	return model.StepKey{Kind: model.FileKey, Subject: hex.EncodeToString(sum[:12])}
}
