package model

// Latest hands the newest snapshot to a reader, and never makes the writer wait for it.
type Latest chan Snapshot

// NewLatest returns an empty one.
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

// Nudge wakes a reader, and never makes the writer wait for it. Many nudges are as one.
type Nudge chan struct{}

// NewNudge returns one that has not been sent.
func NewNudge() Nudge { return make(Nudge, 1) }

// Send leaves a nudge, unless one is waiting.
func (n Nudge) Send() {
	select {
	case n <- struct{}{}:
	default:
	}
}
