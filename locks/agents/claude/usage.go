package claude

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks/agents"
)

// tokensNeedle is in "input_tokens", "inputTokens" and "preTokens": in a call, a total and a compaction.
const tokensNeedle = `kens"`

var usage = agents.Usage{
	Records: listTranscripts, Read: agents.UsageLines([]string{tokensNeedle}, parseUsage), Account: readPlan,
}

// listTranscripts lists the sessions' transcripts, and their subagents' in the folders beside them.
func listTranscripts(root string) (paths []string) {
	// The slash makes the walk follow a link in the folder's place.
	_ = filepath.WalkDir(filepath.Join(root, "projects")+"/", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // the rest is still listed
		case entry.IsDir() && slices.Contains([]string{"tool-results", "memory"}, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(path, ".jsonl"):
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// usageState is what the earlier lines of a transcript have said.
type usageState struct {
	// Folder is where the session's first call was made. Later lines follow the shell's folder.
	Folder string `json:"folder,omitempty"`
	// LastCall is in Unix milliseconds.
	LastCall int64 `json:"last_call,omitempty"`
	// Forked says that the transcript starts at a compaction, as a fork can. Its own total then includes its parent's calls,
	// though it has no copy of any.
	Forked bool `json:"forked,omitempty"`
}

// usageLine has the members of a line that counting needs. They are taken in one pass, as lines are long.
type usageLine struct {
	kind, session, origin, folder, timestamp, uuid string
	message                                        gjson.Result
	copied                                         bool
}

func parseUsage(path string, line gjson.Result, state *usageState, found *agents.UsageFound) {
	var l usageLine
	line.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			l.kind = value.Str
			return l.kind == "assistant" || l.kind == "cost-state" || l.kind == "system"
		case "sessionId":
			l.session = value.Str
		case "session_id":
			l.origin = value.Str
		case "forkedFrom":
			l.copied = value.IsObject()
		case "cwd":
			l.folder = value.Str
		case "timestamp":
			l.timestamp = value.Str
		case "uuid":
			l.uuid = value.Str
		case "message":
			l.message = value
		}
		return true
	})
	switch {
	case l.kind == "system" && state.LastCall == 0 && line.Get("subtype").Str == "compact_boundary":
		state.Forked = true
	case l.kind == "assistant":
		addCall(path, &l, state, found)
	case l.kind == "cost-state" && !state.Forked && state.LastCall > 0:
		addTotals(cmp.Or(l.session, sessionOfPath(path)), line, state, found)
	}
}

func addCall(path string, l *usageLine, state *usageState, found *agents.UsageFound) {
	// A fork's copy of a call keeps the parent's session_id. So does a new call after /clear, which must not be skipped.
	call := agents.ModelCall{Key: l.uuid, Session: l.session, MayBeCopy: l.copied || l.origin != "" && l.origin != l.session}
	l.message.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "id":
			call.Key = cmp.Or(value.Str, call.Key)
		case "model":
			call.Model = value.Str
		case "usage":
			readTokens(value, &call)
		}
		return true
	})
	if call.Model == "<synthetic>" || call.Tokens == (agents.Tokens{}) {
		return
	}
	if call.Session == "" {
		call.Session = sessionOfPath(path)
	}
	if call.Key == "" {
		call.Key = call.Session + l.timestamp
	}
	if state.Folder == "" {
		state.Folder = agents.AsFolder(l.folder)
	}
	call.Folder = state.Folder
	call.Time, _ = time.Parse(time.RFC3339, l.timestamp) // the index reports a call with no time
	state.LastCall = max(state.LastCall, call.Time.UnixMilli())
	found.Calls = append(found.Calls, call)
}

func readTokens(usage gjson.Result, call *agents.ModelCall) {
	usage.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "input_tokens":
			call.Input = value.Int()
		case "output_tokens":
			call.Output = value.Int()
		case "cache_read_input_tokens":
			call.CacheRead = value.Int()
		case "cache_creation_input_tokens":
			call.CacheWrite = value.Int()
		case "cache_creation":
			call.CacheWriteHour = value.Get("ephemeral_1h_input_tokens").Int()
		case "server_tool_use":
			call.WebSearches = value.Get("web_search_requests").Int()
		case "speed":
			call.Fast = value.Str == "fast"
		}
		return true
	})
}

// sessionOfPath is the session of a transcript, or of the subagent whose transcript it is.
func sessionOfPath(path string) string {
	session, _, _ := strings.Cut(path, "/subagents/")
	return strings.TrimSuffix(filepath.Base(session), ".jsonl")
}

// addTotals reads the line that Claude writes as it exits. Only that has its side calls, such as the one for a title.
func addTotals(session string, line gjson.Result, state *usageState, found *agents.UsageFound) {
	// The line has no time of its own. A subagent in the background can outlast the session's last call.
	at := time.UnixMilli(max(state.LastCall, line.Get("startTime").Int()+line.Get("totalDuration").Int()))
	costIsKnown := !line.Get("hasUnknownModelCost").Bool()
	places := map[string]int{}
	line.Get("modelUsage").ForEach(func(name, used gjson.Result) bool {
		// Here a model has the suffix of its context window, such as "[1m]". In a call it has not.
		model, _, _ := strings.Cut(name.Str, "[")
		if _, known := places[model]; !known {
			places[model] = len(found.Totals)
			found.Totals = append(found.Totals, agents.SessionTotal{Session: session, Folder: state.Folder, Model: model, Time: at})
		}
		total := &found.Totals[places[model]]
		total.Tokens = total.Plus(agents.Tokens{
			Input: used.Get("inputTokens").Int(), Output: used.Get("outputTokens").Int(), CacheRead: used.Get("cacheReadInputTokens").Int(),
			CacheWrite: used.Get("cacheCreationInputTokens").Int(), CacheWriteHour: used.Get("cacheCreationEphemeral1hInputTokens").Int(),
		})
		if costIsKnown {
			total.CostUSD += used.Get("costUSD").Float()
		}
		return true
	})
}
