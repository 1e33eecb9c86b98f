package gemini

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// readTail reads how the last turn stands, and what was said last.
func readTail(path string) locks.Summary {
	var s locks.Summary
	a, listed := &s.Activity, map[string]bool{}
	for line := range locks.Backwards(path) {
		entry := gjson.ParseBytes(line)
		if a.Tokens == 0 && entry.Get("type").Str == "gemini" {
			a.Tokens, a.Model = int(entry.Get("tokens.input").Int()), locks.Excerpt(entry.Get("model").Str)
		}
		if a.State == "" {
			readTurn(entry, &s)
		}
		// The chat repeats a message whenever one of its calls has changed.
		for _, call := range slices.Backward(entry.Get("toolCalls").Array()) {
			if id := call.Get("id").Str; !listed[id] {
				listed[id] = true
				agents.NoteEarlierCall(a, agents.DescribeCall(call.Get("name").Str, call.Get("args")))
			}
		}
		if a.LastPrompt == "" {
			a.LastPrompt = locks.Excerpt(promptOf(entry))
		}
		if a.LastReply == "" {
			a.LastReply = locks.Excerpt(replyOf(entry))
		}
		if a.State != "" && a.Tokens > 0 && a.LastPrompt != "" && a.LastReply != "" {
			break
		}
	}
	a.State = cmp.Or(a.State, locks.Idle)
	return s
}

// replyOf is what the model said in a message. Gemini records a note in the model's name after an interruption.
func replyOf(entry gjson.Result) string {
	if entry.Get("type").Str != "gemini" {
		return ""
	}
	text := cmp.Or(entry.Get("content").Str, entry.Get("content.0.text").Str)
	if strings.HasPrefix(text, "[The previous response was interrupted") {
		return ""
	}
	return text
}

// readTurn sets the state from a line of the chat, unless the line says nothing about the turn.
func readTurn(entry gjson.Result, s *locks.Summary) {
	a, kind, text := &s.Activity, entry.Get("type").Str, entry.Get("content").Str
	at := locks.Time(entry.Get("timestamp"))
	switch {
	case kind == "user":
		a.OpenTurn = promptOf(entry) != "" || slices.ContainsFunc(entry.Get("content.#.functionResponse").Array(), wasNotCancelled)
	case kind == "gemini" && entry.Get("toolCalls.0").Exists():
		readOpenCall(entry.Get("toolCalls").Array(), s)
	case kind == "gemini":
		if replyOf(entry) != "" {
			a.Finished = at
		}
	case kind == "error" && strings.HasPrefix(text, "[API Error:"), kind == "info" && overflowNotice.MatchString(text):
		a.Trouble = explainError(text)
		a.Trouble.Since = at
	case kind == "info" && text == "Request cancelled.":
	default:
		return
	}
	a.State, a.Since = locks.Idle, at
	if a.OpenTurn {
		a.State = locks.Working
	}
}

// cancelledPrefix starts the result of a call that a person denied or interrupted.
const cancelledPrefix = "[Operation Cancelled]"

func wasNotCancelled(result gjson.Result) bool {
	return !strings.HasPrefix(result.Get("response.error").Str, cancelledPrefix)
}

func readOpenCall(calls []gjson.Result, s *locks.Summary) {
	for _, call := range calls {
		s.Activity.OpenTurn = call.Get("status").Str != "cancelled"
		if !callOver(call) {
			s.Activity.Doing = agents.DescribeCall(call.Get("name").Str, call.Get("args"))
			if call.Get("name").Str == "run_shell_command" {
				s.ShellCall = locks.Time(call.Get("timestamp"))
			}
			return
		}
	}
}

var (
	overflowNotice = regexp.MustCompile(`^Sending this message .* context window`)
	// statusInError finds the HTTP status in the response that an error quotes, which may be escaped JSON.
	statusInError = regexp.MustCompile(`(?i)(?:code|status)[\\":\s]+([45]\d\d)\b`)
)

func explainError(text string) locks.Trouble {
	status := 0
	if match := statusInError.FindStringSubmatch(text); match != nil {
		status, _ = strconv.Atoi(match[1])
	}
	return agents.ExplainModelError(status, text)
}

// outcomeOf is empty for an open call: the chat shows one that waits for approval and one that runs alike.
func outcomeOf(call gjson.Result) agents.Outcome {
	switch {
	case call.Get("status").Str == "success":
		return agents.Ran
	case refusal.MatchString(call.Get("result.0.functionResponse.response.error").Str):
		return agents.Refused
	}
	return ""
}

// refusal is the result of a call that a person or a policy denied. An interruption proves nothing: the call may have begun.
var refusal = regexp.MustCompile(
	`^(\[Operation Cancelled\] Reason: User denied execution|Tool execution (for "[^"]*" )?denied by policy)`)
