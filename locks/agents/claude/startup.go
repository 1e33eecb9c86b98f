package claude

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

const (
	asksForTrust = "start-up dialog: trust this folder?"
	// markerDelay is how long Claude Code may take to write its marker when no dialog holds it up.
	markerDelay = 5 * time.Second
)

var dialogs = []agents.OpeningDialog{
	{Shows: "Trust this folder?", Asks: asksForTrust},
	{Shows: "Yes, I trust this folder", Asks: asksForTrust},
	{Shows: "Do you trust the files in this folder?", Asks: asksForTrust},
	{Shows: "Do you want to use this API key?", Asks: "start-up dialog: use the API key from the environment?"},
	{Shows: "Choose the text style", Asks: "start-up dialog: choose a theme"},
	{Shows: "Select login method", Asks: "start-up dialog: log in"},
	{Shows: "Paste code here", Asks: "start-up dialog: log in"},
	{Shows: "running in Bypass Permissions mode", Asks: "start-up dialog: accept the mode that bypasses permissions?"},
	{Shows: "to confirm · esc to", Asks: "start-up dialog: answer its question"},
	{Shows: "Press Enter to continue", Asks: "start-up dialog: press Enter to continue"},
}

// readStartup says what an owner waits for that has written no marker yet. The marker comes after the last dialog.
func readStartup(c locks.Conversation, look agents.Look) locks.Activity {
	sessions := filepath.Join(c.Root, "sessions")
	if _, err := locks.Stat(filepath.Join(sessions, strconv.Itoa(look.Owner.PID)+".json")); !errors.Is(err, fs.ErrNotExist) {
		return locks.Activity{}
	}
	account := accountFile(c.Root)
	a := agents.ReadOpeningScreen(look, account, func(screen string) locks.Activity {
		// At the prompt, a dialog's words are only something that was said.
		if atPrompt.MatchString(screen) {
			return locks.Activity{}
		}
		return agents.AtOpeningDialog(screen, dialogs)
	})
	if a.State != "" {
		a.NoConversation = c.SessionID == ""
		return a
	}
	// Outside tmux there is only the account file. Versions that write no marker at all have no folder for them.
	if _, err := locks.Stat(sessions); err != nil || look.Owner.TTY == 0 || look.Now.Sub(look.Owner.Started) < markerDelay {
		return a
	}
	s, _ := look.Files.Summarise("trust "+c.Cwd, account, func() locks.Summary { return readAccount(account, c.Cwd) })
	if s.Activity.State != "" && look.Screen() == nil {
		a.State, a.Doing = s.Activity.State, s.Activity.Doing
	}
	return a
}

// accountFile lies in the profile if a variable named that, and else beside it.
func accountFile(root string) string {
	inside := filepath.Join(root, ".claude.json")
	if _, err := locks.Stat(inside); err == nil || filepath.Base(root) != profile.Default {
		return inside
	}
	return root + ".json"
}

// readAccount says which dialog the account file still lacks an answer to. Trust in a folder covers those below it.
func readAccount(path, cwd string) locks.Summary {
	content := locks.Slurp(path)
	if cwd == "" || !gjson.ValidBytes(content) {
		return locks.Summary{}
	}
	account := gjson.ParseBytes(content)
	if !account.Get("hasCompletedOnboarding").Bool() {
		return locks.Summary{Activity: locks.Activity{State: locks.Waiting, Doing: "start-up dialog: choose a theme and log in"}}
	}
	projects := account.Get("projects").Map()
	for dir := cwd; !projects[dir].Get("hasTrustDialogAccepted").Bool(); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return locks.Summary{Activity: locks.Activity{State: locks.Waiting, Doing: asksForTrust}}
		}
	}
	return locks.Summary{}
}
