package codex

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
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

func rolloutStart(path string) locks.Conversation {
	for line := range locks.Forwards(path, locks.MaxClaim) {
		return locks.Conversation{Cwd: agents.AsFolder(gjson.GetBytes(line, "payload.cwd").Str)}
	}
	return locks.Conversation{}
}

// rollout is the end of a thread's record.
type rollout struct {
	locks.Summary
	// turn is the open turn's id.
	turn     string
	answered []string
}

func readRollout(path string) rollout {
	r := rollout{Summary: locks.Summary{Conversation: rolloutStart(path)}}
	a := &r.Activity
	for line := range locks.Backwards(path) {
		r.read(gjson.ParseBytes(line))
		if a.State != "" && a.Model != "" && a.Window > 0 {
			break
		}
	}
	if a.State == "" && (a.Doing != "" || len(r.answered) > 0) {
		// The turn began before the part that was read.
		a.State, a.OpenTurn = locks.Working, true
	}
	return r
}

func (r *rollout) read(line gjson.Result) {
	a, payload := &r.Activity, line.Get("payload")
	kind := cmp.Or(payload.Get("type").Str, line.Get("type").Str)
	a.Window = cmp.Or(a.Window, int(payload.Get("model_context_window").Int()), int(payload.Get("info.model_context_window").Int()))
	switch {
	case kind == "turn_context":
		a.Model = cmp.Or(a.Model, locks.Excerpt(payload.Get("model").Str))
	case kind == "token_count", kind == "token_usage_record":
		a.Tokens = cmp.Or(a.Tokens, int(payload.Get("info.last_token_usage.total_tokens").Int()), int(payload.Get("usage.total_tokens").Int()))
	case a.State != "":
	case kind == "task_started":
		a.State, a.OpenTurn, a.Since, r.turn = locks.Working, true, locks.Time(line.Get("timestamp")), payload.Get("turn_id").Str
	case kind == "task_complete", kind == "turn_aborted":
		a.State, a.Doing, a.Since = locks.Idle, "", locks.Time(line.Get("timestamp"))
	case strings.HasSuffix(kind, "_call_output"):
		r.answered = append(r.answered, payload.Get("call_id").Str)
	case isCall(kind) && a.Doing == "" && !slices.Contains(r.answered, payload.Get("call_id").Str):
		a.Doing = describeCall(payload)
	}
}

func isCall(kind string) bool { return kind == "function_call" || kind == "custom_tool_call" }

func describeCall(payload gjson.Result) string {
	return agents.DescribeCall(payload.Get("name").Str, gjson.Parse(payload.Get("arguments").Str))
}

// listCalls covers sub-agents too, since each is a thread with a rollout of its own.
func listCalls(root string, since time.Time) (calls []agents.Call) {
	for path := range agents.RecordsSince(filepath.Join(root, "sessions"), since) {
		calls = append(calls, agents.ReadCalls(path, agents.Call{SessionID: rolloutID(path)}, since, func(l *agents.CallLog, line gjson.Result, at time.Time) {
			if payload := line.Get("payload"); isCall(payload.Get("type").Str) {
				l.Started(payload.Get("call_id").Str, describeCall(payload), at)
			} else if strings.HasSuffix(payload.Get("type").Str, "_call_output") {
				l.Ended(payload.Get("call_id").Str, at)
			}
		})...)
	}
	return calls
}
