package watch

import (
	"cmp"
	"sync"
	"time"
)

// Progress says how a running Watch is getting on. It can be asked while a scan hangs.
type Progress struct {
	mu sync.Mutex
	// ended is when the last scan ended, and complete when the last one did that could look everywhere.
	ended, complete time.Time
	obstacle        string
}

// LastComplete is the time of the last scan that could look everywhere, and the likely reason if none has followed.
func (p *Progress) LastComplete() (at time.Time, obstacle string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.complete, cmp.Or(p.obstacle, "a scan hangs, perhaps on a mount whose server has gone")
}

// LastEnded is the time of the last scan, complete or not.
func (p *Progress) LastEnded() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ended
}

// scanned notes the end of a scan. With no obstacle, it was complete.
func (p *Progress) scanned(obstacle string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended, p.obstacle = time.Now(), obstacle; obstacle == "" {
		p.complete = p.ended
	}
}

// blocked notes why no scan could begin.
func (p *Progress) blocked(obstacle string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.obstacle = obstacle
}
