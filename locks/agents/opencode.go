package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/model"
)

// opencode is OpenCode. It writes no claim, and nothing ties a process to a
// session but its arguments. Its profile is its database.
type opencode struct{ base }

var opencodeCommands = strings.Fields("attach completion mcp debug providers auth agent upgrade uninstall models stats export import github session plugin db x")

func (opencode) Name() string { return "opencode" }

func (opencode) Traits() Traits {
	return Traits{
		Programs: []string{"opencode", ".opencode"}, Settings: []string{"XDG_DATA_HOME", "OPENCODE_DB", "BUN_BE_BUN"},
		Marks: []string{"OPENCODE_PID", "OPENCODE"},
	}
}

func (opencode) Root(home string, env Env) string {
	name := cmp.Or(env["OPENCODE_DB"], "opencode.db")
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(rootFrom(env, "XDG_DATA_HOME", home, ".local", "share"), "opencode", name)
}

func (opencode) Recognise(p model.Program) (Sighting, bool) {
	if native := p.Base() == "opencode" || p.Base() == ".opencode"; !native {
		return Sighting{Part: Helper}, runsPackage(p, "opencode-ai")
	}
	args := p.Args()
	switch command := firstArg(args); {
	// With that variable the binary runs a language server or an installer for its parent.
	case p.Env["BUN_BE_BUN"] != "", slices.Contains(opencodeCommands, command), onlyInforms(args, "-v", "--attach"):
		return Sighting{Part: Helper}, true
	case command == "serve" || command == "web" || command == "acp":
		return Sighting{Part: Server}, true
	}
	c := opencodeFlags.launch(args)
	c.Headless = firstArg(opencodeFlags.parse(args).commands) == "run"
	if id := option(args, "--session", "-s"); strings.HasPrefix(id, "ses_") && !hasFlag(args, "--fork") {
		c.SessionID = sessionID(id)
	}
	return Sighting{Conversation: c}, true
}

func (opencode) Mark(env Env) (Mark, bool) {
	pid := pidIn(env["OPENCODE_PID"])
	return Mark{PID: pid}, pid != 0
}

func (opencode) Describe(c model.Conversation, look Look) locks.Summary {
	ask := opencodeQuery{id: c.SessionID}
	switch {
	case ask.id != "":
	case look.Owner == nil:
		ask.id = c.Likely
	// With no other OpenCode in the folder, a session written to since this one started is this one's.
	case look.Alone:
		ask.cwd, ask.since = c.Cwd, look.Owner.Started.Unix()*1000
	}
	if ask == (opencodeQuery{}) {
		return locks.Summary{}
	}
	// Writes go to the log beside the database, and may reach the database itself only at a clean exit.
	written := c.Root + "-wal"
	if _, err := locks.Stat(written); err != nil {
		written = c.Root
	}
	s, _ := look.Files.Summarise(ask.key(), written, func() locks.Summary { return readOpenCode(c.Root, ask) })
	if look.Owner != nil {
		judgeShellCall(&s, look)
	}
	return s
}

func (opencode) Find(root, prefix string, _ *locks.Reader) []model.Conversation {
	if !strings.HasPrefix(prefix, "ses_") {
		return nil
	}
	return findOpenCode(root, prefix)
}

func (a opencode) Resume(c model.Conversation, home string, files *locks.Reader) (model.Command, error) {
	if len(a.Find(c.Root, c.SessionID, files)) == 0 {
		return model.Command{}, neverPrompted("OpenCode", "opencode")
	}
	env := Env{"OPENCODE_DB": c.Root}
	if data, standard := strings.CutSuffix(c.Root, "/opencode/opencode.db"); standard {
		env = profileEnv("XDG_DATA_HOME", data, filepath.Join(home, ".local", "share"))
		env["OPENCODE_DB"] = ""
	}
	return model.Command{Argv: opencodeFlags.resume(c, "opencode", "--session", c.SessionID), Dir: c.Cwd, Env: env}, nil
}
