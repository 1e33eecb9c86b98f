package watch

import (
	"context"
	"sync"
	"time"

	"agentwall/model/world"
)

const (
	// pulseEvery is the longest time between two beats. A refresh is a beat too, so the usual two seconds take one more.
	pulseEvery = 1050 * time.Millisecond
	// missedPulse is the time between two beats that shows that the watcher did not run.
	missedPulse = 1750 * time.Millisecond
)

// pulse notices that the watcher was held up, as by Ctrl-Z, a frozen container or a sleeping machine.
// It has a lock of its own, because a pause can come in the middle of a scan.
type pulse struct {
	mu    sync.Mutex
	last  time.Time
	pause world.Pause
	// next is the timer for the next beat, which every beat puts off. It is nil unless the pulse is running.
	next *time.Timer
}

// run beats until ctx ends, and calls woke after each pause.
func (p *pulse) run(ctx context.Context, woke func()) {
	p.mu.Lock()
	seen, next := p.pause, time.NewTimer(pulseEvery)
	p.last, p.next = time.Now().Round(0), next
	p.mu.Unlock()
	for {
		select {
		case <-ctx.Done():
			return
		case <-next.C:
		}
		if pause := p.beat(); pause != seen {
			seen = pause
			woke()
		}
	}
}

// beat returns the latest pause. It does not start a pulse that is not running.
func (p *pulse) beat() world.Pause {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == nil {
		return p.pause
	}
	// The monotonic clock stands still while the machine sleeps, so it is left out.
	now := time.Now().Round(0)
	if now.Sub(p.last) > missedPulse {
		p.pause = world.Pause{From: p.last, To: now}
	}
	p.last = now
	p.next.Reset(pulseEvery)
	return p.pause
}

// NotePause tells an engine whose Watch is not running that it was held up.
func (e *Engine) NotePause(pause world.Pause) {
	e.pulse.mu.Lock()
	defer e.pulse.mu.Unlock()
	e.pulse.pause = pause
}
