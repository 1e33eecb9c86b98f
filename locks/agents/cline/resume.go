package cline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// flagTable has all of Cline's help, and the flags that it hides.
var flagTable = cmdline.Table{}.With(
	cmdline.Group{Content: cmdline.Settings, Flags: `--plan,-p --act,-a --yolo,-y --auto-approve,--autoapprove=
		--thinking,--reasoning-effort= --compaction= --provider,-P= --model,-m= --retries= --timeout,-t= --verbose,-v --tui,-i`},
	cmdline.Group{Content: cmdline.Prose, Flags: `--system,-s= --team-name=`},
	cmdline.Group{Content: cmdline.Paths, Flags: `--config= --data-dir= --hooks-dir=`},
	cmdline.Group{Fate: cmdline.NamesFolder, Flags: `--cwd,-c=`},
	cmdline.Group{Fate: cmdline.MakesWorktree, Flags: `--worktree`},
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--id=`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `--json --zen,-z`},
	cmdline.Group{Fate: cmdline.OneOff, Flags: `--help,-h --version,-V --update --kanban --acp`},
	cmdline.Group{Fate: cmdline.Credential, Flags: `--key,-k=`},
)

// spelledOut gives the flags that may go without a value the one that Cline gives them before it parses its arguments.
func spelledOut(args []string) (words []string) {
	for i, arg := range args {
		words = append(words, arg)
		next := strings.ToLower(strings.TrimSpace(cmdline.First(args[i+1:])))
		switch {
		case (arg == "--auto-approve" || arg == "--autoapprove") && next != "true" && next != "false":
			words = append(words, "true")
		case (arg == "--thinking" || arg == "--reasoning-effort") && (next == "" || next[0] == '-'):
			words = append(words, "medium")
		}
	}
	return words
}

// plainName is the form of a provider's or a model's id that may be taken from a record.
var plainName = regexp.MustCompile(`^\w[\w./:@\[\]-]{0,199}$`)

// resume spells out what Cline would otherwise take from its settings, which any other session may have changed since.
func resume(c locks.Conversation, home string, _ *locks.Reader) (proc.Command, error) {
	manifest := readManifest(c.Root, c.SessionID)
	if !manifest.IsObject() {
		return proc.Command{}, agents.NeverPrompted("Cline", "cline")
	}
	messages := readMessages(messagesPath(c.Root, c.SessionID)).Get("messages").Array()
	flags, notes := limits(flagTable.Repeat(c.Flags), manifest, messages)
	given := cmdline.Arguments{Flags: flags}
	route, err := routeFlags(given, manifest, messages)
	if err != nil {
		return proc.Command{}, err
	}
	command := proc.Command{
		Argv: slices.Concat([]string{"cline", "--id", c.SessionID}, cmdline.Words(flags), route), Notes: notes,
		Dir: cmp.Or(agents.AsFolder(manifest.Get("cwd").Str), c.Cwd),
	}
	if c.Env == nil && !given.Has("--data-dir", "--config") {
		command.Env = dataFolder.Env(c.Root, home)
	}
	return command, nil
}

// limits adds to a launch's flags those that hold the session to what it could last do.
func limits(flags []cmdline.Flag, manifest gjson.Result, messages []gjson.Result) (_ []cmdline.Flag, notes []string) {
	given, recorded := cmdline.Arguments{Flags: flags}, manifest.Get("metadata.autoApproveTools")
	chosen := given.Has("--auto-approve", "--yolo")
	wasOn := given.Has("--yolo") || strings.EqualFold(strings.TrimSpace(given.Value("--auto-approve")), "true")
	// A run with no terminal approves a smaller set of tools than a terminal would.
	knownOn := recorded.Type == gjson.True && manifest.Get("interactive").Bool()
	if wasOn && recorded.Type == gjson.False || !chosen && !knownOn {
		flags = slices.DeleteFunc(flags, func(f cmdline.Flag) bool { return f.Is("--auto-approve", "--yolo") })
		flags = append(flags, flagTable.Repeat([]string{"--auto-approve", "false"})...)
		notes = append(notes, "It comes back with auto-approve off, since nothing shows that it was last on. Shift+Tab turns it on.")
	}
	if lastMode(messages) == "plan" && !given.Has("--plan") {
		flags = append(flags, flagTable.Repeat([]string{"--plan"})...)
		notes = append(notes, "It comes back in plan mode, in which its last prompt was sent.")
	}
	return flags, notes
}

func lastMode(messages []gjson.Result) string {
	for _, message := range slices.Backward(messages) {
		if mode, _ := splitPrompt(textOf(message)); mode != "" && message.Get("role").Str == "user" {
			return mode
		}
	}
	return ""
}

// routeFlags name the provider and the model that last answered, unless the launch names the same.
func routeFlags(given cmdline.Arguments, manifest gjson.Result, messages []gjson.Result) (words []string, err error) {
	provider, model := manifest.Get("provider").Str, manifest.Get("model").Str
	for _, message := range slices.Backward(messages) {
		if info := message.Get("modelInfo"); info.Get("provider").Str != "" {
			provider, model = info.Get("provider").Str, info.Get("id").Str
			break
		}
	}
	if !plainName.MatchString(provider) {
		return nil, &agents.Obstacle{
			Reason: "its record names no provider, so the conversation could go to another one",
			Hint:   "resume it yourself with `cline --id ID --provider PROVIDER --auto-approve false`",
		}
	}
	if given.Value("--provider") != provider {
		words = append(words, "--provider", provider)
	}
	if given.Value("--model") != model && plainName.MatchString(model) {
		words = append(words, "--model", model)
	}
	return words, nil
}
