package agents

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentwall/locks"
)

// openingTime is how long after an agent's start its first dialog may still appear.
const openingTime = 30 * time.Second

// OpeningDialog is a question that an agent asks before it takes a prompt.
type OpeningDialog struct {
	// Shows is a part of the dialog's text, and Asks is what the wall says of it.
	Shows, Asks string
}

// ScreenText joins a screen's lines, without frames or runs of spaces, so that a wrapped sentence can be found.
func ScreenText(lines []string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(lines, " "), "│", " ")), " ")
}

// AtOpeningDialog is the activity of an agent whose screen shows one of these dialogs, or else nothing.
func AtOpeningDialog(screen string, dialogs []OpeningDialog) locks.Activity {
	i := slices.IndexFunc(dialogs, func(d OpeningDialog) bool { return strings.Contains(screen, d.Shows) })
	if i < 0 {
		return locks.Activity{}
	}
	return locks.Activity{State: locks.Waiting, Doing: dialogs[i].Asks}
}

// ReadOpeningScreen passes the screen of an owner that has had no prompt yet to read. Once an owner is past its start
// and its screen has shown nothing of note, tmux is not asked again until the file at path changes.
func ReadOpeningScreen(look Look, path string, read func(screen string) locks.Activity) locks.Activity {
	fresh := func() locks.Summary { return locks.Summary{Activity: read(ScreenText(look.Screen()))} }
	if look.Now.Sub(look.Owner.Started) > openingTime {
		earlier, found := look.Files.Summarise(fmt.Sprint("opening screen ", look.Owner.Identity), path, fresh)
		if found && earlier.Activity.State == "" && earlier.Activity.Trouble.Kind == 0 {
			return locks.Activity{}
		}
	}
	return fresh().Activity
}
