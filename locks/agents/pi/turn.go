package pi

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/transcript"
)

var store = transcript.Store{
	Format: transcript.Format{Parse: parseEntry, TitleMark: `session_info"`},
	Folder: projectFolder, Path: pathOf, Header: ReadHeader,
}

var separators = strings.NewReplacer("/", "-", `\`, "-", ":", "-")

func projectFolder(root, cwd string) string {
	return filepath.Join(root, "sessions", "--"+separators.Replace(strings.TrimPrefix(cwd, "/"))+"--")
}

func pathOf(root, sessionID string, files *locks.Reader) string {
	for _, record := range Transcripts(root, sessionID, files) {
		if record.Conversation.SessionID == sessionID {
			return record.Path
		}
	}
	return ""
}

func parseEntry(line gjson.Result) transcript.Entry {
	if line.Get("type").Str == "session_info" {
		return transcript.Entry{Kind: transcript.Title, Text: line.Get("name").Str}
	}
	message := line.Get("message")
	content := message.Get("content")
	e := transcript.Entry{Time: locks.Time(line.Get("timestamp")), Text: cmp.Or(content.Str, content.Get(`#(type=="text").text`).Str)}
	switch message.Get("role").Str {
	case "user":
		e.Kind = transcript.Prompt
	case "toolResult":
		e.Kind, e.Answered = transcript.Results, []string{message.Get("toolCallId").Str}
	case "assistant":
		readReply(message, &e)
	}
	return e
}

func readReply(message gjson.Result, e *transcript.Entry) {
	count := func(name string) int64 { return agents.TokenCount(message.Get("usage." + name)) }
	e.Model, e.Tokens = message.Get("model").Str, int(count("input")+count("cacheRead")+count("cacheWrite"))
	switch message.Get("stopReason").Str {
	case "aborted":
		e.Kind = transcript.Interrupted
	case "error":
		// The text starts with the HTTP status, if there was one.
		text := message.Get("errorMessage").Str
		status, _ := strconv.Atoi(text[:min(len(text), len("401"))])
		e.Kind, e.Trouble = transcript.Failed, agents.ExplainModelError(status, text)
	default:
		e.Kind = transcript.Reply
		for _, call := range message.Get(`content.#(type=="toolCall")#`).Array() {
			e.Calls = append(e.Calls, transcript.Call{ID: call.Get("id").Str, Text: agents.DescribeCall(call.Get("name").Str, call.Get("arguments"))})
		}
	}
}
