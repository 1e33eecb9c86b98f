package scan

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/world"
	"agentwall/proc"
)

// The rules of the verdict table that the scanner has to tell apart.
const (
	unreadableRule = 4
	// From this rule on, the named process exists, and a contrary sign can matter.
	firstStartRule = 8
)

// judge observes the owner of each claim, and asks locks.Judge for the verdict.
type judge struct {
	kernel      proc.Kernel
	processes   *processReader
	users       userNames
	kernelLocks proc.LockTable
	sharing     sharing
	// seenOwning has the owner that the last scan found for each version of a file. It is a live one, unless it was in a container.
	seenOwning map[string]sighting

	// The rest is about the scan that is under way.
	depth      Depth
	now        time.Time
	machine    proc.Machine
	containers containerEvidence
}

func (j *judge) begin(w *world.World, depth Depth) {
	j.depth, j.now, j.machine = depth, w.Time, w.Machine
	j.kernelLocks.Expire(depth >= Full)
	if depth >= Full {
		j.sharing = newSharing(j.kernel.Mounts())
	}
}

// all gives each claim its verdict.
func (j *judge) all(read []unjudged) []world.Claim {
	inContainer, owning := j.sharing.withContainers(read, j.machine), map[string]sighting{}
	byPath := map[string]locks.Verdict{}
	claims := make([]world.Claim, 0, len(read))
	for _, u := range read {
		c := u.Claim
		o := locks.Observation{Now: j.now, Machine: j.machine, Shared: j.sharing.of(filepath.Dir(c.File.Path))}
		if o.Shared == "" && inContainer[u.profile] {
			o.Shared = "its folder is shared with a container"
		}
		version := c.File.Path + c.File.Digest + c.Entry
		c.Verdict = j.verdict(c.Claim, o, j.seenOwning[version])
		c.Verdict, c.Removal = j.byOpener(c.Claim), j.removalOf(c.Claim)
		c.Verdict = c.Tempered()
		j.noteOwner(&c.Claim, version, owning)
		if !c.Owner.IsZero() {
			c.PID, c.NoSignal = c.Owner.PID, j.whyNoSignal(c.Claim)
		}
		byPath[c.File.Path] = c.Verdict
		claims = append(claims, c)
	}
	j.seenOwning = owning
	for i := range claims {
		c := &claims[i]
		if v, ok := byPath[c.Follows]; ok && c.File.Size == 0 && c.Rule == unreadableRule {
			v.Reason = "empty, so it goes by " + filepath.Base(c.Follows) + ": " + v.Reason
			c.Verdict = v
		}
	}
	return claims
}

// verdict gathers the costlier observations only where they could change the outcome.
func (j *judge) verdict(c locks.Claim, o locks.Observation, seen sighting) locks.Verdict {
	o.SeenOwner = seen.owner
	var e *proc.Entry
	if c.PID > 0 {
		if e, o.Presence = j.lookUpOwner(c); e != nil {
			o.Process, o.SeenOwning = e.Process, e.Identity == seen.owner
		}
	}
	if c.NamePID > 0 && (c.Flaw != "" || o.Presence == proc.Hidden) {
		named, presence := j.processes.lookup(c.NamePID)
		o.NameRunning = presence == proc.Hidden || named != nil && !named.Zombie || len(j.sandboxed(c.NamePID, c.File)) > 0
	}
	if c.PID > 0 && c.Origin.Namespace == 0 && !c.LockOnly {
		o.Sandboxed = j.sandboxed(c.PID, c.File)
	}
	j.observeContainers(c, &o, e, seen)
	if e != nil && c.Start.Kind == locks.StartTicks && c.Start.Value != e.Start {
		o.Clock = j.kernel.BootClock(e.PID)
	}
	v := locks.Judge(c, o)
	if v.Status == model.Live && c.NeverLocked {
		return v
	}
	o.Lock = j.lockOn(c, v.Status != model.Live)
	if !o.Lock.Holder.IsZero() {
		j.processes.lookup(o.Lock.Holder.PID)
	}
	doubted := e != nil && v.Rule >= firstStartRule && v.Status != model.Live
	if doubted {
		o.HasOpen, o.ProcEntryTime, o.Expected = j.kernel.HasOpen(e.PID, c.File), j.kernel.EntryTime(e.PID), writesSuchClaims(j.processes.describe(e), c)
	}
	if doubted || o.Lock != (proc.KernelLock{}) {
		return locks.Judge(c, o)
	}
	return v
}

// lookUpOwner reads a claim's pid after its file. A tick has just read
// each tracked process, which serves for a file that is older than the scan.
func (j *judge) lookUpOwner(c locks.Claim) (*proc.Entry, proc.Presence) {
	if e := j.processes.table.Get(c.PID); e != nil && j.processes.reread[c.PID] && c.File.ModTime.Before(j.now.Add(-time.Second)) {
		return e, proc.Present
	}
	return j.processes.lookup(c.PID)
}

func (j *judge) lockOn(c locks.Claim, doubted bool) proc.KernelLock {
	// Reading the kernel's lock table takes milliseconds. For a format that is never locked, it is read only before an action.
	if c.NeverLocked && j.depth != Fresh {
		return proc.KernelLock{}
	}
	if c.HoldFile != "" {
		if hold, err := locks.Stat(filepath.Join(filepath.Dir(c.File.Path), c.HoldFile)); err == nil && hold.Mode.IsRegular() {
			if lock := j.kernelLocks.On(hold, c.PID, doubted); lock.Held {
				return lock
			}
		}
	}
	// A registry's lock says nothing of its entries.
	if !c.File.Mode.IsRegular() && !c.File.Mode.IsDir() || c.Entry != "" {
		return proc.KernelLock{}
	}
	return j.kernelLocks.On(c.File, c.PID, doubted)
}

// sandboxed lists the processes that have a number inside another pid namespace, and could have written it to a file.
func (j *judge) sandboxed(pid int, file proc.File) (found []locks.Sandboxed) {
	table := j.processes.table
	for _, e := range table.NumberedInside(pid) {
		// A server's pid file is often written by a parent that has more rights.
		writers := append([]*proc.Entry{e}, table.Ancestors(e)...)
		if slices.ContainsFunc(writers, func(w *proc.Entry) bool { return w.Nested() && j.sharing.mounts.CanWrite(w.PID, file) }) {
			found = append(found, locks.Sandboxed{Process: e.Process, Clock: j.kernel.BootClock(e.PID)})
		}
	}
	return found
}

func writesSuchClaims(p *world.Process, c locks.Claim) bool {
	if c.Role == model.Editor {
		return p.Boundary == agents.TextEditor
	}
	return p.Is(c.Agent)
}

// whyNoSignal says why a file may not direct a signal at the process that it names, or "".
func (j *judge) whyNoSignal(c locks.Claim) string {
	var owner *world.Process
	if e := j.processes.table.Find(c.Owner); e != nil {
		owner = j.processes.withOwnership(e)
	}
	switch perm, isLink := c.File.Mode.Perm(), c.File.Mode&fs.ModeSymlink != 0; {
	case !isLink && perm&0o002 != 0:
		return fmt.Sprintf("others can write %s (mode %04o)", c.Path, perm)
	case !isLink && perm&0o020 != 0:
		return fmt.Sprintf("others can write %s (mode %04o, through its group)", c.Path, perm)
	case owner != nil && c.File.UID != 0 && c.File.UID != owner.UID:
		return fmt.Sprintf("%s belongs to %s, but pid %d to %s", c.Path, j.users.of(c.File.UID), owner.PID, j.users.of(owner.UID))
	}
	return ""
}
