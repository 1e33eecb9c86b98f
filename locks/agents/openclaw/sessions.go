package openclaw

import (
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/sqlite"
)

// latestQuery gives the conversation that speaks for one of a gateway's agents: one that runs, or else the latest.
// A conversation that last changed before the given time was left running by an earlier gateway.
const latestQuery = `SELECT json_object('status', status, 'updated', updated_at, 'title', coalesce(label, display_name, session_key),
		'started', entry_json ->> 'startedAt', 'ended', entry_json ->> 'endedAt', 'model', entry_json ->> 'model',
		'tokens', entry_json ->> 'totalTokens', 'window', entry_json ->> 'contextTokens',
		'cwd', (SELECT event_json ->> 'cwd' FROM transcript_events WHERE session_id = current_session_id ORDER BY seq LIMIT 1))
	FROM session_nodes WHERE json_valid(entry_json) ORDER BY status IS 'running' AND updated_at >= ? DESC, updated_at DESC LIMIT 1`

// describe shows a gateway as working while any of its conversations is.
func describe(c locks.Conversation, look agents.Look) (s locks.Summary) {
	var started time.Time
	if look.Owner != nil {
		started = look.Owner.Started.Truncate(time.Second)
	}
	for _, path := range agents.InSubfolders(filepath.Join(c.Root, "agents"), "agent/openclaw-agent.sqlite") {
		read, _ := look.Files.Summarise("openclaw"+started.String(), sqlite.LastWritten(path), func() (s locks.Summary) {
			for _, session := range sqlite.Ask(path, latestQuery, started.UnixMilli()) {
				s.Activity, s.Conversation.Cwd = activityOf(session), agents.AsFolder(session.Get("cwd").Str)
			}
			return s
		})
		if a := read.Activity.Of(started); a.State != "" && outranks(a, s.Activity) {
			s.Activity, s.Conversation = a, read.Conversation
		}
	}
	return s
}

func outranks(a, b locks.Activity) bool {
	if a.OpenTurn != b.OpenTurn {
		return a.OpenTurn
	}
	return !a.LastWrite.Before(b.LastWrite)
}

func activityOf(session gjson.Result) locks.Activity {
	updated := locks.Time(session.Get("updated"))
	timeOf := func(field string) time.Time {
		if at := locks.Time(session.Get(field)); !at.IsZero() {
			return at
		}
		return updated
	}
	a := locks.Activity{
		State: locks.Idle, Since: timeOf("ended"), LastWrite: updated, Model: locks.Excerpt(session.Get("model").Str),
		Tokens: int(agents.TokenCount(session.Get("tokens"))), Window: int(agents.TokenCount(session.Get("window"))),
	}
	switch title := locks.Excerpt(session.Get("title").Str); session.Get("status").Str {
	case "running":
		a.State, a.Since, a.OpenTurn, a.Doing = locks.Working, timeOf("started"), true, "a turn of "+title
	case "done":
		a.Finished = a.Since
	case "failed", "timeout":
		a.Trouble = locks.Trouble{Kind: locks.TurnFailed, Cause: "the last turn of " + title + " did not finish", Since: a.Since}
	case "", "killed":
	default:
		a.State = locks.Unknown
	}
	return a
}
