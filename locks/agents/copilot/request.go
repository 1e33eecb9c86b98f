package copilot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// These labels stand in a request's text before what its dialog shows, where that is not a command.
const (
	pathLabel  = "\nPath access: "
	urlLabel   = "\nURL access: "
	writeLabel = "Write "
)

// requestOf reads a permission.requested event's data. It gives nothing for a kind whose dialog cannot be checked.
func requestOf(data gjson.Result) locks.Request {
	call, prompt := data.Get("permissionRequest"), data.Get("promptRequest")
	command := call.Get("fullCommandText").Str
	purpose := cmp.Or(command, call.Get("intention").Str)
	var text string
	switch cmp.Or(prompt.Get("kind").Str, call.Get("kind").Str) {
	case "commands", "shell":
		text = command
	case "path":
		var paths []string
		for _, path := range prompt.Get("paths").Array() {
			paths = append(paths, path.Str)
		}
		text = purpose + pathLabel + strings.Join(paths, ", ")
		if diff := call.Get("diff").Str; diff != "" {
			text = strings.Trim(diff, "\n") + "\n" + text
		}
	case "url":
		text = purpose + urlLabel + cmp.Or(prompt.Get("url").Str, call.Get("url").Str)
	case "write":
		text = writeLabel + call.Get("fileName").Str + "\n" + strings.Trim(call.Get("diff").Str, "\n")
	}
	if text == "" {
		return locks.Request{}
	}
	return locks.Request{ID: strings.Clone(data.Get("requestId").Str), Text: strings.Clone(text)}
}

func eventsOf(c locks.Conversation) string {
	return filepath.Join(c.Root, "session-state", c.SessionID, "events.jsonl")
}

// readOutcome counts a cancelled request as denied. Escape cancels the turn, and Copilot may record that first.
func readOutcome(c locks.Conversation, request locks.Request, _ *locks.Reader) agents.RequestOutcome {
	for line := range locks.Backwards(eventsOf(c)) {
		event := gjson.ParseBytes(line)
		if event.Get("data.requestId").Str != request.ID {
			continue
		}
		switch outcomeOfAnswer(event.Get("data.result.kind").Str) {
		case agents.Ran:
			return agents.Allowed
		case agents.Refused, agents.Unanswered:
			return agents.Denied
		default:
			return agents.StillOpen
		}
	}
	return agents.StillOpen
}

func readPrompts(c locks.Conversation, since time.Time, _ *locks.Reader) (prompts []string) {
	for line := range locks.Backwards(eventsOf(c)) {
		event := gjson.ParseBytes(line)
		if event.Get("type").Str != "user.message" || bySubAgent(event) {
			continue
		}
		if locks.Time(event.Get("timestamp")).Before(since.Truncate(time.Millisecond)) {
			break
		}
		prompts = append(prompts, event.Get("data.content").Str)
	}
	slices.Reverse(prompts)
	return prompts
}
