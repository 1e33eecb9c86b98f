package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// chatFile is a conversation's record.
type chatFile struct {
	locks.Conversation
	path    string
	started time.Time
}

// sandboxRecords is where a profile's records lie when Gemini runs in the macOS sandbox.
func sandboxRecords(root string) string {
	return filepath.Join(filepath.Dir(root), ".cache", ".gemini")
}

// listChats lists a profile's chats, newest first in each project. Want picks by project and by the id's first 8 characters.
func listChats(root string, files *locks.Reader, most int, want func(cwd, short string) bool) []chatFile {
	return append(chatsIn(root, root, files, most, want), chatsIn(sandboxRecords(root), root, files, most, want)...)
}

func chatsIn(records, root string, files *locks.Reader, most int, want func(cwd, short string) bool) []chatFile {
	var chats []chatFile
	for cwd, slug := range gjson.GetBytes(locks.Slurp(filepath.Join(records, "projects.json")), "projects").ForEach {
		dir := filepath.Join(records, "tmp", filepath.Base(slug.Str), "chats")
		names, _ := files.List(dir)
		for _, name := range slices.Backward(names) {
			stem, ok := strings.CutSuffix(name, ".jsonl")
			if !ok || len(chats) == most || !want(cwd.Str, stem[max(0, len(stem)-8):]) {
				continue
			}
			path := filepath.Join(dir, name)
			head, _ := files.Summarise("head", path, func() locks.Summary { return readHead(path) })
			head.Conversation.Root, head.Conversation.Cwd = root, agents.AsFolder(cwd.Str)
			if head.Conversation.SessionID != "" {
				chats = append(chats, chatFile{head.Conversation, path, head.Activity.Since})
			}
		}
	}
	return chats
}

// readHead gives the id, the start, and as a title the first prompt.
func readHead(path string) locks.Summary {
	var s locks.Summary
	for line := range locks.Forwards(path, locks.MaxClaim) {
		entry := gjson.ParseBytes(line)
		if id := entry.Get("sessionId").Str; id != "" && entry.Get("kind").Str != "subagent" {
			s.Conversation.SessionID, s.Activity.Since = agents.AsSessionID(id), locks.Time(entry.Get("startTime"))
		}
		if text := promptOf(entry); text != "" {
			s.Activity.Name = locks.Excerpt(text)
			break
		}
	}
	return s
}

func promptOf(entry gjson.Result) string {
	text := cmp.Or(entry.Get("content").Str, entry.Get("content.0.text").Str)
	if entry.Get("type").Str != "user" || strings.HasPrefix(text, "<session_context>") {
		return ""
	}
	return text
}

func find(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	mayMatch := func(_, short string) bool { return strings.HasPrefix(short, prefix[:min(8, len(prefix))]) }
	for _, chat := range listChats(root, files, -1, mayMatch) {
		listed := slices.ContainsFunc(found, func(c locks.Conversation) bool { return c.SessionID == chat.SessionID })
		if strings.HasPrefix(chat.SessionID, prefix) && !listed {
			found = append(found, chat.Conversation)
		}
	}
	return found
}

// chatOf is a conversation's chat. For a process that names none it is the
// latest that began in its folder since it started, if no other Gemini runs there.
func chatOf(c locks.Conversation, look agents.Look) (chatFile, bool) {
	id := c.SessionID
	if look.Owner == nil {
		id = cmp.Or(id, c.Likely)
	}
	const latest = 5
	chats := listChats(c.Root, look.Files, latest, func(cwd, short string) bool {
		return id != "" && strings.HasPrefix(id, short) || id == "" && cwd == c.Cwd && look.Owner != nil && look.Alone
	})
	chats = slices.DeleteFunc(chats, func(chat chatFile) bool {
		return id != "" && chat.SessionID != id || id == "" && chat.started.Before(look.Owner.Started)
	})
	if len(chats) == 0 {
		return chatFile{}, false
	}
	return slices.MaxFunc(chats, func(a, b chatFile) int { return a.started.Compare(b.started) }), true
}

func callOver(call gjson.Result) bool {
	return slices.Contains([]string{"success", "error", "cancelled"}, call.Get("status").Str)
}

// listCalls takes a call's end from the line that repeats it with its outcome.
func listCalls(root string, since time.Time) []agents.Call {
	return append(callsIn(root, since), callsIn(sandboxRecords(root), since)...)
}

func callsIn(records string, since time.Time) (calls []agents.Call) {
	for path, parts := range agents.RecordsSince(filepath.Join(records, "tmp"), since) {
		template := agents.Call{SessionID: readHead(path).Conversation.SessionID, SubAgent: len(parts) > 3}
		if template.SubAgent {
			template.SessionID = agents.AsSessionID(parts[2])
		}
		calls = append(calls, agents.ReadCalls(path, template, since, func(l *agents.CallLog, line gjson.Result, at time.Time) {
			for _, call := range line.Get("toolCalls").Array() {
				if callOver(call) {
					l.Decided(call.Get("id").Str, outcomeOf(call))
					l.Ended(call.Get("id").Str, locks.Time(call.Get("timestamp")))
				}
				l.Started(call.Get("id").Str, agents.DescribeCall(call.Get("name").Str, call.Get("args")), at)
			}
		})...)
	}
	return calls
}
