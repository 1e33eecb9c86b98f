package claude

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// exchange gathers, newest line first, what was said last and how the last turn went.
type exchange struct {
	prompt, reply string
	trouble       locks.Trouble
	finished      time.Time
	// settled is set at the newest message, which alone says how the turn went.
	settled bool
	// requests are the times of the requests to the model that are on record after that message.
	requests []time.Time
	// cleared is set by the line of /clear, and spoken by any line that belongs to a turn.
	cleared, spoken bool
}

func (e *exchange) read(line gjson.Result) {
	switch line.Get("type").Str {
	case "last-prompt":
		e.prompt = cmp.Or(e.prompt, locks.Excerpt(line.Get("lastPrompt").Str))
	case "system":
		// Older versions write a line for each try that failed.
		if !e.settled && line.Get("subtype").Str == "api_error" && !isCopied(line) {
			e.settled, e.trouble = true, agents.RetryOf(agents.ExplainModelError(int(line.Get("error.status").Int()), line.Get("error").Raw))
			e.trouble.Since = locks.Time(line.Get("timestamp"))
		}
	case "assistant":
		e.readReply(line)
	case "user":
		e.readInput(line)
	}
}

// readRequest notes a request of the conversation itself. Those for a title or a summary have other sources.
func (e *exchange) readRequest(line []byte) {
	e.spoken = true
	if e.settled {
		return
	}
	if source := gjson.GetBytes(line, "querySource").Str; source == "sdk" || strings.HasPrefix(source, "repl_main_thread") {
		e.requests = append(e.requests, locks.Time(gjson.GetBytes(line, "timestamp")))
	}
}

// settle takes a message as the newest, and returns its time and the requests that followed it, newest first.
// A request's line can be written after its answer's, so the times decide.
func (e *exchange) settle(line gjson.Result) (at time.Time, requests []time.Time) {
	e.settled, at = true, locks.Time(line.Get("timestamp"))
	return at, slices.DeleteFunc(e.requests, func(t time.Time) bool { return !t.After(at) })
}

func (e *exchange) readReply(line gjson.Result) {
	e.spoken = true
	if e.settled && e.reply != "" {
		return
	}
	message := line.Get("message")
	text, failed := textOf(message), line.Get("isApiErrorMessage").Bool()
	fromModel := !failed && message.Get("model").Str != "<synthetic>"
	if fromModel {
		e.reply = cmp.Or(e.reply, locks.Excerpt(text))
	}
	if e.settled {
		return
	}
	at, requests := e.settle(line)
	callsTool := message.Get("stop_reason").Str == "tool_use" || message.Get(`content.#(type=="tool_use")`).Exists()
	switch {
	case len(requests) > 0 || isCopied(line):
	case failed:
		e.trouble = failureOf(line, text, at)
	case fromModel && !callsTool:
		e.finished = at
	}
}

func (e *exchange) readInput(line gjson.Result) {
	if e.settled && e.prompt != "" {
		return
	}
	text := withoutPasteTags(textOf(line.Get("message")))
	e.cleared = e.cleared || strings.HasPrefix(text, "<command-name>/clear<")
	// A command such as /model is no turn, and leaves the last one as it was.
	isLocal := agents.StartsWithAny(text, []string{"<command-name>", "<local-command-"})
	e.spoken = e.spoken || !isLocal
	byPerson := !line.Get("isMeta").Bool() && !line.Get("isCompactSummary").Bool()
	if byPerson && !agents.StartsWithAny(text, []string{"<", "[Request interrupted"}) {
		e.prompt = cmp.Or(e.prompt, locks.Excerpt(text))
	}
	if e.settled || isLocal || strings.HasPrefix(text, "<bash-") || !byPerson && len(e.requests) == 0 {
		return
	}
	if _, requests := e.settle(line); len(requests) > 1 && !isCopied(line) {
		e.trouble = agents.RetryOf(agents.ExplainModelError(0, ""))
		e.trouble.Since = requests[len(requests)-1]
	}
}

func textOf(message gjson.Result) string {
	content := message.Get("content")
	return cmp.Or(content.Str, content.Get(`#(type=="text").text`).Str)
}

// isCopied reports a line that a fork took over from the session that it came from.
func isCopied(line gjson.Result) bool {
	origin, session := line.Get("session_id").Str, line.Get("sessionId").Str
	return origin != "" && session != "" && origin != session || line.Get("forkedFrom").Exists()
}
