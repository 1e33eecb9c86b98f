package run

import (
	"sync"
	"time"

	"agentwall/proc/fence"
)

const (
	// Refusals that follow each other within burstGap are one burst, of which writtenOut are logged one by one.
	burstGap   = time.Minute
	writtenOut = 10
	// The rest of a burst is logged as sums: the first after firstSum, and each further one after twice as long, up to lastSum.
	firstSum = 2 * time.Second
	lastSum  = time.Hour
)

// counted is a refusal that stands for count of them.
type counted struct {
	fence.Refusal
	count int
}

// refusals holds what a fence has refused until it is logged. It sums a flood up, which would otherwise push all else out of the history.
type refusals struct {
	mu    sync.Mutex
	total int
	last  fence.Refusal
	ready []counted

	inBurst int
	// summed is how many wait to be logged as one at sumDue. The next sum is gathered for sumFor.
	summed int
	sumDue time.Time
	sumFor time.Duration
}

func (r *refusals) add(refusal fence.Refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if refusal.Time.Sub(r.last.Time) > burstGap {
		r.closeSum()
		r.inBurst, r.sumFor = 0, firstSum
	}
	r.total, r.inBurst, r.last = r.total+1, r.inBurst+1, refusal
	if r.inBurst <= writtenOut {
		r.ready = append(r.ready, counted{refusal, 1})
		return
	}
	if r.summed++; r.summed == 1 {
		r.sumDue, r.sumFor = refusal.Time.Add(r.sumFor), min(2*r.sumFor, lastSum)
	}
}

func (r *refusals) closeSum() {
	if r.summed > 0 {
		r.ready = append(r.ready, counted{r.last, r.summed})
	}
	r.summed, r.sumDue = 0, time.Time{}
}

// dueRefusals are the events to log now, with the state of the count.
type dueRefusals struct {
	events []counted
	total  int
	last   fence.Refusal
	// sumDue is when to ask again, or zero if nothing is held back.
	sumDue time.Time
}

// take hands over what is due at a time, or with all set everything. A sum is due early once its burst is over.
func (r *refusals) take(now time.Time, all bool) dueRefusals {
	r.mu.Lock()
	defer r.mu.Unlock()
	sumDue := r.sumDue
	if burstEnd := r.last.Time.Add(burstGap); burstEnd.Before(sumDue) {
		sumDue = burstEnd
	}
	if all || !now.Before(sumDue) {
		r.closeSum()
		sumDue = time.Time{}
	}
	due := dueRefusals{events: r.ready, total: r.total, last: r.last, sumDue: sumDue}
	r.ready = nil
	return due
}
