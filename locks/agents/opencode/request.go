package opencode

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/dialog"
	"agentwall/locks/agents/sqlite"
)

// lastParts selects the parts of a session's last messages. Its one argument is the session's id.
const lastParts = `FROM part WHERE message_id IN (SELECT id FROM message WHERE session_id = ? ORDER BY time_created DESC LIMIT 20)`

// lastToolParts are a session's latest tool calls, newest first, each with its part's id and without its output.
func lastToolParts(db *sql.DB, sessionID string) []gjson.Result {
	const query = `SELECT json_set(json_remove(data, '$.state.output', '$.state.metadata'),
		'$.id', id, '$.outputType', json_type(data, '$.state.metadata.output')) ` +
		lastParts + ` AND data ->> 'type' = 'tool' ORDER BY id DESC LIMIT 20`
	return sqlite.Column(db, query, sessionID)
}

// readSession gathers what a read gives of a conversation, from each database of its profile.
func readSession(c locks.Conversation, files *locks.Reader, read func(*sql.DB, string) []gjson.Result) (found []gjson.Result) {
	for _, path := range databases(c.Root, files) {
		if db, err := sqlite.Open(path); err == nil {
			found = append(found, read(db, cmp.Or(c.SessionID, c.Likely))...)
			_ = db.Close()
		}
	}
	return found
}

// noteRequest is for an OpenCode that waits for approval. Only a shell command's dialog can be checked. The database shows
// all the commands that have not started alike, so among several it is the screen that tells which is asked about.
func noteRequest(s *locks.Summary, root string, look agents.Look) {
	parts := readSession(locks.Conversation{Root: root, Likely: s.Conversation.Likely}, look.Files, lastToolParts)
	parts = slices.DeleteFunc(parts, func(part gjson.Result) bool {
		return part.Get("state.status").Str != "running" || part.Get("outputType").Str != "" ||
			locks.Time(part.Get("state.time.start")).Before(look.Owner.Started)
	})
	if len(parts) > 1 {
		command, _ := commandAsked(look.Screen())
		parts = slices.DeleteFunc(parts, func(part gjson.Result) bool {
			return !dialog.Spells(command, "$ "+part.Get("state.input.command").Str)
		})
	}
	if len(parts) == 1 && parts[0].Get("tool").Str == "bash" {
		command := strings.Clone(parts[0].Get("state.input.command").Str)
		s.Activity.Request, s.Activity.Doing = locks.Request{ID: parts[0].Get("id").Str, Text: command}, locks.Excerpt(command)
	}
}

func readOutcome(c locks.Conversation, request locks.Request, files *locks.Reader) agents.RequestOutcome {
	for _, part := range readSession(c, files, lastToolParts) {
		if part.Get("id").Str != request.ID {
			continue
		}
		switch outcomeOf(part, func(time.Time) bool { return false }) {
		case agents.Ran:
			return agents.Allowed
		case agents.Refused:
			return agents.Denied
		default:
			return agents.StillOpen
		}
	}
	return agents.StillOpen
}

// readPrompts leaves out the text that OpenCode adds itself.
func readPrompts(c locks.Conversation, since time.Time, files *locks.Reader) (prompts []string) {
	const query = `SELECT json_quote(part.data ->> 'text') FROM message JOIN part ON part.message_id = message.id
		WHERE message.session_id = ? AND message.time_created >= ? AND message.data ->> 'role' = 'user'
			AND part.data ->> 'type' = 'text' AND part.data ->> 'synthetic' IS NOT 1
		ORDER BY message.time_created, part.id`
	read := func(db *sql.DB, sessionID string) []gjson.Result {
		return sqlite.Column(db, query, sessionID, since.UnixMilli())
	}
	for _, text := range readSession(c, files, read) {
		prompts = append(prompts, text.Str)
	}
	return prompts
}
