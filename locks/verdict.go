package locks

import (
	"fmt"
	"strings"
	"time"

	"agentwall/proc"
	"agentwall/proc/units"
)

const (
	// ExpireAfter is the age at which a claim that cannot be judged is flagged expired.
	ExpireAfter = 5 * time.Minute
	// futureSlack is how far ahead a claim may be dated before its time means nothing.
	futureSlack = time.Minute
	// startSlack covers rounded timestamps: some file systems keep only even seconds.
	startSlack = 2 * time.Second
	zoneStep   = 15 * time.Minute
	widestZone = 26 * time.Hour
)

// Sandboxed is a process of another pid namespace that has a claim's number there, and can write where the claim lies.
type Sandboxed struct {
	proc.Process
	Clock proc.BootClock
}

// Observation is everything that the verdict may rest on.
type Observation struct {
	Now     time.Time
	Machine proc.Machine
	Lock    proc.KernelLock
	// Shared is why another host or container could have written the file.
	Shared    string
	Sandboxed []Sandboxed
	// Inmates and Departed are who may be, or may have been, the owner in a container. SeenOwner is who the last scan found.
	Inmates   []Inmate
	Departed  []Departed
	SeenOwner proc.Identity
	// RivalOutside says that our own process with the claim's number is a program that could have written it too.
	RivalOutside bool

	Presence proc.Presence
	Process  proc.Process
	Clock    proc.BootClock
	// NameRunning says that the pid in the file's name belongs to a running process.
	NameRunning bool

	// The contrary signs of rule 12.
	HasOpen       bool
	SeenOwning    bool
	ProcEntryTime time.Time
	Expected      bool
}

// rules is the verdict table. The first that decides wins, and its place is its number.
var rules = []func(Claim, Observation) (Verdict, bool){
	kernelLockHeld, writtenElsewhere, kernelLockFree, unreadable,
	ownerGone, numberIsThread, ownerHidden, startEqual, startDiffers,
	datedAhead, startedBefore, startedAfter,
}

// Judge gives the verdict on a claim's owner.
func Judge(c Claim, o Observation) Verdict {
	for i, rule := range rules {
		if v, decided := rule(c, o); decided {
			if v.Rule = i + 1; o.Lock.Possible && (v.Status.Gone() || v.Expired) {
				v = Verdict{Rule: 1, Status: Inconclusive, Reason: "a kernel lock is held on it, or on a file of another subvolume with its inode number"}
			}
			v.Evidence = evidence(c, o)
			return v
		}
	}
	return Verdict{Status: Inconclusive, Reason: "no rule applies"}
}

func decide(status Status, reason string) (Verdict, bool) {
	return Verdict{Status: status, Reason: reason}, true
}

func alive(owner proc.Identity, reason string) (Verdict, bool) {
	return Verdict{Status: Live, Reason: reason, Owner: owner}, true
}

func undecided() (Verdict, bool) { return Verdict{}, false }

func kernelLockHeld(_ Claim, o Observation) (Verdict, bool) {
	if !o.Lock.Held {
		return undecided()
	}
	if o.Lock.Holder.IsZero() {
		return alive(proc.Identity{}, "a kernel lock is held on it, by a process that cannot be seen from here")
	}
	return alive(o.Lock.Holder, fmt.Sprintf("pid %d holds a kernel lock on it", o.Lock.Holder.PID))
}

func writtenElsewhere(c Claim, o Observation) (Verdict, bool) {
	from, here := c.Origin, o.Machine
	const moot = ", so its pid means nothing here"
	if v, proven := provenInContainer(c, o); proven {
		return v, true
	}
	switch {
	case from.OS != "" && from.OS != here.OS:
		return decide(Inconclusive, "other system: written on "+Excerpt(from.OS)+moot)
	case from.Host != "" && !sameHost(from.Host, here.Host):
		return decide(Inconclusive, "other host: written on "+Excerpt(from.Host)+moot)
	case from.Namespace != 0 && from.Namespace != here.Namespace:
		return decide(Inconclusive, "other pid namespace: a container or its host wrote it"+moot)
	case from.MachineID != "" && from.MachineID != here.MachineID:
		return decide(Inconclusive, "other machine: written under another machine id"+moot)
	case from.Namespace == 0 && !c.LockOnly && proc.IsContainerPath(c.File.Path):
		return decide(Inconclusive, "it lies in a container's own files, and no process there is proven to own it")
	case o.Shared != "" && !vouched(from, here):
		return decide(Inconclusive, o.Shared+", and the file does not say where it was written")
	}
	return writtenInSandbox(c, o)
}

// writtenInSandbox doubts a pid that a sandboxed process has too, unless a recorded start says whose it is.
// A host name does not, since a sandbox can share its host's.
func writtenInSandbox(c Claim, o Observation) (Verdict, bool) {
	if c.Origin.Namespace != 0 || c.LockOnly || otherBoot(c, o) {
		return undecided()
	}
	offset, ok := startOffset(c, o)
	outside, ticks := o.Presence == proc.Present && ok && offset == 0, c.Start.Kind == StartTicks
	for _, s := range o.Sandboxed {
		inside := ticks && ticksMatch(c, s.Process, s.Clock)
		switch {
		case inside && !outside && !predatesBoot(c, o):
			return alive(s.Identity, fmt.Sprintf("pid %d is running as pid %d of a sandbox, and its start time matches the record", s.PID, c.PID))
		case !inside && (outside || ticks && !s.Clock.Unknown):
			continue
		}
		return decide(Inconclusive, fmt.Sprintf("other pid namespace: it may mean %s, which is pid %d in a sandbox that can write there, and pid %d here",
			s.Comm, c.PID, s.PID))
	}
	return undecided()
}

// ticksMatch compares a recorded start by the process's own clock, and by ours, which a launcher may have used.
func ticksMatch(c Claim, p proc.Process, clock proc.BootClock) bool {
	return p.Start == c.Start.Value || clock.Reads(p.Start, c.Start.Value)
}

func otherBoot(c Claim, o Observation) bool {
	return c.Origin.Boot != "" && o.Machine.Boot != "" && !strings.EqualFold(c.Origin.Boot, o.Machine.Boot)
}

// vouched reports that a claim names this very pid space. A boot id does not:
// a container shares its host's. Nor does the first namespace's number, which
// is the same on every Linux machine.
func vouched(from Origin, here proc.Machine) bool {
	if from.Host != "" {
		return true
	}
	return from.Namespace != 0 && (from.MachineID != "" || from.Boot == here.Boot && from.Boot != "" || from.Namespace != proc.FirstNamespace)
}

// sameHost lets a short name match the same name with its domain.
func sameHost(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	return a == b || strings.HasPrefix(a, b+".") || strings.HasPrefix(b, a+".")
}

func kernelLockFree(c Claim, o Observation) (Verdict, bool) {
	if !c.LockOnly {
		return undecided()
	}
	if o.Lock.Blind != "" {
		return decide(Inconclusive, "only a kernel lock shows its owner, and "+o.Lock.Blind)
	}
	return decide(Stale, "nothing holds its kernel lock")
}

func unreadable(c Claim, o Observation) (Verdict, bool) {
	flaw := c.Flaw
	if flaw == "" {
		err := proc.CheckPID(int64(c.PID))
		if err == nil {
			return undecided()
		}
		flaw = err.Error()
	}
	return Verdict{Status: Inconclusive, Reason: flaw, Expired: expired(c, o)}, true
}

func expired(c Claim, o Observation) bool {
	if o.NameRunning || c.Time().IsZero() {
		return false
	}
	age := o.Now.Sub(c.Time())
	return age >= ExpireAfter || age < -futureSlack
}

func ownerGone(c Claim, o Observation) (Verdict, bool) {
	switch {
	case otherBoot(c, o):
		return decide(Stale, "written before the machine last restarted")
	case o.Presence == proc.Absent:
		return decide(Stale, fmt.Sprintf("pid %d is not running", c.PID))
	case o.Presence == proc.Present && o.Process.Zombie:
		return decide(Stale, fmt.Sprintf("pid %d has exited, and is a zombie until its parent collects it", c.PID))
	}
	return undecided()
}

func numberIsThread(c Claim, o Observation) (Verdict, bool) {
	switch {
	case o.Presence == proc.Thread:
		return decide(Reused, fmt.Sprintf("pid %d is now a thread of another process", c.PID))
	case o.Presence == proc.Present && o.Process.Kernel:
		return decide(Reused, fmt.Sprintf("pid %d is now the kernel thread %s", c.PID, o.Process.Comm))
	}
	return undecided()
}

func ownerHidden(c Claim, o Observation) (Verdict, bool) {
	if o.Presence != proc.Hidden {
		return undecided()
	}
	reason := fmt.Sprintf("pid %d exists, but its start time cannot be read", c.PID)
	return Verdict{Status: Inconclusive, Reason: reason, Expired: expired(c, o)}, true
}

// startOffset is how far the recorded start lies from the real one, in the
// record's own unit. It is not comparable if this system keeps another kind.
func startOffset(c Claim, o Observation) (offset int64, ok bool) {
	switch {
	case c.Start.Kind == StartTicks && o.Machine.OS == "linux" && ticksMatch(c, o.Process, o.Clock):
		return 0, true
	case c.Start.Kind == StartTicks && o.Machine.OS == "linux", c.Start.Kind == StartMicros && o.Machine.OS == "darwin":
		return int64(o.Process.Start - c.Start.Value), true
	case c.Start.Kind == StartClock:
		return o.Process.Started.Unix() - int64(c.Start.Value), true
	}
	return 0, false
}

func startEqual(c Claim, o Observation) (Verdict, bool) {
	if offset, ok := startOffset(c, o); !ok || offset != 0 {
		return undecided()
	}
	// Ticks count from boot, so an early daemon can get the same pid and ticks twice.
	if c.Start.Kind == StartTicks && c.Origin.Boot == "" && !o.SeenOwning && predatesBoot(c, o) {
		return decide(Inconclusive, fmt.Sprintf("pid %d has the recorded start time, but the file seems older than this boot", c.PID))
	}
	return alive(o.Process.Identity, fmt.Sprintf("pid %d is running, and its start time matches the record", c.PID))
}

func predatesBoot(c Claim, o Observation) bool {
	return !c.Time().IsZero() && c.Time().Add(startSlack).Before(o.Machine.BootTime)
}

func startDiffers(c Claim, o Observation) (Verdict, bool) {
	if c.Start.Kind == NoStart {
		return undecided()
	}
	offset, ok := startOffset(c, o)
	if !ok {
		return decide(Inconclusive, fmt.Sprintf("pid %d is running, but its recorded start time is in a form that cannot be compared", c.PID))
	}
	if c.Start.Kind == StartTicks && o.Clock.Unknown {
		return decide(Inconclusive, fmt.Sprintf("pid %d is running, but the offset of its time namespace cannot be read", c.PID))
	}
	if c.Start.Kind == StartClock {
		gap := (time.Duration(offset) * time.Second).Abs()
		if gap <= widestZone && gap%zoneStep == 0 {
			return decide(Inconclusive, fmt.Sprintf("pid %d started exactly %s from the recorded time, which may be a time zone", c.PID, units.Span(gap)))
		}
		// Linux derives clock text from the boot time, which moves with the clock.
		if o.Machine.OS == "linux" && gap <= startSlack {
			return alive(o.Process.Identity, fmt.Sprintf("pid %d is running, and its start time matches the record", c.PID))
		}
		if v, doubted := contrarySign(c, o); doubted {
			return v, true
		}
	}
	return decide(Reused, fmt.Sprintf("pid %d is now %s, which has another start time than the owner", c.PID, o.Process.Comm))
}

func datedAhead(c Claim, o Observation) (Verdict, bool) {
	ahead := c.Time().Sub(o.Now)
	if ahead <= futureSlack {
		return undecided()
	}
	return decide(Inconclusive, fmt.Sprintf("dated %s in the future, so it cannot be compared with the start of pid %d", units.Span(ahead), c.PID))
}

func startedBefore(c Claim, o Observation) (Verdict, bool) {
	if o.Process.Started.After(c.Time().Add(startSlack)) {
		return undecided()
	}
	return alive(o.Process.Identity, fmt.Sprintf("pid %d is running, and already was when the file was written", c.PID))
}

func startedAfter(c Claim, o Observation) (Verdict, bool) {
	if v, doubted := contrarySign(c, o); doubted {
		return v, true
	}
	return decide(Reused, fmt.Sprintf("pid %d is now %s, which started %s after the file was written",
		c.PID, o.Process.Comm, units.Span(o.Process.Started.Sub(c.Time()))))
}

// contrarySign overrules a comparison of wall-clock times on Linux, where a
// clock step moves every computed start time.
func contrarySign(c Claim, o Observation) (Verdict, bool) {
	if o.Machine.OS != "linux" {
		return undecided()
	}
	late := fmt.Sprintf("pid %d seems younger than the file, but ", c.PID)
	switch {
	case o.HasOpen:
		return alive(o.Process.Identity, late+"has it open")
	case o.SeenOwning:
		return alive(o.Process.Identity, late+"was seen owning it; the clock may have moved")
	case !o.ProcEntryTime.IsZero() && o.ProcEntryTime.Before(c.Time()):
		return alive(o.Process.Identity, late+"its /proc entry is older; the clock may have moved")
	case o.Expected:
		return decide(Inconclusive, late+"is the program that writes such files; the clock may have moved")
	}
	return undecided()
}
