package copilot

import (
	"cmp"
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
	work, _ := look.Files.Summarise("events", events, func() locks.Summary { return readEvents(events) })
	work.Activity.Fill(s.Activity)
	s.Activity = work.Activity
	s.Activity.State = cmp.Or(s.Activity.State, locks.Idle)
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
	waiting := false
	for line := range locks.Backwards(path) {
		event := gjson.ParseBytes(line)
		kind, data := event.Get("type").Str, event.Get("data")
		switch {
		case kind == "session.usage_record" && a.Tokens == 0:
			a.Model = locks.Excerpt(data.Get("usage.model").Str)
			a.Tokens, a.Window = int(data.Get("usage.inputTokens").Int()), int(data.Get("usage.maxPromptTokens").Int())
		case a.State != "":
		case kind == "permission.completed":
			finished = append(finished, data.Get("requestId").Str)
		case kind == "tool.execution_complete":
			finished = append(finished, data.Get("toolCallId").Str)
		case kind == "permission.requested":
			waiting = waiting || !slices.Contains(finished, data.Get("requestId").Str)
		case kind == "tool.execution_start" && a.Doing == "" && !slices.Contains(finished, data.Get("toolCallId").Str):
			a.Doing = agents.DescribeCall(data.Get("toolName").Str, data.Get("arguments"))
		case kind == "assistant.turn_start", kind == "user.message":
			a.State, a.OpenTurn, a.Since = locks.Working, true, locks.Time(event.Get("timestamp"))
		case slices.Contains([]string{"assistant.turn_end", "abort", "session.start", "session.resume", "session.error"}, kind):
			a.State, a.Doing, a.Since = locks.Idle, "", locks.Time(event.Get("timestamp"))
		}
		if a.State != "" && a.Tokens > 0 {
			break
		}
	}
	if waiting && a.OpenTurn {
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
			case "tool.execution_complete":
				l.Ended(data.Get("toolCallId").Str, at)
			}
		})...)
	}
	return calls
}
