package watch

import (
	"context"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/model/world"
)

const (
	pulseEvery = 500 * time.Millisecond
	// missedPulse is how late a beat must be to show that the watcher did not run.
	missedPulse = pulseEvery + model.Together
)

// pulse notices that the watcher was held up, as by Ctrl-Z, a frozen container or a sleeping machine.
// It has a lock of its own, because a pause can come in the middle of a scan.
type pulse struct {
	mu sync.Mutex
	// last is zero unless the pulse is running.
	last  time.Time
	pause world.Pause
}

// run beats until ctx ends, and calls woke after each pause.
func (p *pulse) run(ctx context.Context, woke func()) {
	ticker := time.NewTicker(pulseEvery)
	defer ticker.Stop()
	for seen := p.beat(true); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if pause := p.beat(true); pause != seen {
			seen = pause
			woke()
		}
	}
}

// beat returns the latest pause. It starts the pulse only if it is told to.
func (p *pulse) beat(start bool) world.Pause {
	p.mu.Lock()
	defer p.mu.Unlock()
	// The monotonic clock stands still while the machine sleeps, so it is left out.
	now := time.Now().Round(0)
	if !p.last.IsZero() && now.Sub(p.last) > missedPulse {
		p.pause = world.Pause{From: p.last, To: now}
	}
	if start || !p.last.IsZero() {
		p.last = now
	}
	return p.pause
}

// NotePause tells an engine whose Watch is not running that it was held up.
func (e *Engine) NotePause(pause world.Pause) {
	e.pulse.mu.Lock()
	defer e.pulse.mu.Unlock()
	e.pulse.pause = pause
}
