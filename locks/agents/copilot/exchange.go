package copilot

import (
	"cmp"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// maxExchange is how much of the events is read for the last prompt and reply alone.
const maxExchange = 512 << 10

// exchange gathers, newest event first, what was said last and how the last turn went.
type exchange struct {
	prompt, reply string
	trouble       locks.Trouble
	finished      time.Time
	// ended is when the newest step of a turn ended, and settled is set once an event has said how.
	ended   time.Time
	settled bool
	// began is set by the session's first event, and spoken by any event that belongs to a turn.
	began, spoken bool
}

func (e *exchange) read(kind string, event gjson.Result) {
	data := event.Get("data")
	switch kind {
	case "session.start":
		e.began = true
	case "session.error":
		if !e.settled && !bySubAgent(event) {
			e.settled, e.trouble = true, failureOf(data)
			e.trouble.Since = locks.Time(event.Get("timestamp"))
		}
	case "assistant.turn_end":
		e.spoken, e.ended = true, cmp.Or(e.ended, locks.Time(event.Get("timestamp")))
	case "assistant.turn_start", "abort":
		e.spoken, e.settled = true, true
	case "user.message":
		e.spoken, e.settled = true, true
		if e.prompt == "" && !bySubAgent(event) {
			e.prompt = locks.Excerpt(data.Get("content").Str)
		}
	case "assistant.message":
		if e.spoken = true; bySubAgent(event) {
			return
		}
		e.reply = cmp.Or(e.reply, locks.Excerpt(data.Get("content").Str))
		// Each round of tool calls has a turn_end too, and the turn goes on after it.
		if !e.settled && !data.Get("toolRequests.0").Exists() {
			e.finished = e.ended
		}
		e.settled = true
	}
}

func bySubAgent(event gjson.Result) bool {
	return event.Get("data.parentToolCallId").Str != "" || event.Get("agentId").Str != ""
}

// statusOfError stands in where an event names its error but has no status.
var statusOfError = map[string]int{
	"authentication": http.StatusUnauthorized,
	"authorization":  http.StatusForbidden,
	"rate_limit":     http.StatusTooManyRequests,
	"context_limit":  http.StatusRequestEntityTooLarge,
}

func failureOf(data gjson.Result) locks.Trouble {
	kind := data.Get("errorType").Str
	if kind == "quota" {
		return locks.Trouble{Kind: locks.Limited, Cause: "the plan's quota is used up"}
	}
	return agents.ExplainModelError(cmp.Or(statusOfError[kind], int(data.Get("statusCode").Int())), data.Get("message").Str)
}
