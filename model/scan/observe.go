package scan

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// judged is a claim with its verdict.
type judged struct {
	locks.Claim
	outside bool
}

// judge observes each claim's owner after its file was read, so that a new owner cannot be missed.
func (p *pass) judge(claims []found) {
	containers, owning := p.withContainers(claims), map[string]proc.Identity{}
	byPath := map[string]locks.Verdict{}
	p.claims = make([]judged, 0, len(claims))
	for _, f := range claims {
		c := f.Claim
		o := locks.Observation{Now: p.now, Machine: p.view.Machine, Shared: p.sharing.of(filepath.Dir(c.File.Path))}
		if o.Shared == "" && containers[f.profile] {
			o.Shared = "its folder is shared with a container"
		}
		version := c.File.Path + c.File.Digest + c.Entry
		c.Verdict = p.verdict(c, o, p.owning[version])
		if !c.Owner.IsZero() {
			owning[version] = c.Owner
			c.PID, c.Distrust = c.Owner.PID, p.distrust(c)
		}
		byPath[c.File.Path] = c.Verdict
		p.claims = append(p.claims, judged{c, f.outside})
	}
	p.owning = owning
	for i := range p.claims {
		c := &p.claims[i]
		if v, ok := byPath[c.Follows]; ok && c.File.Size == 0 && c.Rule == unreadableRule {
			v.Reason = "empty, so it goes by " + safetext.Clean(filepath.Base(c.Follows)) + ": " + v.Reason
			c.Verdict = v
		}
	}
}

// The rules of the verdict table that the scanner has to tell apart.
const (
	unreadableRule = 4
	// From this rule on, the named process exists, and a contrary sign can matter.
	firstStartRule = 8
)

// verdict gathers the costlier observations only where they could change the outcome.
func (p *pass) verdict(c locks.Claim, o locks.Observation, seenOwner proc.Identity) locks.Verdict {
	var e *proc.Entry
	if c.PID > 0 {
		if e, o.Presence = p.owner(c); e != nil {
			o.Process, o.SeenOwning = e.Process, e.Identity == seenOwner
		}
	}
	if c.NamePID > 0 && (c.Flaw != "" || o.Presence == proc.Hidden) {
		named, presence := p.table.Lookup(c.NamePID)
		o.NameRunning = presence == proc.Hidden || named != nil && !named.Zombie || len(p.sandboxed(c.NamePID, c.File)) > 0
	}
	if c.PID > 0 && c.Origin.Namespace == 0 && !c.LockOnly {
		o.Sandboxed = p.sandboxed(c.PID, c.File)
	}
	if e != nil && c.Start.Kind == locks.StartTicks && c.Start.Value != e.Start {
		o.Clock = proc.BootClockOf(e.PID)
	}
	v := locks.Judge(c, o)
	if v.Status == model.Live && c.NeverLocked {
		return v
	}
	if o.Lock = p.lockOn(c, v.Status != model.Live); !o.Lock.Holder.IsZero() {
		p.table.Lookup(o.Lock.Holder.PID)
	}
	doubted := e != nil && v.Rule >= firstStartRule && v.Status != model.Live
	if doubted {
		o.HasOpen, o.ProcStamp, o.Expected = proc.HasOpen(e.PID, c.File), proc.Stamp(e.PID), p.expected(c, e)
	}
	if doubted || o.Lock != (proc.KernelLock{}) {
		return locks.Judge(c, o)
	}
	return v
}

// owner looks a claim's pid up after its file was read. A tick has just done
// that for a tracked process, which serves for a file that is older than the scan.
func (p *pass) owner(c locks.Claim) (*proc.Entry, proc.Presence) {
	if e := p.table.Get(c.PID); e != nil && p.ticked[c.PID] && c.File.ModTime.Before(p.now.Add(-time.Second)) {
		return e, proc.Present
	}
	return p.table.Lookup(c.PID)
}

func (p *pass) lockOn(c locks.Claim, doubted bool) proc.KernelLock {
	// Reading the kernel's lock table takes milliseconds. A format that is never locked gets it before an action.
	if c.NeverLocked && p.query.Depth != Fresh {
		return proc.KernelLock{}
	}
	search := doubted && !c.NeverLocked || p.query.Depth == Fresh && doubted
	if c.HoldFile != "" {
		if hold, err := locks.Stat(filepath.Join(filepath.Dir(c.File.Path), c.HoldFile)); err == nil && hold.Mode.IsRegular() {
			if lock := p.kernel.On(hold, c.PID, search); lock.Held {
				return lock
			}
		}
	}
	// A registry's lock says nothing of its entries.
	if !c.File.Mode.IsRegular() && !c.File.Mode.IsDir() || c.Entry != "" {
		return proc.KernelLock{}
	}
	return p.kernel.On(c.File, c.PID, search)
}

// expected reports that a process is the kind of program that writes this claim.
func (p *pass) expected(c locks.Claim, e *proc.Entry) bool {
	f := p.factsOf(e)
	if c.Role == model.Editor {
		return f.boundary == agents.TextEditor
	}
	return f.is(c.Agent)
}

// distrust says why a file may not direct a signal at the process that it names.
func (p *pass) distrust(c locks.Claim) string {
	if c.File.Mode&fs.ModeSymlink == 0 && c.File.Mode.Perm()&0o022 != 0 {
		return fmt.Sprintf("others can write %s (mode %04o%s)", c.Path, c.File.Mode.Perm(), model.Either(c.File.Mode.Perm()&0o002 == 0, ", through its group", ""))
	}
	owner := p.table.Find(c.Owner)
	if owner == nil {
		return ""
	}
	if uid := p.standingOf(owner).uid; c.File.UID != 0 && c.File.UID != uid {
		return fmt.Sprintf("%s belongs to %s, but pid %d to %s", c.Path, p.userName(c.File.UID), owner.PID, p.userName(uid))
	}
	return ""
}
