package scan

import (
	"fmt"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/model/world"
)

// withoutPassing leaves out the locks that are held for a moment, unless a person has named them.
func withoutPassing(claims []world.Claim, now time.Time, named []string) []world.Claim {
	return slices.DeleteFunc(claims, func(c world.Claim) bool {
		return c.Passing(now) && !slices.ContainsFunc(named, func(path string) bool {
			file, _ := locks.Stat(path) // one that is not there has no inode, and is no claim's file
			return keyOf(file) == keyOf(c.File)
		})
	})
}

// removalOf keeps a lock that goes by its opener while its agent runs, except on Linux, which alone shows who has a file open.
func (j *judge) removalOf(c locks.Claim) locks.Removal {
	if c.OpenedBy != "" && j.machine.OS != "linux" {
		c.Removal.Quiescent = true
	}
	return c.Removal
}

// byOpener is the verdict on a lock that names no owner, but that its writer keeps open. If no opener is seen, the verdict stands.
func (j *judge) byOpener(c locks.Claim) locks.Verdict {
	if c.OpenedBy == "" || c.Status == locks.Live {
		return c.Verdict
	}
	j.processes.describeChanged()
	for pid, p := range j.processes.described {
		if p.Comm == c.OpenedBy && j.kernel.HasOpen(pid, c.File) {
			reason := fmt.Sprintf("pid %d is %s, and has it open", pid, c.OpenedBy)
			return locks.Verdict{Status: locks.Live, Rule: 1, Reason: reason, Owner: p.Identity, Evidence: c.Evidence}
		}
	}
	return c.Verdict
}
