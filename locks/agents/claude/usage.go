package claude

import (
	"bytes"
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"agentwall/locks/agents"
)

// tokensNeedle is in "input_tokens", "inputTokens" and "preTokens": in a call, a total and a compaction.
const tokensNeedle = `kens"`

var usage = agents.Usage{Records: listTranscripts, Read: agents.UsageRawLines(parseUsage), Account: readPlan}

// parsers check and index a line in one pass, with no allocation. A third of a transcript's bytes are in the lines of calls.
var parsers fastjson.ParserPool

// listTranscripts lists the sessions' transcripts, and their subagents' in the folders beside them.
func listTranscripts(root string) (paths []string) {
	// The slash makes the walk follow a link in the folder's place.
	_ = filepath.WalkDir(filepath.Join(root, "projects")+"/", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains([]string{"tool-results", "memory"}, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(path, ".jsonl"):
			paths = append(paths, path)
		}
		return nil //nolint:nilerr // a folder that cannot be read does not end the walk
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

// isFromUser tells from its start alone that a line has a prompt or a tool's result, as most of a transcript's bytes do.
func isFromUser(line []byte) bool {
	topLevel, _, _ := bytes.Cut(line[1:min(len(line), 256)], []byte("{"))
	return bytes.Contains(topLevel, []byte(`"type":"user"`))
}

func parseUsage(path string, text []byte, state *usageState, found *agents.UsageFound) bool {
	if isFromUser(text) || !bytes.Contains(text, []byte(tokensNeedle)) {
		return true
	}
	parser := parsers.Get()
	defer parsers.Put(parser)
	line, err := parser.ParseBytes(text)
	if err != nil {
		return false
	}
	switch kind := string(line.GetStringBytes("type")); {
	case kind == "assistant":
		addCall(path, line, state, found)
	case kind == "system" && state.LastCall == 0 && string(line.GetStringBytes("subtype")) == "compact_boundary":
		state.Forked = true
	case kind == "cost-state" && !state.Forked && state.LastCall > 0:
		addTotals(cmp.Or(string(line.GetStringBytes("sessionId")), sessionOfPath(path)), line, state, found)
	}
	return true
}

func addCall(path string, line *fastjson.Value, state *usageState, found *agents.UsageFound) {
	message := line.Get("message")
	used := message.Get("usage")
	call := agents.ModelCall{
		Key: string(message.GetStringBytes("id")), Session: string(line.GetStringBytes("sessionId")),
		Model: string(message.GetStringBytes("model")), Fast: string(used.GetStringBytes("speed")) == "fast",
		WebSearches: count(used, "server_tool_use", "web_search_requests"), BySubagent: line.GetBool("isSidechain"),
		Tokens: agents.Tokens{
			Input: count(used, "input_tokens"), Output: count(used, "output_tokens"), CacheRead: count(used, "cache_read_input_tokens"),
			CacheWrite:     count(used, "cache_creation_input_tokens"),
			CacheWriteHour: count(used, "cache_creation", "ephemeral_1h_input_tokens"),
		},
	}
	if call.Model == "<synthetic>" || call.Tokens == (agents.Tokens{}) {
		return
	}
	if call.Session == "" {
		call.Session = sessionOfPath(path)
	}
	timestamp := line.GetStringBytes("timestamp")
	if call.Key == "" {
		call.Key = cmp.Or(string(line.GetStringBytes("uuid")), call.Session+string(timestamp))
	}
	// A fork's copy of a call keeps the parent's session_id. So does a new call after /clear, which must not be skipped.
	origin := line.GetStringBytes("session_id")
	call.MayBeCopy = len(origin) > 0 && string(origin) != call.Session || line.GetObject("forkedFrom") != nil
	if state.Folder == "" {
		state.Folder = agents.AsFolder(string(line.GetStringBytes("cwd")))
	}
	call.Folder = state.Folder
	_ = call.Time.UnmarshalText(timestamp) // the index reports a call with no time
	state.LastCall = max(state.LastCall, call.Time.UnixMilli())
	found.Calls = append(found.Calls, call)
}

// count is 0 for a missing number, and -1 for one that is no count, which the index then reports.
func count(object *fastjson.Value, keys ...string) int64 {
	n := object.GetFloat64(keys...)
	if n >= 0 && n < 1<<53 {
		return int64(n)
	}
	return -1
}

// sessionOfPath is the session of a transcript, or of the subagent whose transcript it is.
func sessionOfPath(path string) string {
	session, _, _ := strings.Cut(path, "/subagents/")
	return strings.TrimSuffix(filepath.Base(session), ".jsonl")
}

// addTotals reads the line that Claude writes as it exits. Only that has its side calls, such as the one for a title.
func addTotals(session string, line *fastjson.Value, state *usageState, found *agents.UsageFound) {
	// The line has no time of its own. After a resume, its duration leaves out the time between the runs.
	at := time.UnixMilli(max(state.LastCall, count(line, "startTime")+count(line, "totalDuration")))
	costIsKnown := !line.GetBool("hasUnknownModelCost")
	places := map[string]int{}
	line.GetObject("modelUsage").Visit(func(name []byte, used *fastjson.Value) {
		// Here a model has the suffix of its context window, such as "[1m]". In a call it has not.
		model, _, _ := strings.Cut(string(name), "[")
		if _, known := places[model]; !known {
			places[model] = len(found.Totals)
			found.Totals = append(found.Totals, agents.SessionTotal{Session: session, Folder: state.Folder, Model: model, Time: at})
		}
		total := &found.Totals[places[model]]
		total.Tokens = total.Plus(agents.Tokens{
			Input: count(used, "inputTokens"), Output: count(used, "outputTokens"), CacheRead: count(used, "cacheReadInputTokens"),
			CacheWrite: count(used, "cacheCreationInputTokens"), CacheWriteHour: count(used, "cacheCreationEphemeral1hInputTokens"),
		})
		if costIsKnown {
			total.CostUSD += used.GetFloat64("costUSD")
		}
	})
}
