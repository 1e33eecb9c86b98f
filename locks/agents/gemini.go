package agents

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/proc"
)

// gemini is the Gemini CLI. It writes no claim, so a process is tied to a session by its arguments or by when its chat was written.
type gemini struct{ base }

const geminiProfile = "GEMINI_CLI_HOME"

func (gemini) Name() string { return "gemini" }

func (gemini) Traits() Traits {
	return Traits{Resumes: true, Settings: []string{geminiProfile}, Marks: []string{"GEMINI_CLI", "GEMINI_CLI_IN_SHELL"}}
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
func parseGeminiIDE(c locks.Content) []locks.Claim {
	numbers, ok := strings.CutPrefix(strings.TrimSuffix(c.Name(), ".json"), "gemini-ide-server-")
	if !ok {
		return nil
	}
	pid, _, _ := strings.Cut(numbers, "-")
	claim := locks.TextClaim(pid)
	claim.Role, claim.NeverLocked = locks.Editor, true
	claim.Activity.Name = locks.Excerpt(cmp.Or(gjson.GetBytes(c.Bytes, "ideInfo.displayName").Str, "editor") + " " + pid)
	return one(claim)
}

func (gemini) Recognise(p proc.Program) (Sighting, bool) {
	if !runsPackage(p, "@google/gemini-cli") {
		return Sighting{}, false
	}
	args := p.Args()
	if slices.Contains(strings.Fields("mcp extensions skills hooks gemma models"), firstArg(args)) ||
		onlyInforms(args, "-v", "--list-sessions", "--delete-session", "--list-models", "--list-extensions", "-l") {
		return Sighting{Part: Helper}, true
	}
	c := geminiFlags.launch(args)
	c.SessionID, c.Headless = uuid(option(args, "--resume", "-r", "--session-id")), hasFlag(args, "-p", "--prompt")
	return Sighting{Conversation: c}, true
}

// Mark says only that some Gemini started the process.
func (gemini) Mark(env Env) (Mark, bool) { return bareMark(env["GEMINI_CLI"] == "1") }

func (gemini) Describe(c locks.Conversation, look Look) locks.Summary {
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
		s.Activity.State = locks.Working
	case strings.Contains(title, "Ready ("):
		s.Activity.State, s.Activity.OpenTurn, s.Activity.Doing = locks.Idle, false, ""
	default:
		judgeShellCall(&s, look)
	}
	return s
}

func (gemini) Resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	chat, found := geminiChatOf(c, Look{Files: files})
	if !found {
		return proc.Command{}, neverPrompted("Gemini", "gemini")
	}
	command := proc.Command{
		Argv: geminiFlags.resume(c, "gemini", "--resume", c.SessionID),
		Dir:  c.Cwd, Env: profileEnv(geminiProfile, filepath.Dir(c.Root), home),
	}
	if !proc.Within(chat.path, geminiSandboxRecords(c.Root)) {
		return command, nil
	}
	// On a Mac, Gemini sets SANDBOX once it has entered the sandbox, and setting it beforehand would keep it outside.
	// No other system has that sandbox, so there the variable was the user's own.
	if runtime.GOOS == "darwin" {
		command.Env["GEMINI_SANDBOX"] = "sandbox-exec"
	} else {
		command.Env["SANDBOX"] = "sandbox-exec"
	}
	return command, nil
}
