package pi

import (
	"cmp"
	"path/filepath"
	"regexp"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// Usage counts the calls in the transcripts of pi and of its forks. A transcript keeps the branches that a person has left.
var Usage = agents.Usage{
	Records: func(root string) []string { return agents.FilesUnder(filepath.Join(root, "sessions"), ".jsonl") },
	Read:    agents.UsageLines([]string{`usage"`, `cwd"`}, readUsageLine),
}

// usageState is what the earlier lines of a transcript say about its next call.
type usageState struct {
	Session, Folder, Model string
	// Forked is when the session was made from another, in epoch milliseconds. Earlier entries are copies.
	Forked int64
}

// sessionFolder finds the session of a subagent, whose transcript lies in a folder that is named like that session's.
var sessionFolder = regexp.MustCompile(`/\d{4}-\d\d-\d\dT[\d-]+Z_([^/]+)/`)

func readUsageLine(path string, line gjson.Result, state *usageState, found *agents.UsageFound) {
	entry := line
	switch line.Get("type").Str {
	case "session":
		state.Session, state.Folder = agents.AsSessionID(line.Get("id").Str), agents.AsFolder(line.Get("cwd").Str)
		if match := sessionFolder.FindStringSubmatch(path); match != nil {
			state.Session = agents.AsSessionID(match[1])
		}
		if line.Get("parentSession").Str != "" {
			state.Forked = locks.Time(line.Get("timestamp")).UnixMilli()
		}
		return
	case "message":
		// A tool's result can repeat the usage of a subagent, which has a transcript of its own.
		if entry = line.Get("message"); entry.Get("role").Str != "assistant" {
			return
		}
		state.Model = locks.Excerpt(entry.Get("model").Str)
	case "usage", "compaction", "branch_summary":
	default:
		return
	}
	stamp, counts := line.Get("timestamp"), entry.Get("usage")
	at := locks.Time(stamp)
	if !at.IsZero() && at.Before(time.UnixMilli(state.Forked)) {
		return
	}
	count := func(name string) int64 { return agents.TokenCount(counts.Get(name)) }
	found.AddCall(agents.ModelCall{
		// An id has only eight digits, and is unique only in its transcript.
		Key: line.Get("id").Str + stamp.Str, Session: state.Session, Folder: state.Folder, Time: at,
		Model: cmp.Or(locks.Excerpt(entry.Get("model").Str), state.Model), CostUSD: agents.Dollars(counts.Get("cost.total")),
		Tokens: agents.Tokens{
			Input: count("input"), Output: count("output"), CacheRead: count("cacheRead"), CacheWrite: count("cacheWrite"),
			CacheWriteHour: min(count("cacheWrite1h"), count("cacheWrite")),
		},
	})
}
