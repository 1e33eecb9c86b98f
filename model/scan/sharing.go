package scan

import (
	"fmt"

	"agentwall/proc"
)

// sharing remembers, until the next full scan, which folders another pid space can write to.
type sharing struct {
	mounts      proc.MountTable
	reasons     map[string]string
	inContainer map[string]bool
}

func newSharing(mounts proc.MountTable) sharing {
	return sharing{mounts: mounts, reasons: map[string]string{}, inContainer: map[string]bool{}}
}

func (s sharing) of(dir string) string {
	reason, known := s.reasons[dir]
	if !known {
		reason = s.mounts.Shared(dir)
		s.reasons[dir] = reason
	}
	return reason
}

// withContainers finds the profiles that hold another namespace's records from this boot, and are mounted into it.
func (s sharing) withContainers(claims []unjudged, machine proc.Machine) map[string]bool {
	namespaces := map[string]map[uint64]bool{}
	for _, c := range claims {
		if ns := c.Origin.Namespace; ns != 0 && ns != machine.Namespace && c.File.ModTime.After(machine.BootTime) {
			if namespaces[c.profile] == nil {
				namespaces[c.profile] = map[uint64]bool{}
			}
			namespaces[c.profile][ns] = true
		}
	}
	shared := map[string]bool{}
	for profile, foreign := range namespaces {
		key := fmt.Sprint(profile, foreign)
		if _, known := s.inContainer[key]; !known {
			s.inContainer[key] = s.mounts.InContainer(profile, foreign)
		}
		shared[profile] = s.inContainer[key]
	}
	return shared
}
