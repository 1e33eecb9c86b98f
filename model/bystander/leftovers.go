package bystander

import (
	"time"

	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc"
)

// leftoversRefresh is how long ticks trust what was read of the leftovers' sockets.
const leftoversRefresh = 15 * time.Second

// Leftovers caches which leftovers others depend on. The zero value is ready to use.
type Leftovers struct {
	read time.Time
	// why has each leftover that was read, with the reason to spare it or "".
	why map[proc.Identity]string
}

// InUse gives the reason for each leftover of a scan that must be spared. The caller must not change it.
func (l *Leftovers) InUse(f Finder, depth scan.Depth) map[proc.Identity]string {
	var ending Ending
	outdated := depth != scan.Tick || f.Time.Sub(l.read) > leftoversRefresh
	for _, t := range f.Trees {
		before := len(ending.Members)
		for _, m := range t.Members {
			if m.Leftover {
				_, known := l.why[m.Identity]
				ending.Members, outdated = append(ending.Members, m), outdated || !known
			}
		}
		if len(ending.Members) > before {
			ending.Spared = append(ending.Spared, model.Identities(t.Spared)...)
		}
	}
	if outdated {
		reasons, _ := f.DependedOn(ending) // a plan reports the error
		l.read, l.why = f.Time, map[proc.Identity]string{}
		for _, m := range ending.Members {
			l.why[m.Identity] = reasons[m.Identity]
		}
	}
	return l.why
}
