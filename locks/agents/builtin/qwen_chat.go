package builtin

import (
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/transcript"
)

var qwenChat = transcript.Format{Parse: parseQwenEntry, TitleMark: `custom_title"`}

func parseQwenEntry(line gjson.Result) transcript.Entry {
	parts := line.Get("message.parts")
	e := transcript.Entry{Time: locks.Time(line.Get("timestamp"))}
	for _, part := range parts.Array() {
		if e.Text == "" && !part.Get("thought").Bool() {
			e.Text = part.Get("text").Str
		}
		if call := part.Get("functionCall"); call.Exists() {
			tool := call.Get("name").Str
			e.Calls = append(e.Calls, transcript.Call{
				ID: call.Get("id").Str, Text: agents.DescribeCall(tool, call.Get("args")), Shell: tool == "run_shell_command",
			})
		}
		if id := part.Get("functionResponse.id").Str; id != "" {
			e.Answered = append(e.Answered, id)
		}
	}
	switch line.Get("type").Str {
	case "user":
		e.Kind = transcript.Prompt
	case "assistant":
		e.Kind, e.Model = transcript.Reply, line.Get("model").Str
		e.Tokens = int(agents.TokenCount(line.Get("usageMetadata.promptTokenCount")))
	case "tool_result":
		if e.Kind = transcript.Results; line.Get("toolCallResult.status").Str == "cancelled" {
			e.Kind = transcript.Interrupted
		}
	case "system":
		readQwenEvent(line, &e)
	}
	return e
}

// readQwenEvent reads a title, and the two ends of a turn that only the telemetry lines record.
func readQwenEvent(line gjson.Result, e *transcript.Entry) {
	event := line.Get("systemPayload.uiEvent")
	// A subagent or a call on the side has a prompt id of another form, and does not end the person's turn.
	ownTurn := strings.Contains(event.Get("prompt_id").Str, "########") && event.Get("subagent_name").Str == ""
	switch name := event.Get(`event\.name`).Str; {
	case line.Get("subtype").Str == "custom_title":
		e.Kind, e.Text = transcript.Title, line.Get("systemPayload.customTitle").Str
	case ownTurn && name == "qwen-code.tool_call" && event.Get("status").Str == "cancelled":
		e.Kind, e.Answered = transcript.Interrupted, []string{event.Get("call_id").Str}
	case ownTurn && name == "qwen-code.api_error":
		e.Kind, e.Trouble = transcript.Failed, agents.ExplainModelError(int(event.Get("status_code").Int()), event.Get("error_message").Str)
	}
}

// qwenRecords is the path of a session's records without their endings, or "". The runtime record is there from the start.
func qwenRecords(c locks.Conversation, files *locks.Reader) string {
	const chat, runtimeRecord = ".jsonl", ".runtime.json"
	dir := filepath.Join(c.Root, "projects")
	path := files.Locate(dir+"/*/chats/"+c.SessionID, func(bool) string {
		projects, _ := files.List(dir)
		for _, project := range projects {
			for _, ending := range []string{chat, runtimeRecord} {
				path := filepath.Join(dir, project, "chats", c.SessionID+ending)
				if _, err := locks.Stat(path); err == nil {
					return path
				}
			}
		}
		return ""
	})
	return strings.TrimSuffix(strings.TrimSuffix(path, chat), runtimeRecord)
}

func qwenDescribe(c locks.Conversation, look agents.Look) (s locks.Summary) {
	if c.SessionID == "" {
		return s
	}
	if stem := qwenRecords(c, look.Files); stem != "" {
		s, _ = qwenChat.Describe(stem+".jsonl", look.Files)
		if s.Activity.State == "" {
			s.Activity.State = locks.Idle
		}
	}
	if a := s.Activity; look.Owner != nil && !c.Headless && (a.OpenTurn || a.Trouble.Kind != 0 || a.LastPrompt == "") {
		readQwenTitle(&s, look)
	}
	return s
}

// qwenSign starts the terminal's title unless Qwen is idle. The rest is "Qwen - FOLDER", or the session's own title.
var qwenSign = regexp.MustCompile(`^(?:(✳)|[◐◓◑◒])`)

// readQwenTitle tells what the chat cannot: a call that waits from one that runs, and a retry from a failure.
func readQwenTitle(s *locks.Summary, look agents.Look) {
	a, title := &s.Activity, look.Title()
	switch sign := qwenSign.FindStringSubmatch(title); {
	case sign != nil && sign[1] != "":
		agents.AwaitApproval(a)
	case sign != nil:
		if a.State, a.OpenTurn = locks.Working, true; a.Trouble.Kind != 0 {
			a.Trouble = agents.RetryOf(a.Trouble)
		}
	case strings.HasPrefix(title, "Qwen - "), title != "" && title == a.Name:
		a.State, a.OpenTurn, a.Doing = locks.Idle, false, ""
	case a.OpenTurn:
		agents.JudgeShellCall(s, look)
	}
}

func qwenCalls(root string, since time.Time) (calls []agents.Call) {
	for path, below := range agents.RecordsSince(filepath.Join(root, "projects"), since) {
		if len(below) == 3 && below[1] == "chats" {
			calls = append(calls, qwenChat.Calls(path, agents.AsSessionID(strings.TrimSuffix(below[2], ".jsonl")), since)...)
		}
	}
	return calls
}
