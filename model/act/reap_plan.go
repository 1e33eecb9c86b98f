package act

import (
	"cmp"
	"crypto/sha256"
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

// keeps says why a claim must stay, or nil.
func (d *draft) keeps(row Row, c locks.Claim, t terms) *model.Refusal {
	takesDoubt := func(c locks.Claim) bool { return t.force || c.Expired && (t.named || t.expired) }
	no := func(hint, reason string) *model.Refusal { return &model.Refusal{Reason: reason, Hint: hint} }
	switch {
	case c.Status == model.Live:
		return no("a live claim is never removed, under any flag; stop its owner first", "live: "+c.Reason)
	case !d.owns(c.File):
		return no("run agentwall as that user, or as root with --user", "another user's")
	case c.Removal.Never != "":
		return no("leave it to its own program; `agentwall dismiss` hides a dead row", "never removed: "+c.Removal.Never)
	case c.Status == model.Inconclusive && !takesDoubt(c) && c.Expired:
		return no("name it, or add --expired", "inconclusive, and expired: "+c.Reason)
	case c.Status == model.Inconclusive && !takesDoubt(c):
		return no(forceHint(c.Path), "inconclusive: "+c.Reason)
	case c.Removal.NamedOnly != "" && !t.named:
		return no("name it to remove it", "removed only when named: "+c.Removal.NamedOnly)
	case c.Removal.Quiescent && d.view.Running[c.Agent] > 0:
		return no("quit it first", fmt.Sprintf("kept while %s runs, since it could take the lock at any moment", c.Agent))
	case c.Removal.WholeSession && slices.ContainsFunc(row.Claims, func(other locks.Claim) bool {
		return other.Status == model.Live || other.Status == model.Inconclusive && !takesDoubt(other)
	}):
		return no("`agentwall check` shows each file's owner", "kept until every owner of its session is proven gone")
	}
	return nil
}

func forceHint(path string) string {
	return "if you know that its owner is gone: `agentwall reap --force " + shellescape.Quote(path) + "`"
}

// owns reports a file of the caller's, or one that root left in the caller's folder.
func (d *draft) owns(file proc.File) bool {
	uid := d.scanner.Scope().UID
	if file.UID == uid {
		return true
	}
	dir, err := locks.Stat(filepath.Dir(file.Path) + "/")
	return err == nil && file.UID == 0 && dir.UID == uid
}

func (d *draft) planReap() error {
	t := terms{named: !d.Request.All, expired: d.Request.Expired, force: d.Request.Force && !d.Request.All}
	if d.Request.All {
		for _, row := range d.view.Rows {
			claims := slices.DeleteFunc(slices.Clone(row.Claims), func(c locks.Claim) bool { return c.Status == model.Live })
			if taken, _ := d.reapClaims(row, claims, t); taken {
				d.rows = append(d.rows, row)
			}
		}
		d.Title = "reap " + units.Count(len(d.reaps), "dead claim")
		slices.SortStableFunc(d.Steps, func(a, b model.Step) int { return cmp.Compare(b.Verb, a.Verb) })
		return nil
	}
	targets, err := d.targets(resolve)
	if err != nil {
		return err
	}
	for _, target := range targets {
		row := target.row
		d.rows = append(d.rows, row)
		taken, objection := d.reapClaims(row, target.claims, t)
		switch {
		case taken:
		case objection != nil:
			return refuse(objection.Hint, row.Name+" is "+objection.Reason)
		case row.Status == model.Live:
			return refuse("stop it first", row.Name+" is live: "+row.Reason)
		case row.State == model.Down:
			d.add(model.Step{Verb: model.Note, What: "clear the row of " + row.Name, Why: "it left no file, and stays resumable", Session: row.ID})
		default:
			d.add(model.Step{Verb: model.Keep, What: row.Name, Why: "it left no file", Session: row.ID})
		}
	}
	d.titled("reap")
	return nil
}

// reapClaims plans the removal of those claims that may go, and returns the first reason for one that may not.
func (d *draft) reapClaims(row Row, claims []locks.Claim, t terms) (taken bool, objection *model.Refusal) {
	claims = slices.Clone(claims)
	slices.SortStableFunc(claims, func(a, b locks.Claim) int { return a.Removal.Order - b.Removal.Order })
	for _, c := range claims {
		if !c.IsFile() || slices.ContainsFunc(d.reaps[max(0, len(d.reaps)-len(row.Claims)):], func(j reapJob) bool { return j.claim.File.Path == c.File.Path }) {
			continue
		}
		if why := d.keeps(row, c, t); why != nil {
			d.add(model.Step{Verb: model.Keep, What: c.Path, Why: why.Reason, Session: row.ID, Path: c.Path})
			objection = cmp.Or(objection, why)
			continue
		}
		job := reapJob{row: row, claim: c}
		job.take(c.File, c.Path, c.Status.Label()+": "+c.Reason)
		for _, path := range c.Removal.Companions {
			if companion, err := d.bounds().Read(path); err == nil && companion.Mode.IsRegular() {
				job.take(companion.File, safetext.Clean(path), "goes with it")
			}
		}
		d.reaps, d.Steps, taken = append(d.reaps, job), append(d.Steps, job.steps...), true
	}
	return taken, objection
}

func (j *reapJob) take(file proc.File, shown, why string) {
	j.files = append(j.files, file)
	j.steps = append(j.steps, model.Step{Verb: model.Remove, What: shown, Why: why, Session: j.row.ID, Path: shown, Key: fileKey(file)})
}

// fileKey is a hash, because a file's name or digest could give a secret away.
func fileKey(f proc.File) string {
	sum := sha256.Sum256(fmt.Append(nil, f.Path, f.Dev, f.Inode, f.Digest, f.ModTime.UnixNano()))
	return fmt.Sprintf("file %x", sum[:12])
}
