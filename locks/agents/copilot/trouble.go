package copilot

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// retryTime is how long a failed request counts as being retried, beyond the wait that the server asked for.
const retryTime = 15 * time.Second

var dialogs = []agents.OpeningDialog{
	{Shows: "Do you trust the files in this folder?", Asks: "start-up dialog: trust this folder?"},
	{Shows: "Session in use", Asks: "start-up dialog: open a session that is in use?"},
	{Shows: "What account do you want to log into?", Asks: "start-up dialog: log in"},
}

// hadTurnSince reports a turn that is open or has ended since a time, after which no start-up dialog can come.
func hadTurnSince(a locks.Activity, since time.Time) bool {
	return a.OpenTurn && a.Since.After(since) || a.Finished.After(since) || a.Trouble.Since.After(since)
}

// noteOpeningScreen adds what only the screen shows before the first prompt: a dialog, or the lack of a login.
func noteOpeningScreen(a *locks.Activity, look agents.Look, workspace string) {
	shown := agents.ReadOpeningScreen(look, workspace, func(screen string) locks.Activity {
		switch {
		// The hint for commands is under the prompt, and a dialog takes its place.
		case !strings.Contains(screen, "/ commands") && strings.Contains(screen, "to select"):
			return agents.AtOpeningDialog(screen, dialogs)
		case strings.Contains(screen, "Please use /login to sign in"):
			return locks.Activity{Trouble: locks.Trouble{Kind: locks.TurnFailed, Cause: "authentication failed: it is not logged in"}}
		}
		return locks.Activity{}
	})
	if shown.State != "" {
		a.State, a.Doing, a.Approval, a.OpenTurn = shown.State, shown.Doing, false, false
	} else if shown.Trouble.Kind != 0 {
		a.Trouble = shown.Trouble
	}
}

// retryInLog finds a request that failed since the open step of a turn began. Only the owner's log has those.
func retryInLog(root string, stepStart time.Time, look agents.Look) locks.Trouble {
	dir, suffix := filepath.Join(root, "logs"), fmt.Sprintf("-%d.log", look.Owner.PID)
	names, _ := look.Files.List(dir)
	// The names start with a time, so the last is that of the newest process with this pid.
	for _, name := range slices.Backward(names) {
		if !strings.HasSuffix(name, suffix) {
			continue
		}
		path := filepath.Join(dir, name)
		s, _ := look.Files.Summarise("retry", path, func() locks.Summary {
			return locks.Summary{Activity: locks.Activity{Trouble: lastFailure(path)}}
		})
		if failure := s.Activity.Trouble; failure.Since.After(stepStart) && look.Now.Before(failure.ResetsAt.Add(retryTime)) {
			return agents.RetryOf(failure)
		}
		break
	}
	return locks.Trouble{}
}

// lastFailure is the last failed request near the end of a log. Its ResetsAt is when the next try is due.
func lastFailure(path string) locks.Trouble {
	for line := range locks.BackwardsUpTo(path, 32<<10) {
		head, details, found := bytes.Cut(line, []byte("] Model provider request failed "))
		if !found {
			continue
		}
		stamp, _, _ := strings.Cut(string(head), " ")
		fields, message := gjson.ParseBytes(details), ""
		if fields.Get("failure_kind").Str == "transport" {
			message = "connection"
		}
		failure := agents.ExplainModelError(int(fields.Get("http_status").Int()), message)
		failure.Since, _ = time.Parse(time.RFC3339, stamp) // a line with no time is older than any event
		failure.ResetsAt = failure.Since.Add(time.Duration(fields.Get("retry_after_ms").Int()) * time.Millisecond)
		return failure
	}
	return locks.Trouble{}
}
