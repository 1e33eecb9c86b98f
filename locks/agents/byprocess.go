package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/proc"
)

// byProcess is an agent that writes no claim. Its session is known only where its arguments name it.
type byProcess struct {
	base
	name string
	// program is its native executable, if it has one.
	program string
	is      func(p proc.Program) bool
	// commands start the arguments of a run that holds no conversation.
	commands []string
	// session reads the id from the arguments, and resume is the command that takes it last.
	session func(args []string) string
	resume  []string
	flags   flagTable
	// mark is a variable that its children get, as NAME or NAME=VALUE.
	mark string
}

var processAgents = []Agent{
	byProcess{
		name: "cursor", flags: cursorFlags, mark: "CURSOR_AGENT", resume: []string{"cursor-agent", "--resume"},
		is: func(p proc.Program) bool {
			return runsPackage(p, "cursor-agent/versions") && filepath.Base(p.Script) == "index.js"
		},
		commands: []string{"worker-server", "login", "logout", "status", "update", "upgrade", "mcp", "ls", "models", "create-chat"},
		session:  func(args []string) string { return uuid(option(args, "--resume")) },
	},
	byProcess{name: "aider", is: isAider},
	byProcess{
		name: "goose", flags: gooseFlags, program: "goose", mark: "GOOSE_TERMINAL", resume: []string{"goose", "session", "--resume", "--session-id"},
		// The SQL migrator has the same name, and none of these commands.
		is: func(p proc.Program) bool {
			return p.Base() == "goose" && slices.Contains([]string{"session", "run", "acp"}, firstArg(p.Args()))
		},
		commands: []string{"session list", "session remove", "session export", "session diagnostics"},
		session: func(args []string) string {
			if hasFlag(args, "--fork") {
				return ""
			}
			return option(args, "--session-id")
		},
	},
	byProcess{
		name: "amp", flags: ampFlags, program: "amp", mark: "AMP_CURRENT_THREAD_ID", resume: []string{"amp", "threads", "continue"}, is: isAmp,
		commands: []string{"login", "logout", "update", "mcp", "tools", "permissions", "threads list", "threads share"},
		session: func(args []string) string {
			if len(args) > 2 && args[0] == "threads" && args[1] == "continue" && strings.HasPrefix(args[2], "T-") {
				return args[2]
			}
			return ""
		},
	},
	pi{byProcess{
		name: "pi", flags: piFlags, mark: "AI_AGENT=pi", resume: []string{"pi", "--session"}, is: isPi,
		commands: []string{"install", "remove", "update", "list", "config"},
	}},
}

func isAider(p proc.Program) bool {
	i := p.ScriptIndex()
	return i > 0 && strings.HasPrefix(strings.ToLower(p.Base()), "python") &&
		(filepath.Base(p.Script) == "aider" || p.Argv[i-1] == "-m" && p.Argv[i] == "aider")
}

// isAmp goes by the folder, since a text editor has the same name. Plugins run in the same binary, as bun.
func isAmp(p proc.Program) bool {
	dir := filepath.Dir(p.Exe) + "/"
	native := p.Base() == "amp" && (strings.HasSuffix(dir, "/.amp/bin/") || strings.Contains(dir, "/@ampcode/"))
	return p.Env["BUN_BE_BUN"] == "" && (native || runsPackage(p, "@ampcode/cli") || runsPackage(p, "@sourcegraph/amp"))
}

func (a byProcess) Name() string { return a.name }

func (a byProcess) Traits() (t Traits) {
	t.Resumes = a.resume != nil
	if a.program != "" {
		t.Programs, t.Settings = []string{a.program}, []string{"BUN_BE_BUN"}
	}
	if name, _, _ := strings.Cut(a.mark, "="); name != "" {
		t.Marks = []string{name}
	}
	return t
}

func (a byProcess) Recognise(p proc.Program) (s Sighting, ok bool) {
	if !a.is(p) {
		return s, false
	}
	args := p.Args()
	if onlyInforms(args) || slices.Contains(a.commands, firstArg(args)) || len(args) > 1 && slices.Contains(a.commands, args[0]+" "+args[1]) {
		s.Part = Helper
		return s, true
	}
	// A title that has replaced the arguments says nothing of the launch.
	if titled := p.Interpreted() && p.ScriptIndex() <= 0; a.resume != nil && !titled {
		s.Conversation = a.flags.launch(args)
	}
	if a.session != nil {
		s.Conversation.SessionID = sessionID(a.session(args))
	}
	return s, true
}

func (a byProcess) Mark(env Env) (Mark, bool) {
	name, value, exact := strings.Cut(a.mark, "=")
	return bareMark(env[name] != "" && (!exact || env[name] == value))
}

func (a byProcess) Resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	if a.resume == nil {
		return a.base.Resume(c, home, files)
	}
	return proc.Command{Argv: a.flags.resume(c, append(slices.Clone(a.resume), c.SessionID)...), Dir: c.Cwd}, nil
}
