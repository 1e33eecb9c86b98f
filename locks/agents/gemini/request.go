package gemini

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/dialog"
)

// requestOf gives nothing for a call that is no shell command, since only a command's dialog can be checked.
func requestOf(call gjson.Result) locks.Request {
	command := call.Get("args.command").Str
	if call.Get("name").Str != "run_shell_command" || command == "" {
		return locks.Request{}
	}
	return locks.Request{ID: strings.Clone(call.Get("id").Str), Text: strings.Clone(command)}
}

// openCalls are the calls of the last message with any that have not ended.
func openCalls(path string) []gjson.Result {
	for line := range locks.Backwards(path) {
		if calls := gjson.GetBytes(line, "toolCalls").Array(); len(calls) > 0 {
			return slices.DeleteFunc(calls, callOver)
		}
	}
	return nil
}

// noteRequest is for a Gemini that waits for approval. The chat shows all the open calls of a message alike,
// so among several it is the screen that tells which is asked about.
func noteRequest(a *locks.Activity, path string, look agents.Look) {
	calls := openCalls(path)
	if len(calls) > 1 {
		command := commandAsked(look.Screen())
		calls = slices.DeleteFunc(calls, func(call gjson.Result) bool { return !dialog.Spells(command, requestOf(call).Text) })
	}
	if len(calls) == 1 {
		a.Request, a.Doing = requestOf(calls[0]), agents.DescribeCall(calls[0].Get("name").Str, calls[0].Get("args"))
	}
}

// readOutcome cannot tell of an allowed command until that has ended: Gemini records nothing in between.
func readOutcome(c locks.Conversation, request locks.Request, files *locks.Reader) agents.RequestOutcome {
	chat, _ := chatOf(c, agents.Look{Files: files})
	for line := range locks.Backwards(chat.path) {
		for _, call := range gjson.GetBytes(line, "toolCalls").Array() {
			switch {
			case call.Get("id").Str != request.ID:
			case outcomeOf(call) == agents.Refused:
				return agents.Denied
			case call.Get("status").Str == "success", call.Get("status").Str == "error":
				return agents.Allowed
			default:
				return agents.StillOpen
			}
		}
	}
	return agents.StillOpen
}
