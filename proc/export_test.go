package proc

// Verified is Signal with a look of the test's own.
var Verified = verified

// Reread is what a tick does for one pid.
func (t *Table) Reread(pid int) (*Entry, Presence) { return t.lookup(pid, true) }
