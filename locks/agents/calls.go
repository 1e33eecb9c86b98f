package agents

import (
	"cmp"
	"io/fs"
	"iter"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/model"
)

// maxCallSearch bounds how far back in one record calls are looked for.
const maxCallSearch = 256 << 20

// callLog gathers the calls of one record, read from its end, so that a result comes before its call.
type callLog struct {
	template model.Call
	calls    []model.Call
	index    map[string]int
	ends     map[string]time.Time
}

func (l *callLog) ended(id string, at time.Time) { l.ends[id] = at }

// started notes a call. Of two lines for one call, the earlier stands.
func (l *callLog) started(id, text string, at time.Time) {
	call := l.template
	call.Text, call.Start, call.End = text, model.At(at), model.At(l.ends[id])
	if i, twice := l.index[id]; twice {
		l.calls[i] = call
	} else {
		l.index[id], l.calls = len(l.calls), append(l.calls, call)
	}
}

// readCalls passes each line of a record from a time on to read.
func readCalls(path string, template model.Call, since time.Time, read func(l *callLog, line gjson.Result, at time.Time)) []model.Call {
	l := &callLog{template: template, index: map[string]int{}, ends: map[string]time.Time{}}
	for text := range locks.BackwardsUpTo(path, maxCallSearch) {
		line := gjson.ParseBytes(text)
		at := locks.Time(line.Get("timestamp"))
		if at.IsZero() {
			continue
		}
		if at.Before(since) {
			break
		}
		read(l, line, at)
	}
	return l.calls
}

// recordsSince yields the .jsonl files under a folder that were written from a time on, with their paths below it.
func recordsSince(dir string, since time.Time) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, _ error) error {
			if entry == nil || !strings.HasSuffix(path, ".jsonl") {
				return nil
			}
			if info, err := entry.Info(); err == nil && info.ModTime().After(since) && !yield(path, strings.Split(strings.TrimPrefix(path, dir+"/"), "/")) {
				return filepath.SkipAll
			}
			return nil
		})
	}
}

// Calls reads projects/PROJECT/ID.jsonl, and the sub-agents' records under projects/PROJECT/ID/.
func (claude) Calls(root string, since time.Time) (calls []model.Call) {
	for path, parts := range recordsSince(filepath.Join(root, "projects"), since) {
		if len(parts) < 2 {
			continue
		}
		template := model.Call{SessionID: sessionID(strings.TrimSuffix(parts[1], ".jsonl")), SubAgent: len(parts) > 2}
		calls = append(calls, readCalls(path, template, since, func(l *callLog, line gjson.Result, at time.Time) {
			l.template.SubAgent = template.SubAgent || line.Get("isSidechain").Bool()
			switch line.Get("type").Str {
			case "call-started":
				l.started(line.Get("toolUseId").Str, describeCall(line.Get("name").Str, line.Get("input")), at)
			case "assistant", "user":
				for _, block := range line.Get("message.content").Array() {
					if id := block.Get("tool_use_id").Str; id != "" {
						l.ended(id, at)
					} else if block.Get("type").Str == "tool_use" {
						l.started(block.Get("id").Str, describeCall(block.Get("name").Str, block.Get("input")), at)
					}
				}
			}
		})...)
	}
	return calls
}

// Calls covers sub-agents too, since each is a thread with a rollout of its own.
func (codex) Calls(root string, since time.Time) (calls []model.Call) {
	for path := range recordsSince(filepath.Join(root, "sessions"), since) {
		calls = append(calls, readCalls(path, model.Call{SessionID: rolloutID(path)}, since, func(l *callLog, line gjson.Result, at time.Time) {
			if payload := line.Get("payload"); isCodexCall(payload.Get("type").Str) {
				l.started(payload.Get("call_id").Str, describeCodexCall(payload), at)
			} else if strings.HasSuffix(payload.Get("type").Str, "_call_output") {
				l.ended(payload.Get("call_id").Str, at)
			}
		})...)
	}
	return calls
}

func (copilot) Calls(root string, since time.Time) (calls []model.Call) {
	for path, parts := range recordsSince(filepath.Join(root, "session-state"), since) {
		calls = append(calls, readCalls(path, model.Call{SessionID: sessionID(parts[0])}, since, func(l *callLog, line gjson.Result, at time.Time) {
			switch data := line.Get("data"); line.Get("type").Str {
			case "tool.execution_start":
				l.template.SubAgent = data.Get("parentToolCallId").Str != ""
				l.started(data.Get("toolCallId").Str, describeCall(data.Get("toolName").Str, data.Get("arguments")), at)
			case "tool.execution_complete":
				l.ended(data.Get("toolCallId").Str, at)
			}
		})...)
	}
	return calls
}

// Calls takes a call's end from the line that repeats it with its outcome.
func (gemini) Calls(root string, since time.Time) (calls []model.Call) {
	for path, parts := range recordsSince(filepath.Join(root, "tmp"), since) {
		template := model.Call{SessionID: geminiHead(path).Conversation.SessionID, SubAgent: len(parts) > 3}
		if template.SubAgent {
			template.SessionID = sessionID(parts[2])
		}
		calls = append(calls, readCalls(path, template, since, func(l *callLog, line gjson.Result, at time.Time) {
			for _, call := range line.Get("toolCalls").Array() {
				if geminiCallOver(call) {
					l.ended(call.Get("id").Str, locks.Time(call.Get("timestamp")))
				}
				l.started(call.Get("id").Str, describeCall(call.Get("name").Str, call.Get("args")), at)
			}
		})...)
	}
	return calls
}

func (opencode) Calls(root string, since time.Time) (calls []model.Call) {
	db, err := openDatabase(root)
	if err != nil {
		return nil
	}
	defer func() { _ = db.Close() }()
	const query = `SELECT json_set(json_remove(part.data, '$.state.output', '$.state.metadata'), '$.session', session.id, '$.parent', session.parent_id)
		FROM part JOIN session ON session.id = part.session_id
		WHERE part.time_updated >= CAST(? AS INTEGER) AND part.data ->> 'type' = 'tool'`
	for _, part := range column(db, query, strconv.FormatInt(since.UnixMilli(), 10)) {
		calls = append(calls, model.Call{
			SessionID: sessionID(cmp.Or(part.Get("parent").Str, part.Get("session").Str)), SubAgent: part.Get("parent").Str != "",
			Text:  describeCall(part.Get("tool").Str, part.Get("state.input")),
			Start: model.At(locks.Time(part.Get("state.time.start"))), End: model.At(locks.Time(part.Get("state.time.end"))),
		})
	}
	return calls
}
