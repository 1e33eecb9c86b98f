package agents

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/proc"
)

// codex is the Codex CLI. A thread belongs to whoever holds its flock: one
// shared daemon by default, or with --no-daemon the terminal's own process.
type codex struct {
	base
	daemons  *codexDaemons
	rollouts *rolloutIndex
}

func newCodex() codex { return codex{daemons: &codexDaemons{}, rollouts: &rolloutIndex{}} }

const codexProfile = "CODEX_HOME"

var codexPrograms = []string{
	"codex", "codex-x86_64-unknown-linux-musl", "codex-aarch64-unknown-linux-musl", "codex-x86_64-apple-darwin", "codex-aarch64-apple-darwin",
}

func (codex) Name() string { return "codex" }

func (codex) Traits() Traits {
	return Traits{Resumes: true, Programs: codexPrograms, Settings: []string{codexProfile}, Marks: []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID"}, WritesClaims: true}
}

func (codex) Root(home string, env Env) string { return rootFrom(env, codexProfile, home, ".codex") }

func (codex) Places(site Site) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		dir := filepath.Join(root, "thread-writer-locks")
		places = append(places,
			locks.Place{Dir: dir, Kind: "thread lock", Match: suffixed(".lock"), Parse: func(c locks.Content) []locks.Claim {
				return one(locks.Claim{
					LockOnly: true, Removal: locks.Removal{Coordinator: filepath.Join(dir, ".coordination.lock")},
					Conversation: locks.Conversation{SessionID: sessionID(strings.TrimSuffix(c.Name(), ".lock")), Root: root},
				})
			}},
			locks.Place{Dir: filepath.Join(root, "app-server-daemon"), Kind: "daemon pid file", Match: suffixed(".pid"), Parse: parseCodexDaemon})
	}
	return places
}

func parseCodexDaemon(c locks.Content) []locks.Claim {
	claim, doc := locks.JSONClaim(c, "pid")
	claim.Role, claim.NeverLocked = locks.Daemon, true
	claim.Activity.Name = "codex " + strings.ReplaceAll(strings.TrimSuffix(c.Name(), ".pid"), "-", " ")
	identity := doc.Get("processIdentity")
	claim.Origin.Boot = identity.Get("bootId").Str
	if claim.Start = locks.StartOf(identity.Get("startTicks")); identity.Get("startSeconds").Exists() {
		claim.Start = locks.Start{Kind: locks.StartMicros, Value: identity.Get("startSeconds").Uint()*1e6 + identity.Get("startMicroseconds").Uint()}
	}
	return one(claim)
}

// Recognise makes a terminal a helper, since its arguments cannot tell a client
// from an owner. The lock does. Only an ephemeral run takes none.
func (codex) Recognise(p proc.Program) (Sighting, bool) {
	native := slices.Contains(codexPrograms, p.Base())
	if !native && !runsPackage(p, "@openai/codex") {
		return Sighting{}, false
	}
	args := p.Args()
	s, command := Sighting{Part: Helper, Conversation: codexFlags.launch(args)}, firstArg(codexFlags.parse(args).commands)
	s.Conversation.Headless = command == "exec" || command == "e" || command == "review"
	if i := slices.Index(args, "resume"); i >= 0 {
		for _, arg := range args[i:] {
			s.Conversation.SessionID = cmp.Or(s.Conversation.SessionID, uuid(arg))
		}
	}
	switch {
	// The binary doubles as its sandbox and its patch tool, under their names.
	case !native || !slices.Contains(codexPrograms, filepath.Base(firstArg(p.Argv))):
	case !s.Conversation.Headless && slices.Contains(args, "app-server") && !hasFlag(args, "proxy", "stop", "start", "restart", "status", "version"), firstArg(args) == "mcp-server":
		s = Sighting{Part: Server}
	case s.Conversation.Headless && hasFlag(args, "--ephemeral"):
		s.Part = Runner
	}
	return s, true
}

func (codex) Mark(env Env) (Mark, bool) {
	id := sessionID(env["CODEX_THREAD_ID"])
	return Mark{SessionID: id}, id != ""
}

func (a codex) Describe(c locks.Conversation, look Look) locks.Summary {
	if c.SessionID == "" {
		return locks.Summary{}
	}
	path := a.rollouts.find(c.Root, c.SessionID, look.Files)
	s, prompted := look.Files.Summarise("rollout", path, func() locks.Summary { return readRollout(path).Summary })
	index := filepath.Join(c.Root, "session_index.jsonl")
	titled, _ := look.Files.Summarise(c.SessionID, index, func() locks.Summary { return codexTitle(index, c.SessionID) })
	s.Activity.Name = cmp.Or(titled.Activity.Name, s.Activity.Name)
	if !prompted {
		s.Activity.State = locks.Idle
	}
	// In the rollout, a call that waits for approval looks like one that runs.
	inCall := s.Activity.OpenTurn && s.Activity.Doing != ""
	switch {
	case look.Owner == nil:
	case look.Shared && (inCall || !prompted && c.Cwd == ""):
		thread := a.daemons.thread(c.Root, c.SessionID, look.Owner.PID)
		s.Conversation.Cwd = cmp.Or(s.Conversation.Cwd, folder(thread.Get("cwd").Str))
		if inCall && strings.Contains(thread.Get("status.activeFlags").Raw, "waitingOn") {
			awaitApproval(&s.Activity)
		}
	case inCall && strings.Contains(look.Title(), "Action Required"):
		awaitApproval(&s.Activity)
	}
	return s
}

func codexTitle(index, id string) locks.Summary {
	for line := range locks.Backwards(index) {
		if entry := gjson.GetManyBytes(line, "id", "thread_name"); entry[0].Str == id {
			return locks.Summary{Activity: locks.Activity{Name: locks.Excerpt(entry[1].Str)}}
		}
	}
	return locks.Summary{}
}

func (codex) Find(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	for id, path := range listRollouts(root, files) {
		if strings.HasPrefix(id, prefix) {
			found = append(found, locks.Conversation{SessionID: id, Root: root, Cwd: rolloutStart(path).Cwd})
		}
	}
	return found
}

func (a codex) Stopper(c locks.Conversation, daemon int, _ string) (*Stopper, error) {
	// An app server that an editor or a launcher started has no control socket.
	if daemon == 0 || !managesDaemon(c.Root, daemon) {
		return nil, nil
	}
	return &Stopper{
		What: "the Codex daemon to end this thread's turn and commands", Why: "the daemon runs other threads too, so it gets no signal",
		OwnerStays: true,
		Request: func(ctx context.Context) error {
			return stopThread(ctx, c.Root, c.SessionID, readRollout(a.rollouts.find(c.Root, c.SessionID, &locks.Reader{})).turn)
		},
	}, nil
}

func (a codex) Resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	path := new(rolloutIndex).find(c.Root, c.SessionID, files)
	if path == "" {
		return proc.Command{}, neverPrompted("Codex", "codex")
	}
	flags, notes, err := keepCodexPolicy(c, readCodexPolicy(path))
	if err != nil {
		return proc.Command{}, err
	}
	return proc.Command{
		Argv: append([]string{"codex", "resume", c.SessionID}, flags...),
		Dir:  c.Cwd, Env: profileEnv(codexProfile, c.Root, a.Root(home, nil)), Notes: notes,
	}, nil
}
