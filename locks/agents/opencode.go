package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/proc"
)

// opencode is OpenCode. It writes no claim, so a process is tied to a session by
// its arguments or by when the session was written. Its profile is its database.
type opencode struct{ base }

var opencodeCommands = strings.Fields("attach completion mcp debug providers auth agent upgrade uninstall models stats export import github session plugin db x")

func (opencode) Name() string { return "opencode" }

func (opencode) Traits() Traits {
	return Traits{
		Resumes:  true,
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

func (opencode) Recognise(p proc.Program) (Sighting, bool) {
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

func (opencode) Describe(c locks.Conversation, look Look) locks.Summary {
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
	var s locks.Summary
	for _, path := range opencodeDatabases(c.Root, look.Files) {
		read, _ := look.Files.Summarise(ask.key(), lastWrittenFile(path), func() locks.Summary { return readOpenCode(path, ask) })
		if s.Conversation.Likely == "" && read.Activity.State != "" {
			s = read
		}
	}
	if look.Owner != nil {
		judgeShellCall(&s, look)
	}
	return s
}

func (opencode) Find(root, prefix string, files *locks.Reader) (found []locks.Conversation) {
	if !strings.HasPrefix(prefix, "ses_") {
		return nil
	}
	for _, path := range opencodeDatabases(root, files) {
		found = append(found, findOpenCode(path, prefix)...)
	}
	return found
}

// CheckRecords implements RecordChecker.
func (opencode) CheckRecords(root, prefix string, files *locks.Reader) error {
	if !strings.HasPrefix(prefix, "ses_") {
		return nil
	}
	for _, path := range opencodeDatabases(root, files) {
		if err := checkDatabase(path); err != nil {
			return &Obstacle{
				Reason: "OpenCode's database " + path + " cannot be read: " + err.Error(),
				Hint:   "`opencode session list` shows whether OpenCode itself can read it",
			}
		}
	}
	return nil
}

func (a opencode) Resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	found := a.Find(c.Root, c.SessionID, files)
	if len(found) == 0 {
		return proc.Command{}, cmp.Or(a.CheckRecords(c.Root, c.SessionID, files), neverPrompted("OpenCode", "opencode"))
	}
	database := found[0].Root
	env := Env{"OPENCODE_DB": database}
	if data, standard := strings.CutSuffix(database, "/opencode/opencode.db"); standard {
		env = profileEnv("XDG_DATA_HOME", data, filepath.Join(home, ".local", "share"))
		env["OPENCODE_DB"] = ""
	}
	return proc.Command{Argv: opencodeFlags.resume(c, "opencode", "--session", c.SessionID), Dir: c.Cwd, Env: env}, nil
}
