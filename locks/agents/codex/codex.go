// Package codex defines the Codex CLI.
package codex

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// Definition describes the Codex CLI. A thread belongs to the process that holds its flock: a shared daemon
// by default, or with --no-daemon the terminal's own process.
func Definition() agents.Definition {
	a := codex{daemons: &daemonCache{}, rollouts: &rolloutIndex{}}
	return agents.Definition{
		Name: "codex", Profile: profile,
		Places: listPlaces, WritesClaims: true,
		Programs: agents.Programs{Executables: programs, Packages: []string{"@openai/codex"}},
		Classify: classify,
		Marks:    agents.Marks{SessionID: "CODEX_THREAD_ID", Others: []string{"CODEX_SESSION_ID"}, PathFolder: "/codex-arg0"},
		Describe: a.describe, Find: find, Calls: listCalls, Usage: usage,
		StartDialog: startDialog, Locate: a.locate,
		Stopper: a.stopper, Resume: resume, Flags: flagTable, Control: a.control(),
		Variables: agents.Variables{
			Own: []string{"CODEX_"}, PerProcess: []string{"CODEX_MANAGED_", "CODEX_TOOL_CALL_ID"}, UsesSecret: usesSecret,
		},
	}
}

// codex holds what one scanner remembers of Codex between scans.
type codex struct {
	daemons  *daemonCache
	rollouts *rolloutIndex
}

var profile = agents.Profile{Variable: "CODEX_HOME", Default: ".codex"}

var programs = []string{
	"codex", "codex-raw", "codex-x86_64-unknown-linux-musl", "codex-aarch64-unknown-linux-musl",
	"codex-x86_64-apple-darwin", "codex-aarch64-apple-darwin",
}

func listPlaces(site agents.Search) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		dir := filepath.Join(root, "thread-writer-locks")
		places = append(places,
			locks.Place{Dir: dir, Kind: "thread lock", Match: agents.Suffixed(".lock"), Parse: func(c locks.Content) []locks.Claim {
				return []locks.Claim{{
					LockOnly: true, Removal: locks.Removal{Coordinator: filepath.Join(dir, ".coordination.lock")},
					Conversation: locks.Conversation{SessionID: agents.AsSessionID(strings.TrimSuffix(c.Name(), ".lock")), Root: root},
				}}
			}},
			locks.Place{Dir: filepath.Join(root, "app-server-daemon"), Kind: "daemon pid file", Match: agents.Suffixed(".pid"), Parse: parseDaemon})
	}
	return places
}

func parseDaemon(c locks.Content) []locks.Claim {
	claim, doc := locks.JSONClaim(c, "pid")
	claim.Role, claim.NeverLocked = locks.Daemon, true
	claim.Activity.Name = "codex " + strings.ReplaceAll(strings.TrimSuffix(c.Name(), ".pid"), "-", " ")
	identity := doc.Get("processIdentity")
	claim.Origin.Boot = identity.Get("bootId").Str
	claim.Start = locks.StartOf(identity.Get("startTicks"))
	if identity.Get("startSeconds").Exists() {
		micros := identity.Get("startSeconds").Uint()*1e6 + identity.Get("startMicroseconds").Uint()
		claim.Start = locks.Start{Kind: locks.StartMicros, Value: micros}
	}
	return []locks.Claim{claim}
}

// classify counts a terminal as a helper, since only the thread lock tells a client from an owner.
// An ephemeral run takes no lock, so it is the one runner.
func classify(p agents.Process) (agents.Recognition, bool) {
	native := slices.Contains(programs, p.Base())
	args := p.Args()
	s, command := agents.Recognition{Part: agents.Helper, Conversation: flagTable.Launch(args)}, cmdline.First(flagTable.Parse(args).Commands)
	s.Conversation.Headless = command == "exec" || command == "e" || command == "review"
	if i := slices.Index(args, "resume"); i >= 0 {
		for _, arg := range args[i:] {
			s.Conversation.SessionID = cmp.Or(s.Conversation.SessionID, agents.AsUUID(arg))
		}
	}
	controlsServer := cmdline.Has(args, "proxy", "stop", "start", "restart", "status", "version")
	isAppServer := !s.Conversation.Headless && slices.Contains(args, "app-server") && !controlsServer
	switch {
	// The binary doubles as its sandbox and its patch tool, under their names.
	case !native || !slices.Contains(programs, proc.UsualName(cmdline.First(p.Argv))):
	case isAppServer, cmdline.First(args) == "mcp-server":
		s = agents.Recognition{Part: agents.Server, Private: !isSharedDaemon(args)}
	case s.Conversation.Headless && cmdline.Has(args, "--ephemeral"):
		s.Part = agents.Runner
	default:
		s.Client = !s.Conversation.Headless && !slices.Contains(otherCommands, cmdline.First(args)) && !cmdline.OnlyInforms(args, "-V")
	}
	return s, true
}

// otherCommands run in a terminal, and show no thread there.
var otherCommands = []string{
	"app-server", "apply", "cloud", "completion", "debug", "doctor", "features", "help", "login", "logout", "mcp", "plugin", "queue",
	"sandbox", "update",
}

// isSharedDaemon tells the server on Codex's own socket, and its updater, from a server that an app started for itself.
func isSharedDaemon(args []string) bool {
	return cmdline.Has(args, "--managed-daemon", "daemon") || cmdline.Option(args, "--listen") == "unix://"
}

func (a codex) describe(c locks.Conversation, look agents.Look) locks.Summary {
	if c.SessionID == "" {
		// Only an ephemeral run holds a conversation without a thread.
		return locks.Summary{Activity: locks.Activity{NoConversation: !c.Headless}}
	}
	path := a.rollouts.find(c.Root, c.SessionID, look.Files)
	s, prompted := look.Files.Summarise("rollout", path, func() locks.Summary { return readRollout(path).Summary })
	index := filepath.Join(c.Root, "session_index.jsonl")
	titled, _ := look.Files.Summarise(c.SessionID, index, func() locks.Summary { return readTitle(index, c.SessionID) })
	s.Activity.Name = cmp.Or(titled.Activity.Name, s.Activity.Name)
	if !prompted {
		s.Activity.State = locks.Idle
		s.Activity.NoConversation = path == "" && s.Activity.Name == "" && leftNoTrace(c, look.Files)
	}
	switch {
	case look.Owner == nil:
	case !prompted && look.Shared && c.Cwd == "":
		s.Conversation.Cwd = agents.AsFolder(a.daemons.thread(c.Root, c.SessionID, look.Owner.PID).Get("cwd").Str)
	case !s.Activity.OpenTurn:
	case s.Activity.Doing != "":
		a.judgeCall(c, look, &s)
	case !c.Headless:
		s.Activity.Trouble = retryOn(look.Screen())
	}
	if !s.Activity.Approval {
		s.Activity.Request = locks.Request{}
	}
	return s
}

// judgeCall asks the daemon, or else the terminal's title. In the rollout, a call that waits for a person looks like one that runs.
func (a codex) judgeCall(c locks.Conversation, look agents.Look, s *locks.Summary) {
	activity := &s.Activity
	var status gjson.Result
	if look.Shared {
		status = a.daemons.thread(c.Root, c.SessionID, look.Owner.PID).Get("status")
	}
	// A title speaks for all threads of its process. If a tool has started since the call, the question may be a sub-agent's.
	if look.Shared || look.LatestTool.After(s.ShellCall) {
		activity.Request = locks.Request{}
	}
	switch flags := status.Get("activeFlags").Raw; {
	case strings.Contains(flags, "waitingOnUserInput"):
		activity.State = locks.Waiting
	case strings.Contains(flags, "waitingOn"):
		open := a.daemons.approval(c.Root, c.SessionID, activity.LastWrite)
		activity.Request, activity.Doing = open.request, cmp.Or(open.brief, activity.Doing)
		agents.AwaitApproval(activity)
	case !status.Exists() && strings.Contains(look.Title(), asksTitle):
		agents.AwaitApproval(activity)
	}
}

// leftNoTrace reports that a thread with no rollout never had one: it is not archived, and no prompt of it is in the history.
func leftNoTrace(c locks.Conversation, files *locks.Reader) bool {
	if _, err := files.List(filepath.Join(c.Root, "sessions")); c.Root == "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	archived, _ := files.List(filepath.Join(c.Root, "archived_sessions"))
	if slices.ContainsFunc(archived, func(name string) bool { return strings.Contains(name, c.SessionID) }) {
		return false
	}
	path := filepath.Join(c.Root, "history.jsonl")
	history, exists := files.Summarise(c.SessionID, path, func() locks.Summary {
		for line := range locks.Backwards(path) {
			if bytes.Contains(line, []byte(c.SessionID)) {
				return locks.Summary{}
			}
		}
		return locks.Summary{Activity: locks.Activity{NoConversation: true}}
	})
	return !exists || history.Activity.NoConversation
}

func readTitle(index, id string) locks.Summary {
	for line := range locks.Backwards(index) {
		if entry := gjson.GetManyBytes(line, "id", "thread_name"); entry[0].Str == id {
			return locks.Summary{Activity: locks.Activity{Name: locks.Excerpt(entry[1].Str)}}
		}
	}
	return locks.Summary{}
}

func find(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	for id, path := range listRollouts(root, files) {
		if strings.HasPrefix(id, prefix) {
			found = append(found, locks.Conversation{SessionID: id, Root: root, Cwd: readStart(path).cwd})
		}
	}
	return found
}

func (a codex) stopper(c locks.Conversation, daemon int, _ string) (*agents.Stopper, error) {
	// An app server that an editor or a launcher started has no control socket.
	if daemon == 0 || !managesDaemon(c.Root, daemon) {
		return nil, nil
	}
	return &agents.Stopper{
		What: "the Codex daemon to end this thread's turn and commands", Why: "the daemon runs other threads too, so it gets no signal",
		OwnerStays: true,
		Request: func(ctx context.Context) error {
			return stopThread(ctx, c.Root, c.SessionID, readRollout(a.rollouts.find(c.Root, c.SessionID, &locks.Reader{})).turn)
		},
	}, nil
}

func resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	path := new(rolloutIndex).find(c.Root, c.SessionID, files)
	if path == "" {
		return proc.Command{}, agents.NeverPrompted("Codex", "codex")
	}
	flags, notes, err := keepPolicy(c, readPolicy(path))
	if err != nil {
		return proc.Command{}, err
	}
	return proc.Command{
		Argv: append([]string{"codex", "resume", c.SessionID}, flags...),
		Dir:  c.Cwd, Env: profile.Env(c.Root, home), Notes: notes,
	}, nil
}

// usesSecret also searches the config and the flags, where a provider can take its key from a variable of any name.
func usesSecret(c locks.Conversation, name string) bool {
	return agents.StartsWithAny(name, []string{"OPENAI_", "CODEX_", "AZURE_OPENAI_"}) ||
		strings.Contains(strings.Join(c.Flags, " "), name) ||
		bytes.Contains(locks.Slurp(filepath.Join(c.Root, "config.toml")), []byte(name))
}
