package proc

import "agentwall/model"

// Verified is Signal with a look of the test's own.
var Verified = verified

// Reread is what a tick does for one pid.
func (t *Table) Reread(pid int) (*Entry, model.Presence) { return t.lookup(pid, true) }
