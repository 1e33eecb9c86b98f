package droid

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// usage has no single calls to count: Droid keeps only a running total for each session, without its subagents.
var usage = agents.Usage{
	Records: func(root string) []string { return agents.FilesUnder(sessionsOf(root), settingsEnding) },
	Read:    agents.UsageSource(readUsage),
}

// readUsage counts what the total has gained since the last read as one call, at the file's time and of its present model.
func readUsage(path string, counted *agents.Tokens, found *agents.UsageFound) error {
	file, err := locks.Stat(path)
	if err != nil {
		return err
	}
	content := locks.Slurp(path)
	if !gjson.ValidBytes(content) {
		return errors.New("it is not JSON")
	}
	settings, header := gjson.ParseBytes(content), firstLine(strings.TrimSuffix(path, settingsEnding)+transcriptEnding)
	total, id := tokensOf(settings.Get("tokenUsage")), agents.AsSessionID(header.Get("id").Str)
	if id == "" {
		return nil
	}
	gained := agents.Tokens{
		Input: max(0, total.Input-counted.Input), Output: max(0, total.Output-counted.Output),
		CacheRead: max(0, total.CacheRead-counted.CacheRead), CacheWrite: max(0, total.CacheWrite-counted.CacheWrite),
	}
	found.AddCall(agents.ModelCall{
		Key: fmt.Sprint(id, " ", counted.Total()), Session: cmp.Or(agents.AsSessionID(header.Get("callingSessionId").Str), id),
		Folder: agents.AsFolder(header.Get("cwd").Str), Model: locks.Excerpt(settings.Get("model").Str), Time: file.ModTime, Tokens: gained,
	})
	*counted = counted.Plus(gained)
	return nil
}

func tokensOf(counts gjson.Result) agents.Tokens {
	count := func(name string) int64 { return agents.TokenCount(counts.Get(name + "Tokens")) }
	return agents.Tokens{Input: count("input"), Output: count("output"), CacheRead: count("cacheRead"), CacheWrite: count("cacheCreation")}
}
