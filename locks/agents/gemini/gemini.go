// Package gemini defines the Gemini CLI.
package gemini

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// Definition describes the Gemini CLI. It writes no claim, so a process is tied to a session by its arguments
// or by when its chat was written.
func Definition() agents.Definition {
	return agents.Definition{
		Name: "gemini", Root: findRoot, Settings: []string{geminiHome.Variable},
		Places:   listPlaces,
		Programs: agents.Programs{Packages: []string{"@google/gemini-cli"}},
		Classify: classify, ExitTellsTerm: true,
		Marks:    agents.Marks{Presence: "GEMINI_CLI=1", Others: []string{"GEMINI_CLI_IN_SHELL"}},
		Describe: describe, Find: find, Calls: listCalls, Usage: usage, WrittenSince: writtenSince,
		Resume: resume, Flags: flagTable, Control: control,
		Variables: agents.Variables{
			Own:        []string{"GEMINI_", "CODE_ASSIST_"},
			Switches:   []string{"SEATBELT_PROFILE", "SANDBOX_FLAGS", "SANDBOX_MOUNTS"},
			PerProcess: []string{"GEMINI_CLI_NO_RELAUNCH", "GEMINI_CLI_IDE_"},
			UsesSecret: func(_ locks.Conversation, name string) bool {
				return agents.StartsWithAny(name, []string{"GEMINI_", "GOOGLE_"})
			},
		},
	}
}

// geminiHome is the folder that holds the profile.
var geminiHome = agents.Profile{Variable: "GEMINI_CLI_HOME"}

// findRoot lies under the variable, which stands for the home and not for the profile.
func findRoot(home string, env agents.Vars) string {
	return filepath.Join(env.Folder(geminiHome.Variable, home), ".gemini")
}

func listPlaces(site agents.Search) []locks.Place {
	if site.Temp == "" {
		return nil
	}
	var places []locks.Place
	for _, dir := range []string{fmt.Sprint("gemini-ide-", site.UID), "gemini/ide"} {
		places = append(places, locks.Place{Dir: filepath.Join(site.Temp, dir), Kind: "IDE port file", Sparse: true, Match: agents.Suffixed(".json"), Parse: parseIDE})
	}
	return places
}

// parseIDE takes the editor's pid from the name: gemini-ide-server-PID[-PORT].json.
func parseIDE(c locks.Content) []locks.Claim {
	numbers, ok := strings.CutPrefix(strings.TrimSuffix(c.Name(), ".json"), "gemini-ide-server-")
	if !ok {
		return nil
	}
	pid, _, _ := strings.Cut(numbers, "-")
	claim := locks.TextClaim(pid)
	claim.Role, claim.NeverLocked = locks.Editor, true
	claim.Activity.Name = locks.Excerpt(cmp.Or(gjson.GetBytes(c.Bytes, "ideInfo.displayName").Str, "editor") + " " + pid)
	return []locks.Claim{claim}
}

// subcommands has each subcommand and each alias. None of them holds a conversation.
var subcommands = strings.Fields("mcp extensions extension skills skill hooks hook gemma models help")

// namesSubcommand looks past the flags that come first.
func namesSubcommand(args []string) bool {
	table := flagTable
	table.Commands = subcommands
	return len(table.Parse(args).Commands) > 0
}

func classify(p agents.Process) (agents.Recognition, bool) {
	args := p.Args()
	if namesSubcommand(args) ||
		cmdline.OnlyInforms(args, "-v", "--list-sessions", "--delete-session", "--list-models", "--list-extensions", "-l") {
		return agents.Recognition{Part: agents.Helper}, true
	}
	c := flagTable.Launch(args)
	c.SessionID, c.Headless = agents.AsUUID(cmdline.Option(args, "--resume", "-r", "--session-id")), cmdline.Has(args, "-p", "--prompt")
	return agents.Recognition{Conversation: c}, true
}

func describe(c locks.Conversation, look agents.Look) locks.Summary {
	var s locks.Summary
	chat, found := chatOf(c, look)
	if found {
		s, _ = look.Files.Summarise("tail", chat.path, func() locks.Summary { return readTail(chat.path) })
		head, _ := look.Files.Summarise("head", chat.path, func() locks.Summary { return readHead(chat.path) })
		s.Activity.Name, s.Conversation.Cwd = head.Activity.Name, chat.Cwd
		s.Conversation.Likely = chat.SessionID
	}
	a := &s.Activity
	a.NoConversation = a.Name == "" && a.LastPrompt == "" && wasNeverPrompted(c, chat, look)
	if look.Owner == nil {
		return s
	}
	promptedHere := a.LastPrompt != "" && a.Since.After(look.Owner.Started)
	if !found || a.OpenTurn {
		readTitle(&s, look)
	}
	switch {
	case c.Headless:
	case a.Approval:
		noteRequest(a, chat.path, look)
	case a.State == locks.Working && a.Doing == "":
		noteHeldRequest(a, look.Screen())
	case !promptedHere && (a.State == locks.Idle || a.State == ""):
		noteStartDialog(a, c.Root, look)
	}
	return s
}

// wasNeverPrompted is for a session whose own chat, if it has one, holds no prompt. Gemini can switch to an older chat,
// so no other in its folder may have had a message since it started.
func wasNeverPrompted(c locks.Conversation, chat chatFile, look agents.Look) bool {
	since := chat.started
	if look.Owner != nil && (c.SessionID == "" || chat.path != "") {
		since = look.Owner.Started
	}
	if since.IsZero() || c.Headless || c.Cwd == "" || agents.Continues(c, "--resume", "-r", "--session-file") {
		return false
	}
	return len(writtenSince(c.Root, c.Cwd, since, look.Files)) == 0
}

// titleState matches the start of the title. The rest is the folder's name or the model's thought, which may say anything.
var titleState = regexp.MustCompile(`^(?:✦|[✋⏲◇]?\s*(Action Required|Working|Ready \())`)

// readTitle tells a call that waits from one that runs, which the record shows alike.
func readTitle(s *locks.Summary, look agents.Look) {
	switch match := titleState.FindStringSubmatch(look.Title()); {
	case match == nil:
		agents.JudgeShellCall(s, look)
	case match[1] == "Action Required":
		agents.AwaitApproval(&s.Activity)
	case match[1] == "Ready (":
		s.Activity.State, s.Activity.OpenTurn, s.Activity.Doing = locks.Idle, false, ""
	default:
		s.Activity.State = locks.Working
	}
}

func resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	chat, found := chatOf(c, agents.Look{Files: files})
	if !found {
		return proc.Command{}, agents.NeverPrompted("Gemini", "gemini")
	}
	command := proc.Command{
		Argv: flagTable.Resume(c, "gemini", "--resume", c.SessionID),
		Dir:  c.Cwd, Env: geminiHome.Env(filepath.Dir(c.Root), home),
	}
	if !proc.Within(chat.path, sandboxRecords(c.Root)) {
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
