package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/proc/units"
)

const (
	hangCheckEvery = 5 * time.Second
	// hangAfter is how far past its time a scan must be to count as hanging.
	hangAfter = 10 * time.Second
)

// overdue notices that this machine's scan has stopped. Snapshots cannot tell, since other hosts keep them coming.
type overdue struct {
	lastScan time.Time
	// waited counts checks and not the clock, so that Ctrl-Z or a sleeping machine is not taken for a hang.
	waited time.Duration
	// notice is empty while scans go on.
	notice string
}

type hangCheckMsg struct{}

func nextHangCheck() tea.Cmd {
	return tea.Tick(hangCheckEvery, func(time.Time) tea.Msg { return hangCheckMsg{} })
}

// check reports whether the notice has changed. Elapsed is the time since the last regular check, or 0 for a check in between.
func (o *overdue) check(options Options, elapsed time.Duration) (changed bool) {
	if options.LastScan == nil {
		return false
	}
	was := o.notice
	if at := options.LastScan(); !at.Equal(o.lastScan) {
		*o = overdue{lastScan: at}
	} else if o.waited += elapsed; o.waited >= options.Refresh+hangAfter {
		o.notice = bad.Render("! no scan for " + units.Span(o.waited) + ", so this is out of date; a mount may be hanging")
	}
	return o.notice != was
}
