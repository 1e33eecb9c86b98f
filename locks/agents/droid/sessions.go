package droid

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/transcript"
)

// A session is sessions/PROJECT/ID.jsonl, and beside it a file with its model and tokens that is rewritten whole.
const (
	transcriptEnding = ".jsonl"
	settingsEnding   = ".settings.json"
)

var store = transcript.Store{
	Format: transcript.Format{Parse: parseEntry}, Path: pathOf, Header: readHeader,
	Folder: func(root, cwd string) string {
		return filepath.Join(sessionsOf(root), strings.ReplaceAll(cwd, "/", "-"))
	},
}

func sessionsOf(root string) string { return filepath.Join(root, "sessions") }

// transcriptsOf lists the transcripts whose names start with a prefix.
func transcriptsOf(root, prefix string, files *locks.Reader) (paths []string) {
	projects, _ := files.List(sessionsOf(root))
	for _, project := range projects {
		dir := filepath.Join(sessionsOf(root), project)
		names, _ := files.List(dir)
		for _, name := range names {
			if strings.HasPrefix(name, prefix) && strings.HasSuffix(name, transcriptEnding) {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}

func pathOf(root, sessionID string, files *locks.Reader) string {
	return cmp.Or(transcriptsOf(root, sessionID+transcriptEnding, files)...)
}

func find(root, prefix string, files *locks.Reader) (found []locks.Conversation) {
	for _, path := range transcriptsOf(root, prefix, files) {
		if c := readHeader(path).Conversation; c.SessionID != "" {
			c.Root = root
			found = append(found, c)
		}
	}
	return found
}

func firstLine(path string) gjson.Result {
	for line := range locks.Forwards(path, locks.MaxClaim) {
		return gjson.ParseBytes(line)
	}
	return gjson.Result{}
}

func readHeader(path string) (s locks.Summary) {
	header := firstLine(path)
	if header.Get("type").Str == "session_start" && header.Get("callingSessionId").Str == "" {
		s.Conversation = locks.Conversation{SessionID: agents.AsSessionID(header.Get("id").Str), Cwd: agents.AsFolder(header.Get("cwd").Str)}
		s.Activity.Name = locks.Excerpt(header.Get("title").Str)
	}
	return s
}

func parseEntry(line gjson.Result) transcript.Entry {
	message := line.Get("message")
	content := message.Get("content")
	e := transcript.Entry{Time: locks.Time(line.Get("timestamp")), Text: cmp.Or(content.Str, content.Get(`#(type=="text").text`).Str)}
	for _, id := range content.Get(`#(type=="tool_result")#.tool_use_id`).Array() {
		e.Answered = append(e.Answered, id.Str)
	}
	switch role, reason := message.Get("role").Str, line.Get("reason").Str; {
	case line.Get("type").Str == "agent_turn_outcome" && reason == "error":
		e.Kind, e.Trouble = transcript.Failed, agents.ExplainModelError(0, "")
	case line.Get("type").Str == "agent_turn_outcome" && reason != "completed":
		e.Kind = transcript.Interrupted
	case len(e.Answered) > 0:
		e.Kind = transcript.Results
	// Droid's own notes to the model or to the person have a visibility, and are no part of the turn.
	case strings.HasSuffix(message.Get("visibility").Str, "_only"):
	case role == "user":
		e.Kind = transcript.Prompt
	case role == "assistant":
		e.Kind, e.Model = transcript.Reply, message.Get("modelId").Str
		for _, call := range content.Get(`#(type=="tool_use")#`).Array() {
			e.Calls = append(e.Calls, transcript.Call{ID: call.Get("id").Str, Text: agents.DescribeCall(call.Get("name").Str, call.Get("input"))})
		}
	}
	return e
}

func describe(c locks.Conversation, look agents.Look) locks.Summary {
	s, path := store.Describe(c, look)
	if path == "" {
		return s
	}
	path = strings.TrimSuffix(path, transcriptEnding) + settingsEnding
	settings, _ := look.Files.Summarise("settings", path, func() locks.Summary {
		doc := gjson.ParseBytes(locks.Slurp(path))
		last := tokensOf(doc.Get("lastCallTokenUsage"))
		return locks.Summary{Activity: locks.Activity{Model: locks.Excerpt(doc.Get("model").Str), Tokens: int(last.Total() - last.Output)}}
	})
	s.Activity.Model, s.Activity.Tokens = cmp.Or(s.Activity.Model, settings.Activity.Model), settings.Activity.Tokens
	return s
}
