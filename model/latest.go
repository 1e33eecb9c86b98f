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
