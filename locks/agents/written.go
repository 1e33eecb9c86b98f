package agents

import (
	"time"

	"agentwall/locks"
)

// RecordKeeper is an agent that writes no claim, but whose records say in which folder and when they were written.
type RecordKeeper interface {
	// WrittenSince lists the conversations of a folder that have had a message since a time.
	WrittenSince(root, cwd string, since time.Time, files *locks.Reader) []locks.Written
}

// RecordChecker is an agent whose records can be there and yet unreadable, so that Find's silence proves nothing.
type RecordChecker interface {
	// CheckRecords refuses if a conversation whose id has this prefix could lie in a record that cannot be read.
	CheckRecords(root, prefix string, files *locks.Reader) error
}
