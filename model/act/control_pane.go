package act

import (
	"context"
	"errors"
	"fmt"
	"time"

	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/screen"
	"agentwall/proc/tmux"
)

const (
	// steadyTime is how long a screen must have shown the right thing before a key is pressed. An agent's record is
	// written a little after its screen is drawn, and this lets the record catch up.
	steadyTime = 250 * time.Millisecond
	// keyTries is how often the checks are made anew when some other part of the screen moves at the last moment.
	keyTries = 6
)

// paneKeyboard is the tmux pane that shows a session, and the process that reads its keys.
type paneKeyboard struct {
	server tmux.Server
	pane   tmux.Pane
	reader proc.Identity
}

// findKeyboard finds the pane of a session's owner, or of the client that certainly shows it.
func findKeyboard(view *rows.Result, row Row, owner proc.Identity) (*paneKeyboard, error) {
	reader := row.Location.Terminal
	if reader.IsZero() {
		if row.Shared || row.Background || row.Conversation.Headless {
			return nil, refuse(model.CodeNoPane, jumpHint, "no terminal is known to show "+row.Name)
		}
		reader = owner
	}
	pane := new(scan.Panes).Around(view.World, view.Find(reader), 0)
	if pane == nil {
		return nil, refuse(model.CodeNoPane, jumpHint, "no tmux pane is known to show "+row.Name+", which takes keys only through one")
	}
	return &paneKeyboard{server: tmux.Server{Socket: pane.Socket}, pane: *pane, reader: reader}, nil
}

func (k *paneKeyboard) checkForeground() error {
	if !proc.InForeground(k.reader) {
		return errors.New("it is not the program in the foreground of pane " + k.pane.Label)
	}
	return nil
}

// checkScreen reads the pane, and refuses unless a key would reach the agent and the screen passes a check.
func (c *contact) checkScreen(check func(screen.Screen) error) (screen.Screen, error) {
	shown, err := c.keyboard.server.Read(c.keyboard.pane.ID)
	if err == nil {
		err = c.keyboard.checkForeground()
	}
	if err == nil {
		err = check(shown)
	}
	return shown, c.doubt(err)
}

// typeWhenSteady types once the screen has passed a check twice, and the record still agrees with the plan.
// The rows that stood still are compared once more by tmux, as it sends the key.
func (c *contact) typeWhenSteady(ctx context.Context, check func(screen.Screen) error, typing func(tmux.Condition) error) error {
	earlier, err := c.checkScreen(check)
	if err != nil {
		return err
	}
	for range keyTries {
		if !pause(ctx, steadyTime) {
			return c.doubt(ctx.Err())
		}
		shown, err := c.checkScreen(check)
		if err != nil {
			return err
		}
		rows := shown.Steady(earlier)
		// A screen that has scrolled or been redrawn has too few steady rows to show what the check saw.
		if earlier = shown; countChanged(shown.Lines, rows) > maxAnimatedRows {
			continue
		}
		if err := typing(c.condition(rows)); !errors.Is(err, tmux.ErrMoved) {
			return err
		}
	}
	return c.doubt(fmt.Errorf("its screen keeps changing in pane %s", c.keyboard.pane.Label))
}

// condition has the checks of the last moment.
func (c *contact) condition(rows []string) tmux.Condition {
	return tmux.Condition{Rows: rows, Check: func() error {
		if err := c.checkStill(); err != nil {
			return err
		}
		return c.doubt(c.keyboard.checkForeground())
	}}
}

// maxAnimatedRows is how many rows may be spinners and clocks.
const maxAnimatedRows = 6

func countChanged(lines, steady []string) (changed int) {
	for i := range lines {
		if lines[i] != steady[i] {
			changed++
		}
	}
	return changed
}

func (k *paneKeyboard) press(when tmux.Condition, key string) error {
	return k.server.Press(k.pane.ID, when, key)
}
