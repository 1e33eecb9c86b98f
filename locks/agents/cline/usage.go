package cline

import (
	"errors"
	"path/filepath"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

var usage = agents.Usage{
	Records: func(root string) []string { return agents.FilesUnder(filepath.Join(root, "sessions"), messagesSuffix) },
	Read:    agents.UsageSource(readUsage),
}

// readUsage reads a file of messages, which Cline rewrites whole. The session is the one in whose folder it lies.
func readUsage(path string, _ *struct{}, found *agents.UsageFound) error {
	doc := readMessages(path)
	if !doc.IsObject() {
		return errors.New("it is damaged, unreadable or larger than 64 MiB")
	}
	dir := filepath.Dir(path)
	id := agents.AsSessionID(filepath.Base(dir))
	folder := agents.AsFolder(readManifest(filepath.Dir(filepath.Dir(dir)), id).Get("cwd").Str)
	for _, message := range doc.Get("messages").Array() {
		found.AddCall(agents.ModelCall{
			Key: message.Get("id").Str, Session: id, Folder: folder, Model: locks.Excerpt(message.Get("modelInfo.id").Str),
			Time: locks.Time(message.Get("ts")), Tokens: tokensOf(message), CostUSD: agents.Dollars(message.Get("metrics.cost")),
		})
	}
	return nil
}

func tokensOf(message gjson.Result) agents.Tokens {
	metrics := message.Get("metrics")
	count := func(name string) int64 { return agents.TokenCount(metrics.Get(name)) }
	return agents.TokensOfPrompt(count("inputTokens"), count("outputTokens"), count("cacheReadTokens"), count("cacheWriteTokens"))
}
