package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
)

// geminiChat is a conversation's record.
type geminiChat struct {
	locks.Conversation
	path    string
	started time.Time
}

// geminiSandboxRecords is where a profile's records lie when Gemini runs in the macOS sandbox.
func geminiSandboxRecords(root string) string {
	return filepath.Join(filepath.Dir(root), ".cache", ".gemini")
}

// geminiChats lists a profile's chats, newest first in each project. Want picks by project and by the id's first 8 characters.
func geminiChats(root string, files *locks.Reader, most int, want func(cwd, short string) bool) []geminiChat {
	return append(geminiChatsIn(root, root, files, most, want), geminiChatsIn(geminiSandboxRecords(root), root, files, most, want)...)
}

func geminiChatsIn(records, root string, files *locks.Reader, most int, want func(cwd, short string) bool) []geminiChat {
	var chats []geminiChat
	for cwd, slug := range gjson.GetBytes(locks.Slurp(filepath.Join(records, "projects.json")), "projects").ForEach {
		dir := filepath.Join(records, "tmp", filepath.Base(slug.Str), "chats")
		names, _ := files.List(dir)
		for _, name := range slices.Backward(names) {
			stem, ok := strings.CutSuffix(name, ".jsonl")
			if !ok || len(chats) == most || !want(cwd.Str, stem[max(0, len(stem)-8):]) {
				continue
			}
			path := filepath.Join(dir, name)
			head, _ := files.Summarise("head", path, func() locks.Summary { return geminiHead(path) })
			if head.Conversation.Root, head.Conversation.Cwd = root, folder(cwd.Str); head.Conversation.SessionID != "" {
				chats = append(chats, geminiChat{head.Conversation, path, head.Activity.Since})
			}
		}
	}
	return chats
}

// geminiHead gives the id, the start, and as a title the first prompt.
func geminiHead(path string) locks.Summary {
	var s locks.Summary
	for line := range locks.Forwards(path, locks.MaxClaim) {
		entry := gjson.ParseBytes(line)
		if id := entry.Get("sessionId").Str; id != "" && entry.Get("kind").Str != "subagent" {
			s.Conversation.SessionID, s.Activity.Since = sessionID(id), locks.Time(entry.Get("startTime"))
		}
		if text := geminiPrompt(entry); text != "" {
			s.Activity.Name = locks.Excerpt(text)
			break
		}
	}
	return s
}

func geminiPrompt(entry gjson.Result) string {
	text := cmp.Or(entry.Get("content").Str, entry.Get("content.0.text").Str)
	if entry.Get("type").Str != "user" || strings.HasPrefix(text, "<session_context>") {
		return ""
	}
	return text
}

func (gemini) Find(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	for _, chat := range geminiChats(root, files, -1, func(_, short string) bool { return strings.HasPrefix(short, prefix[:min(8, len(prefix))]) }) {
		if strings.HasPrefix(chat.SessionID, prefix) && !slices.ContainsFunc(found, func(c locks.Conversation) bool { return c.SessionID == chat.SessionID }) {
			found = append(found, chat.Conversation)
		}
	}
	return found
}

// geminiChatOf is a conversation's chat. For a process that names none it is the
// latest that began in its folder since it started, if no other Gemini runs there.
func geminiChatOf(c locks.Conversation, look Look) (geminiChat, bool) {
	id := c.SessionID
	if look.Owner == nil {
		id = cmp.Or(id, c.Likely)
	}
	const latest = 5
	chats := geminiChats(c.Root, look.Files, latest, func(cwd, short string) bool {
		return id != "" && strings.HasPrefix(id, short) || id == "" && cwd == c.Cwd && look.Owner != nil && look.Alone
	})
	chats = slices.DeleteFunc(chats, func(chat geminiChat) bool {
		return id != "" && chat.SessionID != id || id == "" && chat.started.Before(look.Owner.Started)
	})
	if len(chats) == 0 {
		return geminiChat{}, false
	}
	return slices.MaxFunc(chats, func(a, b geminiChat) int { return a.started.Compare(b.started) }), true
}

func geminiCallOver(call gjson.Result) bool {
	return slices.Contains([]string{"success", "error", "cancelled"}, call.Get("status").Str)
}

func readGeminiTail(path string) locks.Summary {
	var s locks.Summary
	a := &s.Activity
	for line := range locks.Backwards(path) {
		entry := gjson.ParseBytes(line)
		kind, calls := entry.Get("type").Str, entry.Get("toolCalls").Array()
		if kind == "gemini" && a.Tokens == 0 {
			a.Tokens, a.Model = int(entry.Get("tokens.input").Int()), locks.Excerpt(entry.Get("model").Str)
		}
		if a.State == "" && (kind == "gemini" || kind == "user") {
			a.Since = locks.Time(entry.Get("timestamp"))
			a.OpenTurn = geminiPrompt(entry) != "" || entry.Get("content.0.functionResponse").Exists()
			for _, call := range calls {
				if a.OpenTurn = call.Get("status").Str != "cancelled"; !geminiCallOver(call) {
					a.Doing = describeCall(call.Get("name").Str, call.Get("args"))
					if call.Get("name").Str == "run_shell_command" {
						s.ShellCall = locks.Time(call.Get("timestamp"))
					}
					break
				}
			}
			if a.State = locks.Idle; a.OpenTurn {
				a.State = locks.Working
			}
		}
		if a.State != "" && a.Tokens > 0 {
			break
		}
	}
	a.State = cmp.Or(a.State, locks.Idle)
	return s
}

// Calls takes a call's end from the line that repeats it with its outcome.
func (gemini) Calls(root string, since time.Time) []Call {
	return append(geminiCalls(root, since), geminiCalls(geminiSandboxRecords(root), since)...)
}

func geminiCalls(records string, since time.Time) (calls []Call) {
	for path, parts := range recordsSince(filepath.Join(records, "tmp"), since) {
		template := Call{SessionID: geminiHead(path).Conversation.SessionID, SubAgent: len(parts) > 3}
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
