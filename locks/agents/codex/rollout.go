package codex

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// listRollouts yields each thread's id and rollout, newest day first: sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl.
func listRollouts(root string, files *locks.Reader) iter.Seq2[string, string] {
	var walk func(dir string, depth int, yield func(string, string) bool) bool
	walk = func(dir string, depth int, yield func(string, string) bool) bool {
		names, _ := files.List(dir)
		for _, name := range slices.Backward(names) {
			id, isRollout := rolloutID(name), strings.HasSuffix(name, ".jsonl")
			if isRollout && id != "" && !yield(id, filepath.Join(dir, name)) {
				return false
			}
			if !isRollout && depth > 0 && !walk(filepath.Join(dir, name), depth-1, yield) {
				return false
			}
		}
		return true
	}
	return func(yield func(string, string) bool) { walk(filepath.Join(root, "sessions"), 3, yield) }
}

func rolloutID(name string) string {
	stem := strings.TrimSuffix(name, ".jsonl")
	return agents.AsUUID(stem[max(0, len(stem)-36):])
}

// rolloutIndex remembers where each thread's rollout is, since finding one can mean listing years of folders.
type rolloutIndex struct {
	mu    sync.Mutex
	paths map[string]string
}

func (x *rolloutIndex) find(root, id string, files *locks.Reader) string {
	const mostRemembered, newest = 1000, 200
	x.mu.Lock()
	defer x.mu.Unlock()
	path, searched := x.paths[root+id]
	if path != "" {
		return path
	}
	seen := 0
	for other, candidate := range listRollouts(root, files) {
		if other == id {
			path = candidate
			break
		}
		// A rollout that was missing before can only have been made lately.
		seen++
		if searched && seen > newest {
			break
		}
	}
	if len(x.paths) >= mostRemembered || x.paths == nil {
		x.paths = map[string]string{}
	}
	x.paths[root+id] = path
	return path
}

// start is what the first line of a rollout says.
type start struct {
	cwd, forkedFrom        string
	subAgent, fromTerminal bool
}

func readStart(path string) start {
	for line := range locks.Forwards(path, locks.MaxClaim) {
		meta := gjson.GetBytes(line, "payload")
		return start{
			cwd: agents.AsFolder(meta.Get("cwd").Str), forkedFrom: meta.Get("forked_from_id").Str,
			subAgent: meta.Get("source.subagent").Exists(), fromTerminal: meta.Get("originator").Str == "codex-tui",
		}
	}
	return start{}
}

// timeOfID is when a thread or a turn was made, which a version 7 UUID starts with. It is zero for any other id.
func timeOfID(id string) time.Time {
	if agents.AsUUID(id) == "" || id[14] != '7' {
		return time.Time{}
	}
	millis, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64) // a UUID has only hexadecimal digits there
	return time.UnixMilli(millis)
}

// shownCalls is how many of the latest calls a row has.
const shownCalls = 5

// rollout is the end of a thread's record.
type rollout struct {
	locks.Summary
	// turn is the open turn's id.
	turn     string
	answered []string
	// open are the last two calls that have no result, and scripted says that a call made by a script has ended since.
	open     []openCall
	scripted bool
	// cwd is the folder of the last turn.
	cwd string
	// forked is when the thread was forked from another, or zero.
	forked time.Time
	// turns counts the turns that have been read to their start.
	turns int
	// limits are the newest figures of the plan's quota.
	limits gjson.Result
}

func readRollout(path string) rollout {
	start := readStart(path)
	r := rollout{Summary: locks.Summary{Conversation: locks.Conversation{Cwd: start.cwd}}}
	if start.forkedFrom != "" {
		r.forked = timeOfID(rolloutID(path))
	}
	a := &r.Activity
	for line := range locks.Backwards(path) {
		r.read(gjson.ParseBytes(line))
		// Words and calls are looked for in a few turns only, so that a long record with none is not read whole.
		hasWords := a.LastPrompt != "" && a.LastReply != "" && r.turns > 0 || r.turns > 1
		hasCalls := len(a.LastCalls) == shownCalls || r.turns >= shownCalls
		if a.State != "" && a.Model != "" && a.Window > 0 && hasWords && hasCalls {
			break
		}
	}
	slices.Reverse(a.LastCalls)
	a.Request, r.ShellCall = r.recordedRequest(start.cwd)
	if reset := resetOf(r.limits); a.Trouble.Kind == locks.Limited && reset.After(a.Trouble.Since) {
		a.Trouble.ResetsAt = reset
	}
	switch {
	case a.State != "":
	case a.Doing != "" || len(r.answered) > 0:
		// The turn began before the part that was read.
		a.State, a.OpenTurn = locks.Working, true
	case start.forkedFrom != "":
		a.State = locks.Idle
	}
	return r
}

func (r *rollout) read(line gjson.Result) {
	a, payload := &r.Activity, line.Get("payload")
	kind := cmp.Or(payload.Get("type").Str, line.Get("type").Str)
	a.Window = cmp.Or(a.Window, int(payload.Get("model_context_window").Int()), int(payload.Get("info.model_context_window").Int()))
	r.readWords(kind, payload)
	if kind == "task_started" {
		r.turns++
	}
	if isCall(kind) && len(a.LastCalls) < shownCalls {
		a.LastCalls = append(a.LastCalls, describeCall(payload))
	}
	switch {
	case kind == "turn_context":
		a.Model = cmp.Or(a.Model, locks.Excerpt(payload.Get("model").Str))
		r.cwd = cmp.Or(r.cwd, agents.AsFolder(payload.Get("cwd").Str))
	case kind == "token_count", kind == "token_usage_record":
		a.Tokens = cmp.Or(a.Tokens, int(payload.Get("info.last_token_usage.total_tokens").Int()), int(payload.Get("usage.total_tokens").Int()))
		if !r.limits.IsObject() {
			r.limits = payload.Get("rate_limits")
		}
	case a.State != "":
	case kind == "task_started":
		a.State, a.OpenTurn, a.Since, r.turn = locks.Working, true, locks.Time(line.Get("timestamp")), payload.Get("turn_id").Str
	case kind == "task_complete", kind == "turn_aborted":
		a.State, a.Doing, a.Since, r.open = locks.Idle, "", locks.Time(line.Get("timestamp")), nil
		if kind == "task_complete" && !r.isCopied(line) {
			r.readResult(payload.Get("error"))
		}
	case strings.HasSuffix(kind, "_call_output"):
		r.answered = append(r.answered, payload.Get("call_id").Str)
	case kind == "item_completed":
		r.scripted = r.scripted || strings.HasPrefix(payload.Get("item.id").Str, scriptedItem)
	case isCall(kind) && len(r.open) < 2 && !slices.Contains(r.answered, payload.Get("call_id").Str):
		a.Doing, r.open = cmp.Or(a.Doing, describeCall(payload)), append(r.open, openCall{line: line, repeats: r.scripted})
	}
}

func (r *rollout) readResult(failure gjson.Result) {
	if a := &r.Activity; failure.IsObject() {
		a.Trouble = troubleOf(failure, a.Since)
	} else {
		a.Finished = a.Since
	}
}

// isCopied reports the end of a turn that a fork took over from its parent. The copy's own timestamp may be that of the fork.
func (r *rollout) isCopied(end gjson.Result) bool {
	return cmp.Or(timeOfID(end.Get("payload.turn_id").Str), locks.Time(end.Get("timestamp"))).Before(r.forked)
}

// readWords takes prompts and replies from events. The messages sent to the model also hold text that Codex adds.
func (r *rollout) readWords(kind string, payload gjson.Result) {
	a, text := &r.Activity, "message"
	if kind == "item_completed" {
		kind, text = payload.Get("item.type").Str, "item.content.#(text).text"
	}
	switch {
	case a.LastPrompt == "" && (kind == "UserMessage" || kind == "user_message"):
		a.LastPrompt = locks.Excerpt(payload.Get(text).Str)
	case a.LastReply == "" && (kind == "AgentMessage" || kind == "agent_message"):
		a.LastReply = locks.Excerpt(payload.Get(text).Str)
	case a.LastReply == "" && kind == "task_complete":
		a.LastReply = locks.Excerpt(payload.Get("last_agent_message").Str)
	}
}
