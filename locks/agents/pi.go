package agents

import (
	"path/filepath"
	"strings"

	"agentwall/locks"
	"agentwall/proc"
)

// isPi also knows its title, which replaces the arguments.
func isPi(p proc.Program) bool {
	title := strings.TrimSpace(firstArg(p.Argv))
	return p.Interpreted() && (title == "pi" || title == "pi-rpc") || runsPackage(p, "pi-coding-agent/dist") && filepath.Base(p.Script) == "cli.js"
}

// pi hides its arguments, but keeps transcripts, so a session that a person names can be resumed.
type pi struct{ byProcess }

const piProfile = "PI_CODING_AGENT_DIR"

func (pi) Root(home string, env Env) string { return rootFrom(env, piProfile, home, ".pi", "agent") }

func (a pi) Traits() Traits {
	t := a.byProcess.Traits()
	t.Settings = append(t.Settings, piProfile)
	return t
}

func (pi) Find(root, prefix string, files *locks.Reader) []locks.Conversation {
	return findHeaded(root, prefix, files)
}

// Describe dates the transcript, which tells whether a running pi may have it open.
func (pi) Describe(c locks.Conversation, look Look) (s locks.Summary) {
	for _, record := range headedRecords(c.Root, c.SessionID, look.Files) {
		s, _ = look.Files.Summarise("pi", record.path, func() locks.Summary { return readHeaded(record.path) })
	}
	return s
}

func (a pi) Resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	command, err := a.byProcess.Resume(c, home, files)
	command.Env = profileEnv(piProfile, c.Root, a.Root(home, nil))
	return command, err
}
