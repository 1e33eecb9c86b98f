package opencode

import (
	"database/sql"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/sqlite"
)

// readTurn reads how the last turn stands from a session's last messages, newest first.
func readTurn(db *sql.DB, sessionID string, messages []gjson.Result, s *locks.Summary) {
	a, last := &s.Activity, messages[0]
	// A prompt that is typed during a turn is recorded at once, and waits behind the open reply.
	if i := slices.IndexFunc(messages, isReply); i > 0 && !messages[i].Get("time.completed").Exists() {
		last = messages[i]
	}
	const partsQuery = `SELECT json_remove(data, '$.state.output', '$.text') FROM part WHERE message_id = ? ORDER BY id DESC LIMIT 20`
	parts := sqlite.Column(db, partsQuery, last.Get("id").Str)
	completed, failure := last.Get("time.completed"), last.Get("error")
	goesOn := last.Get("finish").Str == "tool-calls" && !failure.Exists() && !slices.ContainsFunc(parts, endsTurn)
	if !completed.Exists() || goesOn {
		a.State, a.OpenTurn, a.Since = locks.Working, true, locks.Time(last.Get("time.created"))
		a.LastWrite = lastOutput(db, last, a.LastWrite)
		readOpenCall(parts, s)
		return
	}
	a.Since = locks.Time(completed)
	switch {
	case copiedByFork(db, sessionID, last), failure.Get("name").Str == "MessageAbortedError":
	case failure.Exists():
		a.Trouble = explainError(failure, a.Since)
	case last.Get("finish").Str == "stop":
		a.Finished = a.Since
	}
}

// wasAborted reports a reply that was cut off. One that was between two attempts is closed with no error and no reason.
func wasAborted(message gjson.Result) bool {
	failure := message.Get("error.name").Str
	return failure == "MessageAbortedError" || failure == "" && message.Get("time.completed").Exists() && !message.Get("finish").Exists()
}

func isReply(message gjson.Result) bool { return message.Get("role").Str == "assistant" }

// endsTurn reports a call that a person rejected with no word on what to do instead, or a question that they dismissed.
func endsTurn(part gjson.Result) bool {
	failure := part.Get("state.error").Str
	return failure == rejected+"." || strings.HasPrefix(failure, "The user dismissed")
}

// rejected starts the result of a call that a person denied.
const rejected = "The user rejected permission to use this specific tool call"

// lastOutput is when an open message was begun or last grew. The session's own time also moves when it gets a title.
func lastOutput(db *sql.DB, message gjson.Result, otherwise time.Time) time.Time {
	const query = `SELECT max(time_created, coalesce((SELECT max(time_updated) FROM part WHERE message_id = message.id), 0))
		FROM message WHERE id = ?`
	var millis int64
	if db.QueryRow(query, message.Get("id").Str).Scan(&millis) != nil {
		return otherwise
	}
	return time.UnixMilli(millis)
}

// copiedByFork reports a message that is older than its session.
func copiedByFork(db *sql.DB, sessionID string, message gjson.Result) bool {
	var created int64
	err := db.QueryRow(`SELECT time_created FROM session WHERE id = ?`, sessionID).Scan(&created)
	return err == nil && message.Get("time.created").Int() < created
}

func readOpenCall(parts []gjson.Result, s *locks.Summary) {
	for _, part := range parts {
		if part.Get("state.status").Str != "running" {
			continue
		}
		s.Activity.Doing = agents.DescribeCall(part.Get("tool").Str, part.Get("state.input"))
		switch part.Get("tool").Str {
		case "bash":
			s.ShellCall = locks.Time(part.Get("state.time.start"))
		case "question":
			s.Activity.State = locks.Waiting
		}
		return
	}
}

func explainError(failure gjson.Result, at time.Time) locks.Trouble {
	data := failure.Get("data")
	trouble := agents.ExplainModelError(int(data.Get("statusCode").Int()), failure.Get("name").Str+" "+data.Get("message").Str)
	trouble.Since = at
	if trouble.Kind == locks.Limited {
		trouble.ResetsAt = retryAfter(data.Get("responseHeaders"), at)
	}
	return trouble
}

// retryAfter is when a response said to try again, or zero.
func retryAfter(headers gjson.Result, received time.Time) time.Time {
	after := headers.Get("retry-after").String()
	for _, text := range []string{headers.Get("retry-after-ms").String() + "ms", after + "s"} {
		if wait, err := time.ParseDuration(text); err == nil && wait >= 0 {
			return received.Add(wait)
		}
	}
	date, _ := http.ParseTime(after)
	return date
}

// lastSaid is the newest text of one role in the last messages. It leaves out summaries, and text that OpenCode adds itself.
func lastSaid(db *sql.DB, sessionID, role string) string {
	const query = `SELECT said FROM (
			SELECT (SELECT substr(part.data ->> 'text', 1, 20000) FROM part
				WHERE message_id = message.id AND part.data ->> 'type' = 'text' AND part.data ->> 'synthetic' IS NOT 1
				ORDER BY part.id LIMIT 1) AS said
			FROM message WHERE session_id = ? AND data ->> 'role' = ? AND data ->> 'summary' IS NOT 1
			ORDER BY time_created DESC, id DESC LIMIT 20
		) WHERE said != '' LIMIT 1`
	var text string
	_ = db.QueryRow(query, sessionID, role).Scan(&text) // with no row, nothing was said
	return locks.Excerpt(text)
}

var refusal = regexp.MustCompile(`^(` + rejected + `|The user has specified a rule which prevents)`)

// outcomeOf says whether a call ran. A shell call gains an output, empty at first, just before its command is started.
// So one without an output, for which the log has a request for permission, was never answered.
func outcomeOf(part gjson.Result, wasAsked func(start time.Time) bool) agents.Outcome {
	state := part.Get("state")
	switch {
	case refusal.MatchString(state.Get("error").Str):
		return agents.Refused
	case state.Get("status").Str == "completed", part.Get("outputType").Str != "":
		return agents.Ran
	case part.Get("tool").Str != "bash", state.Get("status").Str == "error" && state.Get("error").Str != "Tool execution aborted":
		return ""
	case wasAsked(locks.Time(state.Get("time.start"))):
		return agents.Unanswered
	}
	return ""
}
