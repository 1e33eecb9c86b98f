package model

// Latest hands the newest snapshot to a reader, and never makes the writer wait for it.
type Latest chan Snapshot

// NewLatest returns a Latest that holds no snapshot yet.
func NewLatest() Latest { return make(Latest, 1) }

// Put replaces a snapshot that has not been read yet.
func (l Latest) Put(snapshot Snapshot) {
	for {
		select {
		case l <- snapshot:
			return
		case <-l:
		}
	}
}

// Nudge wakes a reader, and never makes the writer wait for it. Nudges that pile up wake the reader once.
type Nudge chan struct{}

// NewNudge returns a Nudge that has not been sent.
func NewNudge() Nudge { return make(Nudge, 1) }

// Send leaves a nudge, unless a nudge is waiting already.
func (n Nudge) Send() {
	select {
	case n <- struct{}{}:
	default:
	}
}
