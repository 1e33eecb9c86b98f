// Package opencode defines the agent OpenCode, and its fork Kilo.
package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// product is what tells OpenCode from a fork of it.
type product struct {
	// command also names its data folder and its database, and prefix starts its variables.
	command, name, prefix string
	helperCommands        []string
	flags                 cmdline.Table
}

var openCode = product{command: "opencode", name: "OpenCode", prefix: "OPENCODE", helperCommands: helperCommands, flags: flagTable}

// Definition describes OpenCode. It writes no claim, so a process is tied to a session by its arguments
// or by when the session was written. Its profile is its database.
func Definition() agents.Definition {
	d := openCode.definition()
	d.Programs = agents.Programs{Executables: []string{"opencode", ".opencode"}, Packages: []string{"opencode-ai"}}
	d.Control = control
	return d
}

func (p product) definition() agents.Definition {
	return agents.Definition{
		Name: p.command, Root: p.findRoot, Settings: []string{dataHome.Variable, p.prefix + "_DB", "BUN_BE_BUN"},
		Classify: p.classify,
		Marks:    agents.Marks{PID: p.prefix + "_PID", Others: []string{p.prefix}},
		Describe: describe, Find: find, Calls: listCalls, Usage: usage,
		WrittenSince: writtenSince, CheckRecords: p.checkRecords,
		Resume: p.resume, Flags: p.flags, Variables: agents.Variables{Own: []string{p.prefix + "_"}},
	}
}

// dataHome is the folder that holds OpenCode's own.
var dataHome = agents.Profile{Variable: "XDG_DATA_HOME", Default: ".local/share"}

var helperCommands = strings.Fields(`attach completion mcp debug providers auth agent upgrade uninstall models stats export
	import github pr session plugin plug db generate console help x`)

// subcommand is the first word that is neither a flag nor a flag's value, if it names a subcommand.
func (p product) subcommand(args []string) string {
	table := p.flags
	table.Commands = slices.Concat(p.helperCommands, []string{"run", "serve", "web", "acp"})
	return cmdline.First(table.Parse(args).Commands)
}

func (p product) findRoot(home string, env agents.Vars) string {
	name := cmp.Or(env.Get(p.prefix+"_DB"), p.command+".db")
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(env.Folder(dataHome.Variable, dataHome.Under(home)), p.command, name)
}

func (p product) classify(process agents.Process) (agents.Recognition, bool) {
	if process.Interpreted() {
		return agents.Recognition{Part: agents.Helper}, true
	}
	args := process.Args()
	switch command := p.subcommand(args); {
	// With that variable the binary runs a language server or an installer for its parent.
	case process.Env.Get("BUN_BE_BUN") != "", slices.Contains(p.helperCommands, command), cmdline.OnlyInforms(args, "-v", "--attach"):
		return agents.Recognition{Part: agents.Helper}, true
	case command == "serve" || command == "web" || command == "acp":
		return agents.Recognition{Part: agents.Server, Private: true}, true
	}
	c := p.flags.Launch(args)
	c.Headless = cmdline.First(p.flags.Parse(args).Commands) == "run"
	if id := cmdline.Option(args, "--session", "-s"); strings.HasPrefix(id, "ses_") && !cmdline.Has(args, "--fork", "--cloud-fork") {
		c.SessionID = agents.AsSessionID(id)
	}
	return agents.Recognition{Conversation: c}, true
}

func describe(c locks.Conversation, look agents.Look) locks.Summary {
	ask := sessionQuery{id: c.SessionID, ownerGone: look.Owner == nil}
	switch {
	case ask.id != "":
	case look.Owner == nil:
		ask.id = c.Likely
	// With no other OpenCode in the folder, a session written to since this one started is this one's.
	default:
		ask.cwd, ask.since = c.Cwd, look.Owner.Started.Unix()*1000
	}
	if ask.id == "" && ask.cwd == "" {
		return locks.Summary{}
	}
	var s locks.Summary
	paths := databases(c.Root, look.Files)
	unused := len(paths) > 0 && !agents.Continues(c, "--continue", "-c", "--session", "-s")
	for _, path := range paths {
		read, _ := look.Files.Summarise(ask.key(), lastWrittenFile(path), func() locks.Summary { return readOpenCode(path, ask) })
		if s.Conversation.Likely == "" && read.Activity.State != "" {
			s = read
		}
		unused = unused && read.Activity.NoConversation
	}
	if ask.id == "" && !look.Alone {
		s = locks.Summary{}
	}
	s.Activity.NoConversation = unused
	if look.Owner != nil && s.Activity.State == locks.Working && s.Activity.Of(look.Owner.Started).OpenTurn {
		describeWork(&s, c.Root, look)
	}
	return s
}

// describeWork tells work from the waits that the database shows as work: for the model after a failure, and for a permission.
func describeWork(s *locks.Summary, root string, look agents.Look) {
	toolStarted := !s.ShellCall.IsZero() && look.LatestTool.After(s.ShellCall)
	switch {
	case s.Activity.Doing == "":
		noteRetry(s, root, look)
	case !toolStarted && asksPermission(look.Screen()):
		agents.AwaitApproval(&s.Activity)
	default:
		agents.JudgeShellCall(s, look)
	}
	if s.Activity.Approval {
		noteRequest(s, root, look)
	}
}

func find(root, prefix string, files *locks.Reader) (found []locks.Conversation) {
	if !strings.HasPrefix(prefix, "ses_") {
		return nil
	}
	for _, path := range databases(root, files) {
		found = append(found, findOpenCode(path, prefix)...)
	}
	return found
}

func (p product) checkRecords(root, prefix string, files *locks.Reader) error {
	if !strings.HasPrefix(prefix, "ses_") {
		return nil
	}
	for _, path := range databases(root, files) {
		if err := checkDatabase(path); err != nil {
			return &agents.Obstacle{
				Reason: p.name + "'s database " + path + " cannot be read: " + err.Error(),
				Hint:   "`" + p.command + " session list` shows whether " + p.name + " itself can read it",
			}
		}
	}
	return nil
}

func (p product) resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	found := find(c.Root, c.SessionID, files)
	if len(found) == 0 {
		return proc.Command{}, cmp.Or(p.checkRecords(c.Root, c.SessionID, files), agents.NeverPrompted(p.name, p.command))
	}
	database := found[0].Root
	env := agents.Env{p.prefix + "_DB": database}
	if data, standard := strings.CutSuffix(database, "/"+p.command+"/"+p.command+".db"); standard {
		env = dataHome.Env(data, home)
		env[p.prefix+"_DB"] = ""
	}
	return proc.Command{Argv: p.flags.Resume(c, p.command, "--session", c.SessionID), Dir: c.Cwd, Env: env}, nil
}
