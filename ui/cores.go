package ui

import (
	"os"
	"runtime"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

// unattendedAfter is how long after the last key the dashboard counts as left alone.
const unattendedAfter = 30 * time.Second

// cores keeps a dashboard that is left alone on one core. A refresh has no use for a second, and with more, Go wakes
// another thread at each step from the scan to the screen. A key brings them all back, for the plan that may follow.
type cores struct {
	lastKey time.Time
	single  bool
}

func (c *cores) follow(msg tea.Msg, now time.Time) {
	single := c.single
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		c.lastKey, single = now, false
	case model.Snapshot:
		countingUsage := msg.Spending != nil && msg.Spending.Counting != nil
		single = now.Sub(c.lastKey) > unattendedAfter && !countingUsage
	}
	if single == c.single || os.Getenv("GOMAXPROCS") != "" {
		return
	}
	if c.single = single; single {
		runtime.GOMAXPROCS(1)
	} else {
		runtime.SetDefaultGOMAXPROCS()
	}
}
