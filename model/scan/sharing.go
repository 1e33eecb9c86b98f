package scan

import (
	"fmt"
	"slices"

	"agentwall/locks"
	"agentwall/proc"
)

// sharing remembers, until the next full scan, which folders another pid space can write to.
type sharing struct {
	mounts      proc.Mounts
	reasons     map[string]string
	inContainer map[string]bool
}

func newSharing() sharing {
	return sharing{mounts: proc.ReadMounts(), reasons: map[string]string{}, inContainer: map[string]bool{}}
}

func (s sharing) of(dir string) string {
	reason, known := s.reasons[dir]
	if !known {
		reason = s.mounts.Shared(dir)
		s.reasons[dir] = reason
	}
	return reason
}

// sandboxed lists the processes that have a number inside another pid namespace, and could have written it to a file.
func (p *pass) sandboxed(pid int, file proc.File) (found []locks.Sandboxed) {
	for _, e := range p.table.NumberedInside(pid) {
		// A server's pid file is often written by a parent that has more rights.
		writers := append([]*proc.Entry{e}, p.table.Ancestors(e)...)
		if slices.ContainsFunc(writers, func(w *proc.Entry) bool { return w.Nested() && p.sharing.mounts.CanWrite(w.PID, file) }) {
			found = append(found, locks.Sandboxed{Process: e.Process, Clock: proc.BootClockOf(e.PID)})
		}
	}
	return found
}

// withContainers finds the profiles that hold another namespace's records from this boot, and are mounted into it.
func (p *pass) withContainers(claims []found) map[string]bool {
	namespaces := map[string]map[uint64]bool{}
	for _, c := range claims {
		if ns := c.Origin.Namespace; ns != 0 && ns != p.view.Machine.Namespace && c.File.ModTime.After(p.view.Machine.BootTime) {
			if namespaces[c.profile] == nil {
				namespaces[c.profile] = map[uint64]bool{}
			}
			namespaces[c.profile][ns] = true
		}
	}
	shared := map[string]bool{}
	for profile, foreign := range namespaces {
		key := fmt.Sprint(profile, foreign)
		if _, known := p.sharing.inContainer[key]; !known {
			p.sharing.inContainer[key] = p.sharing.mounts.InContainer(profile, foreign)
		}
		shared[profile] = p.sharing.inContainer[key]
	}
	return shared
}
