package claude

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
)

// findTranscript finds a conversation's transcript. The project folder's
// name is lossy and may be cut short, so with search every project is tried.
func findTranscript(c locks.Conversation, files *locks.Reader, search bool) string {
	if c.SessionID == "" || c.Root == "" {
		return ""
	}
	projects, name := filepath.Join(c.Root, "projects"), c.SessionID+".jsonl"
	path := filepath.Join(projects, dashed(c.Cwd), name)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	if search {
		return files.FindBelow(projects, name)
	}
	return ""
}

// dashed is a folder's name among the projects: a dash for each UTF-16 unit that is no ASCII letter or digit.
func dashed(dir string) string {
	var name strings.Builder
	for _, r := range dir {
		if cmdline.Alphanumeric(r) {
			name.WriteRune(r)
		} else {
			name.WriteString(strings.Repeat("-", max(1, utf16.RuneLen(r))))
		}
	}
	return name.String()
}

func describe(c locks.Conversation, look agents.Look) locks.Summary {
	path := findTranscript(c, look.Files, look.Owner != nil || c.Cwd == "")
	// A title lies further back, and a marker usually gives the name.
	wantTitle := c.Cwd == ""
	key := "tail"
	if wantTitle {
		key = "titled"
	}
	s, _ := look.Files.Summarise(key, path, func() locks.Summary {
		s := readTail(path, wantTitle)
		if wantTitle {
			s.Conversation.Cwd = launchFolder(path)
		}
		return s
	})
	if look.Owner == nil || c.Headless {
		return s
	}
	checkRetry(&s.Activity, look)
	noteRequest(&s.Activity, c, path, look)
	if c.Root != "" && s.Activity.LastWrite.Before(look.Owner.Started) {
		if startup := readStartup(c, look); startup.State != "" {
			a := &s.Activity
			a.State, a.Doing, a.Since, a.OpenTurn = startup.State, startup.Doing, look.Owner.Started, false
			a.NoConversation = startup.NoConversation
		}
	}
	if look.MayNotClaim {
		inferState(&s, c, look)
	}
	return s
}

func find(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	projects, _ := files.List(filepath.Join(root, "projects"))
	for _, project := range projects {
		dir := filepath.Join(root, "projects", project)
		names, _ := files.List(dir)
		for _, name := range names {
			if id, ok := strings.CutSuffix(name, ".jsonl"); ok && strings.HasPrefix(id, prefix) && agents.ValidID(id) {
				found = append(found, locks.Conversation{SessionID: id, Root: root, Cwd: launchFolder(filepath.Join(dir, name))})
			}
		}
	}
	return found
}

// launchFolder is the first folder on record. Later lines follow the agent's shell around.
func launchFolder(transcript string) string {
	for line := range locks.Forwards(transcript, locks.MaxClaim) {
		if cwd := agents.AsFolder(gjson.GetBytes(line, "cwd").Str); cwd != "" {
			return cwd
		}
	}
	return ""
}

// tail gathers a transcript's state, newest line first.
type tail struct {
	locks.Activity
	// turnKnown is set once a line has shown whether the last turn is over, and turnRead at its start.
	turnKnown, turnRead     bool
	answered                []string
	custom, made, lastAsked string
	said                    exchange
	// shellCall is when the open call was recorded, if that is the shell's.
	shellCall time.Time
}

// maxExchange is how much of a transcript is read for the last prompt and reply alone.
const maxExchange = 512 << 10

// maxLastCalls is how many of the last turn's calls are kept.
const maxLastCalls = 5

func readTail(path string, wantTitle bool) locks.Summary {
	var t tail
	size := 0
	for line := range locks.Backwards(path) {
		size += len(line)
		if bytes.HasPrefix(line, []byte(`{"type":"api-request"`)) {
			t.said.readRequest(line)
		}
		// Bookkeeping lines are large, and say so at their start.
		if bytes.HasPrefix(line, []byte(`{"type":"api-request`)) {
			continue
		}
		// Tool results are most of a transcript, and only those of the last call matter.
		if t.turnRead && t.Tokens > 0 && size <= maxExchange && bytes.Contains(line, []byte(`"type":"tool_result"`)) {
			continue
		}
		entry := gjson.ParseBytes(line)
		t.read(entry)
		if t.OpenTurn && t.Since.IsZero() {
			t.Since = locks.Time(entry.Get("timestamp"))
		}
		saidIsRead := t.said.prompt != "" && (t.said.reply != "" || t.OpenTurn) || size > maxExchange
		if t.Tokens > 0 && t.turnRead && saidIsRead && (!wantTitle || t.custom != "") {
			break
		}
	}
	if wantTitle {
		t.Name = locks.Excerpt(cmp.Or(t.custom, t.made, t.lastAsked))
	}
	t.Trouble, t.Finished, t.LastPrompt, t.LastReply = t.said.trouble, t.said.finished, t.said.prompt, t.said.reply
	t.NoConversation = t.said.cleared && !t.said.spoken
	return locks.Summary{Activity: t.Activity, ShellCall: t.shellCall}
}

func (t *tail) read(line gjson.Result) {
	if line.Get("isSidechain").Bool() {
		return
	}
	t.said.read(line)
	switch line.Get("type").Str {
	case "custom-title":
		t.custom = cmp.Or(t.custom, line.Get("customTitle").Str)
	case "ai-title":
		t.made = cmp.Or(t.made, line.Get("aiTitle").Str)
	case "last-prompt":
		t.lastAsked = cmp.Or(t.lastAsked, line.Get("lastPrompt").Str)
	case "system":
		if line.Get("subtype").Str == "turn_duration" {
			t.turn(false)
			t.turnRead = true
		}
	case "call-started":
		t.call(line.Get("toolUseId").Str, line)
	case "assistant":
		wasRead := t.turnRead
		t.reply(line.Get("message"))
		if !wasRead && t.Doing != "" && line.Get(`message.content.#(name=="Bash")`).Exists() {
			t.shellCall = locks.Time(line.Get("timestamp"))
		}
	case "user":
		t.input(line)
	}
}

func (t *tail) turn(open bool) {
	if !t.turnKnown {
		t.OpenTurn, t.turnKnown, t.turnRead = open, true, !open
	}
}

func (t *tail) call(id string, call gjson.Result) {
	if !t.turnRead && !slices.Contains(t.answered, id) {
		t.turn(true)
		t.Doing, t.turnRead = agents.DescribeCall(call.Get("name").Str, call.Get("input")), true
	}
}

func (t *tail) reply(message gjson.Result) {
	calls := message.Get(`content.#(type=="tool_use")#`).Array()
	for _, call := range calls {
		t.call(call.Get("id").Str, call)
	}
	for _, call := range slices.Backward(calls) {
		if len(t.LastCalls) < maxLastCalls {
			t.LastCalls = slices.Insert(t.LastCalls, 0, agents.DescribeCall(call.Get("name").Str, call.Get("input")))
		}
	}
	reason := message.Get("stop_reason").Str
	t.turn(reason == "tool_use" || reason == "" && len(calls) > 0)
	// The calls of one reply are a line each, and an older reply has none open.
	t.turnRead = t.turnRead || len(calls) == 0
	if usage := message.Get("usage"); t.Tokens == 0 {
		cached := usage.Get("cache_creation_input_tokens").Int() + usage.Get("cache_read_input_tokens").Int()
		t.Tokens = int(usage.Get("input_tokens").Int() + cached)
		if t.Tokens > 0 {
			t.Model = locks.Excerpt(message.Get("model").Str)
			t.Window = contextWindow(t.Model, t.Tokens)
		}
	}
}

func (t *tail) input(line gjson.Result) {
	content, text := line.Get("message.content"), textOf(line.Get("message"))
	results := content.Get(`#(type=="tool_result")#.tool_use_id`).Array()
	for _, id := range results {
		t.answered = append(t.answered, id.Str)
	}
	switch {
	case strings.HasPrefix(text, "[Request interrupted"):
		t.turn(false)
	case len(results) > 0:
		t.turn(true)
	// Slash commands, shell escapes and compaction leave user lines that start no turn.
	case !line.Get("isMeta").Bool() && !line.Get("isCompactSummary").Bool() && !strings.HasPrefix(text, "<"):
		t.turn(true)
		t.turnRead = true
	}
}

// contextWindow is the context that Claude Code's own /context counts against. Transcripts do not record it.
func contextWindow(name string, tokens int) int {
	window := 400_000
	if strings.Contains(name, "-4") || strings.Contains(name, "-3") {
		window = 200_000
	}
	if tokens > window {
		return 1_000_000
	}
	return window
}
