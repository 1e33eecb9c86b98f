package builtin

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// qwenUsage counts the telemetry lines of the chats. Unlike the replies, they include subagents and calls on the side.
var qwenUsage = agents.Usage{
	Records: func(root string) (paths []string) {
		for _, dir := range agents.InSubfolders(filepath.Join(root, "projects"), "chats") {
			paths = append(paths, agents.FilesUnder(dir, ".jsonl")...)
		}
		return paths
	},
	Read: agents.UsageLines([]string{`.api_response"`}, readQwenUsageLine),
}

func readQwenUsageLine(_ string, line gjson.Result, _ *struct{}, found *agents.UsageFound) {
	event := line.Get("systemPayload.uiEvent")
	if event.Get(`event\.name`).Str != "qwen-code.api_response" || line.Get("forkedFrom").IsObject() {
		return
	}
	count := func(kind string) int64 { return agents.TokenCount(event.Get(kind + "_token_count")) }
	tokens := agents.TokensOfPrompt(count("input"), count("output"), count("cached_content"), 0)
	found.AddCall(agents.ModelCall{
		Key: line.Get("uuid").Str, Session: agents.AsSessionID(line.Get("sessionId").Str), Folder: agents.AsFolder(line.Get("cwd").Str),
		Model: locks.Excerpt(event.Get("model").Str), Time: locks.Time(line.Get("timestamp")),
		Tokens: tokens.WithReasoning(count("thoughts"), count("total")),
	})
}
