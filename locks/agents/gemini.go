package agents

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/model"
)

// gemini is the Gemini CLI. It writes no claim, and nothing ties a process to a session but its arguments.
type gemini struct{ base }

const geminiProfile = "GEMINI_CLI_HOME"

var geminiFlags = allowList{
	"-m": oneValue, "--model": oneValue, "--approval-mode": oneValue, "--include-directories": oneValue,
	"--allowed-tools": oneValue, "--allowed-mcp-server-names": oneValue, "-e": oneValue, "--extensions": oneValue,
	"-y": noValue, "--yolo": noValue, "-s": noValue, "--sandbox": noValue, "--screen-reader": noValue,
}

func (gemini) Name() string { return "gemini" }

func (gemini) Traits() Traits {
	return Traits{Settings: []string{geminiProfile}, Marks: []string{"GEMINI_CLI", "GEMINI_CLI_IN_SHELL"}}
}

// Root lies under the variable, which stands for the home and not for the profile.
func (gemini) Root(home string, env Env) string {
	return filepath.Join(rootFrom(env, geminiProfile, home), ".gemini")
}

func (gemini) Places(site Site) []locks.Place {
	if site.Temp == "" {
		return nil
	}
	var places []locks.Place
	for _, dir := range []string{fmt.Sprint("gemini-ide-", site.UID), "gemini/ide"} {
		places = append(places, locks.Place{Dir: filepath.Join(site.Temp, dir), Kind: "IDE port file", Sparse: true, Match: suffixed(".json"), Parse: parseGeminiIDE})
	}
	return places
}

// parseGeminiIDE takes the editor's pid from the name: gemini-ide-server-PID[-PORT].json.
func parseGeminiIDE(c locks.Content) []model.Claim {
	numbers, ok := strings.CutPrefix(strings.TrimSuffix(c.Name(), ".json"), "gemini-ide-server-")
	if !ok {
		return nil
	}
	pid, _, _ := strings.Cut(numbers, "-")
	claim := locks.TextClaim(pid)
	claim.Role, claim.NeverLocked = model.Editor, true
	claim.Activity.Name = model.Summary(cmp.Or(gjson.GetBytes(c.Bytes, "ideInfo.displayName").Str, "editor") + " " + pid)
	return one(claim)
}

func (gemini) Recognise(p model.Program) (Sighting, bool) {
	if !runsPackage(p, "@google/gemini-cli") {
		return Sighting{}, false
	}
	args := p.Args()
	if slices.Contains(strings.Fields("mcp extensions skills hooks gemma models"), firstArg(args)) ||
		hasFlag(args, "--version", "-v", "--help", "-h", "--list-sessions", "--delete-session", "--list-models", "--list-extensions", "-l") {
		return Sighting{Part: Helper}, true
	}
	return Sighting{Conversation: model.Conversation{
		SessionID: uuid(option(args, "--resume", "-r", "--session-id")), Flags: geminiFlags.filter(args), Headless: hasFlag(args, "-p", "--prompt"),
	}}, true
}

// Mark says only that some Gemini started the process.
func (gemini) Mark(env Env) (Mark, bool) { return Mark{}, env["GEMINI_CLI"] == "1" }

// geminiChat is a conversation's record.
type geminiChat struct {
	model.Conversation
	path    string
	started time.Time
}

// geminiChats lists a profile's chats, newest first in each project. Want picks by project and by the id's first 8 characters.
func geminiChats(root string, files *locks.Reader, most int, want func(cwd, short string) bool) []geminiChat {
	var chats []geminiChat
	for cwd, slug := range gjson.GetBytes(locks.Slurp(filepath.Join(root, "projects.json")), "projects").ForEach {
		dir := filepath.Join(root, "tmp", filepath.Base(slug.Str), "chats")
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
			s.Activity.Name = model.Summary(text)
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

func (gemini) Find(root, prefix string, files *locks.Reader) []model.Conversation {
	var found []model.Conversation
	for _, chat := range geminiChats(root, files, -1, func(_, short string) bool { return strings.HasPrefix(short, prefix[:min(8, len(prefix))]) }) {
		if strings.HasPrefix(chat.SessionID, prefix) && !slices.ContainsFunc(found, func(c model.Conversation) bool { return c.SessionID == chat.SessionID }) {
			found = append(found, chat.Conversation)
		}
	}
	return found
}

// geminiChatOf is a conversation's chat. For a process that names none it is the
// latest that began in its folder since it started, if no other Gemini runs there.
func geminiChatOf(c model.Conversation, look Look) (geminiChat, bool) {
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

func (gemini) Describe(c model.Conversation, look Look) locks.Summary {
	var s locks.Summary
	chat, found := geminiChatOf(c, look)
	if found {
		s, _ = look.Files.Summarise("tail", chat.path, func() locks.Summary { return readGeminiTail(chat.path) })
		head, _ := look.Files.Summarise("head", chat.path, func() locks.Summary { return geminiHead(chat.path) })
		s.Activity.Name, s.Conversation.Cwd = head.Activity.Name, chat.Cwd
		s.Conversation.Likely = chat.SessionID
	}
	if look.Owner == nil || found && !s.Activity.OpenTurn {
		return s
	}
	// The record shows a call that waits and one that runs alike. The terminal's title does not.
	switch title := look.Title(); {
	case strings.Contains(title, "Action Required"):
		awaitApproval(&s.Activity)
	case strings.Contains(title, "Working"):
		s.Activity.State = model.Working
	case strings.Contains(title, "Ready ("):
		s.Activity.State, s.Activity.OpenTurn, s.Activity.Doing = model.Idle, false, ""
	default:
		judgeShellCall(&s, look)
	}
	return s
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
			a.Tokens, a.Model = int(entry.Get("tokens.input").Int()), model.Summary(entry.Get("model").Str)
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
			a.State = map[bool]model.State{true: model.Working, false: model.Idle}[a.OpenTurn]
		}
		if a.State != "" && a.Tokens > 0 {
			break
		}
	}
	a.State = cmp.Or(a.State, model.Idle)
	return s
}

func (a gemini) Resume(c model.Conversation, home string, files *locks.Reader) (model.Command, error) {
	if len(a.Find(c.Root, c.SessionID, files)) == 0 {
		return model.Command{}, neverPrompted("Gemini", "gemini")
	}
	return model.Command{
		Argv: append([]string{"gemini", "--resume", c.SessionID}, geminiFlags.filter(c.Flags)...),
		Dir:  c.Cwd, Env: profileEnv(geminiProfile, filepath.Dir(c.Root), home),
	}, nil
}
