package locks

import (
	"fmt"
	"slices"
	"time"

	"agentwall/proc"
)

// Container is where an owner runs, if that is a pid namespace below ours.
type Container struct {
	Name string `json:"name"`
	// Namespace is 0 if we may not read it. The kernel reuses these numbers, so one alone identifies nothing.
	Namespace uint64 `json:"namespace,omitempty"`
	// PID is the owner's number inside, and ClockAhead how far its boot clock is ahead of ours.
	PID        int           `json:"pid"`
	ClockAhead time.Duration `json:"clock_ahead,omitempty"`
}

// HasPrivateHome reports that the conversation's files are reached through a process of its container, and only while that runs.
func (c Conversation) HasPrivateHome() bool { return proc.IsContainerPath(c.Root) }

// Inmate is a running process of a container that has a claim's number there.
type Inmate struct {
	Sandboxed
	// Namespace is 0 if we may not read it.
	Namespace uint64
	// Expected says that it is the program that writes such claims, or that the claim lies in its container's own files.
	Expected bool
}

// Departed is a process that was seen running in a container, and has gone since.
type Departed struct {
	proc.Identity
	Container Container
	// Linked says that it was seen owning this very file, or the session that the file names.
	Linked bool
}

// provenInContainer is where rule 2 yields to proof.
func provenInContainer(c Claim, o Observation) (Verdict, bool) {
	writers := slices.DeleteFunc(slices.Clone(o.Inmates), func(p Inmate) bool { return !mayHaveWritten(c, o, p) })
	exact := c.Start.Kind == StartTicks
	// Without a start time, a process of ours that has the number too could be the owner.
	if !exact && o.RivalOutside {
		return undecided()
	}
	if i := slices.IndexFunc(writers, func(p Inmate) bool { return p.Identity == o.SeenOwner }); i >= 0 {
		writers = writers[i : i+1]
	}
	for _, gone := range o.Departed {
		if wasOwner(c, gone) && len(writers) == 0 {
			reason := fmt.Sprintf("pid %d, which was pid %d in %s, has exited", gone.PID, c.PID, gone.Container.Name)
			return Verdict{Status: Stale, Reason: reason, Departed: &gone}, true
		}
	}
	if len(writers) != 1 {
		return undecided()
	}
	p := writers[0]
	running := fmt.Sprintf("pid %d is running as pid %d of a container, and ", p.PID, c.PID)
	switch {
	case exact:
		return alive(p.Identity, running+"its start time matches the record")
	case p.Expected:
		return alive(p.Identity, running+"is the only one with that number that can have written the file")
	}
	return undecided()
}

// mayHaveWritten allows no slack in time, since a new container can take over the numbers of the last within a second.
func mayHaveWritten(c Claim, o Observation, p Inmate) bool {
	switch {
	case otherBoot(c, o), otherNamespace(c, p.Namespace):
		return false
	case p.Identity == o.SeenOwner:
		return true
	case c.Start.Kind == StartTicks:
		return ticksMatch(c, p.Process, p.Clock) && !predatesBoot(c, o)
	}
	return !p.Started.After(c.File.ModTime)
}

func wasOwner(c Claim, gone Departed) bool {
	if gone.Container.PID != c.PID || otherNamespace(c, gone.Container.Namespace) {
		return false
	}
	if c.Start.Kind == StartTicks {
		return ticksMatch(c, proc.Process{Identity: gone.Identity}, proc.BootClock{Ahead: gone.Container.ClockAhead})
	}
	return gone.Linked
}

func otherNamespace(c Claim, namespace uint64) bool {
	return c.Origin.Namespace != 0 && namespace != 0 && c.Origin.Namespace != namespace
}
