package cline

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// maxMessages bounds the file of a session's messages, which is one JSON document and so can only be read whole.
const maxMessages = 64 << 20

const messagesSuffix = ".messages.json"

func manifestPath(root, id string) string { return filepath.Join(root, "sessions", id, id+".json") }
func messagesPath(root, id string) string {
	return filepath.Join(root, "sessions", id, id+messagesSuffix)
}

func readManifest(root, id string) gjson.Result {
	return gjson.ParseBytes(locks.Slurp(manifestPath(root, id)))
}

// readMessages gives nothing for a file that is too large, or caught half written.
func readMessages(path string) gjson.Result {
	if content := locks.SlurpUpTo(path, maxMessages); gjson.ValidBytes(content) {
		return gjson.ParseBytes(content)
	}
	return gjson.Result{}
}

var states = map[string]locks.State{"idle": locks.Idle, "running": locks.Working, "pending": locks.Waiting}

func describe(c locks.Conversation, look agents.Look) locks.Summary {
	if c.SessionID == "" {
		return locks.Summary{}
	}
	// Cline names a session as it starts, and writes it at the first prompt.
	if _, err := locks.Stat(filepath.Dir(manifestPath(c.Root, c.SessionID))); errors.Is(err, fs.ErrNotExist) {
		if agents.Continues(c, "--id") {
			return locks.Summary{}
		}
		return locks.Summary{Activity: locks.Activity{State: locks.Idle, NoConversation: true}}
	}
	s, _ := look.Files.Summarise("cline", manifestPath(c.Root, c.SessionID), func() locks.Summary {
		return summariseManifest(readManifest(c.Root, c.SessionID))
	})
	messages := messagesPath(c.Root, c.SessionID)
	said, _ := look.Files.Summarise("cline", messages, func() locks.Summary {
		return locks.Summary{Activity: summariseMessages(readMessages(messages).Get("messages").Array())}
	})
	s.Activity = withStatus(said.Activity, s.Activity)
	return s
}

func summariseManifest(manifest gjson.Result) locks.Summary {
	a := locks.Activity{Name: locks.Excerpt(manifest.Get("metadata.title").Str), Model: locks.Excerpt(manifest.Get("model").Str)}
	switch status := manifest.Get("status").Str; status {
	case "completed", "cancelled":
		a.State = locks.Idle
	case "failed":
		// Cline gives this status to any session whose first process has gone, even a resumed one that is at work.
	default:
		a.State = cmp.Or(states[status], locks.Unknown)
	}
	return locks.Summary{Conversation: locks.Conversation{Cwd: agents.AsFolder(manifest.Get("cwd").Str)}, Activity: a}
}

// withStatus lets the manifest decide the state, since only it tells a wait from work, and an interrupted turn from an open one.
func withStatus(said, manifest locks.Activity) locks.Activity {
	a := said
	a.State = cmp.Or(manifest.State, said.State)
	a.OpenTurn = a.State == locks.Working || a.State == locks.Waiting
	if a.OpenTurn {
		a.Finished, a.Trouble = time.Time{}, locks.Trouble{}
	} else {
		a.Doing = ""
	}
	if a.State == locks.Waiting {
		agents.AwaitApproval(&a)
	}
	a.Name, a.Model = manifest.Name, cmp.Or(said.Model, manifest.Model)
	return a
}

func summariseMessages(messages []gjson.Result) (a locks.Activity) {
	for i, message := range slices.Backward(messages) {
		text, calls := textOf(message), callsOf(message)
		if i == len(messages)-1 {
			a = endOf(message, text, calls)
		}
		for _, call := range slices.Backward(calls) {
			agents.NoteEarlierCall(&a, call)
		}
		if message.Get("role").Str == "user" {
			_, prompt := splitPrompt(text)
			a.LastPrompt = cmp.Or(a.LastPrompt, locks.Excerpt(prompt))
		} else if !isError(message) {
			a.LastReply, a.Model = cmp.Or(a.LastReply, locks.Excerpt(text)), cmp.Or(a.Model, locks.Excerpt(message.Get("modelInfo.id").Str))
			a.Tokens = cmp.Or(a.Tokens, int(tokensOf(message).Total()))
		}
		if a.LastPrompt != "" && a.Tokens != 0 {
			break
		}
	}
	return a
}

// endOf is what a conversation's last message says of its turn.
func endOf(last gjson.Result, text string, calls []string) locks.Activity {
	a := locks.Activity{State: locks.Idle, Since: locks.Time(last.Get("ts"))}
	switch {
	case isError(last):
		a.Trouble = agents.ExplainModelError(0, text)
		a.Trouble.Since = a.Since
	case last.Get("role").Str != "assistant" || len(calls) > 0:
		a.State, a.Doing = locks.Working, strings.Join(calls, "; ")
	default:
		a.Finished = a.Since
	}
	return a
}

func isError(message gjson.Result) bool { return message.Get("metadata.displayRole").Str == "error" }

func textOf(message gjson.Result) string {
	return cmp.Or(message.Get("content").Str, message.Get(`content.#(type=="text").text`).Str)
}

func callsOf(message gjson.Result) (calls []string) {
	for _, use := range message.Get(`content.#(type=="tool_use")#`).Array() {
		commands := use.Get("input.commands").Array()
		for _, command := range commands {
			calls = append(calls, locks.Excerpt(command.String()))
		}
		if len(commands) == 0 {
			calls = append(calls, agents.DescribeCall(use.Get("name").Str, use.Get("input")))
		}
	}
	return calls
}

// splitPrompt takes a prompt out of the tag that says in which mode it was sent.
func splitPrompt(text string) (mode, prompt string) {
	rest, tagged := strings.CutPrefix(text, `<user_input mode="`)
	if !tagged {
		return "", text
	}
	mode, prompt, _ = strings.Cut(rest, `">`)
	return mode, strings.TrimSuffix(prompt, "</user_input>")
}
