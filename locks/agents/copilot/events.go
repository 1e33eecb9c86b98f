package copilot

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"agentwall/locks"
	"agentwall/locks/agents"
)

func describe(c locks.Conversation, look agents.Look) locks.Summary {
	if c.SessionID == "" {
		return locks.Summary{}
	}
	dir := filepath.Join(c.Root, "session-state", c.SessionID)
	events, workspace := filepath.Join(dir, "events.jsonl"), filepath.Join(dir, "workspace.yaml")
	s, _ := look.Files.Summarise("workspace", workspace, func() locks.Summary { return readWorkspace(workspace) })
	work, hasEvents := look.Files.Summarise("events", events, func() locks.Summary { return readEvents(events) })
	work.Activity.Fill(s.Activity)
	s.Activity = work.Activity
	a := &s.Activity
	a.State = cmp.Or(a.State, locks.Idle)
	if !hasEvents {
		_, err := locks.Stat(events)
		a.NoConversation = errors.Is(err, fs.ErrNotExist)
	}
	// Only in a folder that Copilot has laid out does the lack of a prompt prove anything.
	if a.NoConversation {
		_, err := locks.Stat(filepath.Join(dir, "checkpoints"))
		a.NoConversation = err == nil
	}
	switch {
	case look.Owner == nil:
	case !c.Headless && !hadTurnSince(*a, look.Owner.Started):
		noteOpeningScreen(a, look, workspace)
	case a.State == locks.Working && a.Doing == "":
		a.Trouble = retryInLog(c.Root, a.Since, look)
	}
	return s
}

func readWorkspace(path string) locks.Summary {
	var workspace struct{ Cwd, Name string }
	_ = yaml.Unmarshal(locks.Slurp(path), &workspace) // what cannot be read stays unknown
	return locks.Summary{Conversation: locks.Conversation{Cwd: agents.AsFolder(workspace.Cwd)}, Activity: locks.Activity{Name: locks.Excerpt(workspace.Name)}}
}

func readEvents(path string) locks.Summary {
	var a locks.Activity
	var finished []string
	var said exchange
	var asked gjson.Result
	size := 0
	for line := range locks.Backwards(path) {
		event := gjson.ParseBytes(line)
		kind, data := event.Get("type").Str, event.Get("data")
		size += len(line)
		said.read(kind, event)
		if kind == "tool.execution_start" && !bySubAgent(event) {
			agents.NoteEarlierCall(&a, agents.DescribeCall(data.Get("toolName").Str, data.Get("arguments")))
		}
		switch {
		case kind == "session.usage_record" && a.Tokens == 0:
			a.Model = locks.Excerpt(data.Get("usage.model").Str)
			a.Tokens, a.Window = int(data.Get("usage.inputTokens").Int()), int(data.Get("usage.maxPromptTokens").Int())
		case a.State != "":
		case kind == "permission.completed":
			finished = append(finished, data.Get("requestId").Str)
		case kind == "tool.execution_complete":
			finished = append(finished, data.Get("toolCallId").Str)
		// Of several open requests, Copilot shows the oldest.
		case kind == "permission.requested" && !slices.Contains(finished, data.Get("requestId").Str):
			asked = data
		case kind == "tool.execution_start" && !slices.Contains(finished, data.Get("toolCallId").Str):
			if a.Doing == "" || data.Get("toolCallId").Str == asked.Get("permissionRequest.toolCallId").Str {
				a.Doing = agents.DescribeCall(data.Get("toolName").Str, data.Get("arguments"))
			}
		case kind == "assistant.turn_start", kind == "user.message":
			a.State, a.OpenTurn, a.Since = locks.Working, true, locks.Time(event.Get("timestamp"))
		case slices.Contains([]string{"assistant.turn_end", "abort", "session.start", "session.resume", "session.error"}, kind):
			a.State, a.Doing, a.Since = locks.Idle, "", locks.Time(event.Get("timestamp"))
		}
		if a.State != "" && a.Tokens > 0 && (said.prompt != "" && said.reply != "" || size > maxExchange) {
			break
		}
	}
	a.Trouble, a.Finished, a.LastPrompt, a.LastReply = said.trouble, said.finished, said.prompt, said.reply
	a.NoConversation = said.began && !said.spoken
	if asked.Exists() && a.OpenTurn {
		a.Request = requestOf(asked)
		agents.AwaitApproval(&a)
	}
	return locks.Summary{Activity: a}
}

func find(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	ids, _ := files.List(filepath.Join(root, "session-state"))
	for _, id := range ids {
		if strings.HasPrefix(id, prefix) && agents.ValidID(id) {
			workspace := readWorkspace(filepath.Join(root, "session-state", id, "workspace.yaml"))
			found = append(found, locks.Conversation{SessionID: id, Root: root, Cwd: workspace.Conversation.Cwd})
		}
	}
	return found
}

func listCalls(root string, since time.Time) (calls []agents.Call) {
	for path, parts := range agents.RecordsSince(filepath.Join(root, "session-state"), since) {
		calls = append(calls, agents.ReadCalls(path, agents.Call{SessionID: agents.AsSessionID(parts[0])}, since, func(l *agents.CallLog, line gjson.Result, at time.Time) {
			switch data := line.Get("data"); line.Get("type").Str {
			case "tool.execution_start":
				l.Template.SubAgent = data.Get("parentToolCallId").Str != ""
				l.Started(data.Get("toolCallId").Str, agents.DescribeCall(data.Get("toolName").Str, data.Get("arguments")), at)
				// This line comes before any request for approval, so it is the last to be heard.
				l.Decided(data.Get("toolCallId").Str, agents.Ran)
			case "tool.execution_complete":
				l.Ended(data.Get("toolCallId").Str, at)
				if data.Get("success").Bool() {
					l.Ran(data.Get("toolCallId").Str)
				}
			case "permission.requested":
				l.Decided(data.Get("permissionRequest.toolCallId").Str, agents.Unanswered)
			case "permission.completed":
				outcome := outcomeOfAnswer(data.Get("result.kind").Str)
				l.Decided(data.Get("toolCallId").Str, outcome)
				if outcome.NeverRan() {
					l.Ended(data.Get("toolCallId").Str, at)
				}
			}
		})...)
	}
	return calls
}

// outcomeOfAnswer reads how a request for approval ended.
func outcomeOfAnswer(kind string) agents.Outcome {
	switch {
	case strings.HasPrefix(kind, "approved"):
		return agents.Ran
	case kind == "cancelled" || strings.Contains(kind, "could-not-request"):
		return agents.Unanswered
	case strings.HasPrefix(kind, "denied"):
		return agents.Refused
	}
	return ""
}
