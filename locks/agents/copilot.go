package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"agentwall/locks"
	"agentwall/proc"
)

// copilot is the GitHub Copilot CLI.
type copilot struct{ base }

const copilotProfile = "COPILOT_HOME"

var copilotCommands = strings.Fields("app login help init config update version workflow sessions memories plugin mcp skill instruction lsp sandbox completion")

func (copilot) Name() string { return "copilot" }

func (copilot) Traits() Traits {
	return Traits{
		Resumes:  true,
		Programs: []string{"copilot"}, Settings: []string{copilotProfile},
		Marks: []string{"COPILOT_LOADER_PID", "COPILOT_AGENT_SESSION_ID", "COPILOT_CLI"}, WritesClaims: true,
	}
}

func (copilot) Root(home string, env Env) string {
	return rootFrom(env, copilotProfile, home, ".copilot")
}

// Places leaves out the package cache, whose inuse files look the same and are no sessions.
func (copilot) Places(site Site) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		state := filepath.Join(root, "session-state")
		places = append(places, locks.Place{Dir: state, Match: ValidID}, idePlace(filepath.Join(root, "ide"), "pid"))
		ids, _ := site.Files.List(state)
		for _, id := range ids {
			if ValidID(id) {
				places = append(places, locks.Place{
					Dir: filepath.Join(state, id), Kind: "session lock", Sparse: true, Match: copilotLockName,
					Parse: func(c locks.Content) []locks.Claim { return one(parseCopilotLock(c, root, id)) },
				})
			}
		}
	}
	return places
}

func copilotLockName(name string) bool {
	return strings.HasPrefix(name, "inuse.") && strings.HasSuffix(name, ".lock")
}

func parseCopilotLock(c locks.Content, root, id string) locks.Claim {
	claim, stem := locks.TextClaim(c.Text()), strings.TrimSuffix(c.Name(), ".lock")
	claim.NamePID, claim.HoldFile = pidIn(strings.TrimPrefix(stem, "inuse.")), stem+".hold"
	claim.Removal.Companions = []string{filepath.Join(filepath.Dir(c.Path), claim.HoldFile)}
	claim.Conversation = locks.Conversation{SessionID: id, Root: root}
	return claim
}

// Recognise wants a second sign, since AWS has a copilot too.
func (copilot) Recognise(p proc.Program) (Sighting, bool) {
	args := p.Args()
	id := cmp.Or(uuid(option(args, "--resume", "-r")), uuid(option(args, "--session-id")))
	packaged := strings.Contains(p.Exe, "/@github/copilot-") || strings.Contains(p.Exe, "/copilot-cli/")
	if native := p.Base() == "copilot" && (packaged || id != ""); !native {
		return Sighting{Part: Helper}, runsPackage(p, "@github/copilot")
	}
	switch {
	case slices.Contains(copilotCommands, firstArg(args)) || onlyInforms(args, "-v"):
		return Sighting{Part: Helper}, true
	// A server owns what its locks say, and nothing besides.
	case hasFlag(args, "--acp", "--server", "--headless"):
		return Sighting{Part: Helper, Conversation: locks.Conversation{Headless: true}}, true
	}
	c := copilotFlags.launch(args)
	c.SessionID, c.Headless = id, hasFlag(args, "-p", "--prompt")
	return Sighting{Conversation: c}, true
}

func (copilot) Mark(env Env) (Mark, bool) {
	mark := Mark{PID: pidIn(env["COPILOT_LOADER_PID"]), SessionID: sessionID(env["COPILOT_AGENT_SESSION_ID"])}
	return mark, mark != Mark{}
}

func (copilot) Describe(c locks.Conversation, look Look) locks.Summary {
	if c.SessionID == "" {
		return locks.Summary{}
	}
	dir := filepath.Join(c.Root, "session-state", c.SessionID)
	events, workspace := filepath.Join(dir, "events.jsonl"), filepath.Join(dir, "workspace.yaml")
	s, _ := look.Files.Summarise("workspace", workspace, func() locks.Summary { return readCopilotWorkspace(workspace) })
	work, _ := look.Files.Summarise("events", events, func() locks.Summary { return readCopilotEvents(events) })
	work.Activity.Fill(s.Activity)
	s.Activity = work.Activity
	s.Activity.State = cmp.Or(s.Activity.State, locks.Idle)
	return s
}

func readCopilotWorkspace(path string) locks.Summary {
	var workspace struct{ Cwd, Name string }
	_ = yaml.Unmarshal(locks.Slurp(path), &workspace) // what cannot be read stays unknown
	return locks.Summary{Conversation: locks.Conversation{Cwd: folder(workspace.Cwd)}, Activity: locks.Activity{Name: locks.Excerpt(workspace.Name)}}
}

func readCopilotEvents(path string) locks.Summary {
	var a locks.Activity
	var finished []string
	waiting := false
	for line := range locks.Backwards(path) {
		event := gjson.ParseBytes(line)
		kind, data := event.Get("type").Str, event.Get("data")
		switch {
		case kind == "session.usage_record" && a.Tokens == 0:
			a.Model, a.Tokens, a.Window = locks.Excerpt(data.Get("usage.model").Str), int(data.Get("usage.inputTokens").Int()), int(data.Get("usage.maxPromptTokens").Int())
		case a.State != "":
		case kind == "permission.completed":
			finished = append(finished, data.Get("requestId").Str)
		case kind == "tool.execution_complete":
			finished = append(finished, data.Get("toolCallId").Str)
		case kind == "permission.requested":
			waiting = waiting || !slices.Contains(finished, data.Get("requestId").Str)
		case kind == "tool.execution_start" && a.Doing == "" && !slices.Contains(finished, data.Get("toolCallId").Str):
			a.Doing = describeCall(data.Get("toolName").Str, data.Get("arguments"))
		case kind == "assistant.turn_start", kind == "user.message":
			a.State, a.OpenTurn, a.Since = locks.Working, true, locks.Time(event.Get("timestamp"))
		case slices.Contains([]string{"assistant.turn_end", "abort", "session.start", "session.resume", "session.error"}, kind):
			a.State, a.Doing, a.Since = locks.Idle, "", locks.Time(event.Get("timestamp"))
		}
		if a.State != "" && a.Tokens > 0 {
			break
		}
	}
	if waiting && a.OpenTurn {
		awaitApproval(&a)
	}
	return locks.Summary{Activity: a}
}

func (copilot) Find(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	ids, _ := files.List(filepath.Join(root, "session-state"))
	for _, id := range ids {
		if strings.HasPrefix(id, prefix) && ValidID(id) {
			workspace := readCopilotWorkspace(filepath.Join(root, "session-state", id, "workspace.yaml"))
			found = append(found, locks.Conversation{SessionID: id, Root: root, Cwd: workspace.Conversation.Cwd})
		}
	}
	return found
}

func (a copilot) Resume(c locks.Conversation, home string, _ *locks.Reader) (proc.Command, error) {
	if _, err := locks.Stat(filepath.Join(c.Root, "session-state", c.SessionID, "events.jsonl")); err != nil {
		return proc.Command{}, neverPrompted("Copilot", "copilot")
	}
	return proc.Command{
		Argv: copilotFlags.resume(c, "copilot", "--resume="+c.SessionID),
		Dir:  c.Cwd, Env: profileEnv(copilotProfile, c.Root, a.Root(home, nil)), Silent: true,
	}, nil
}

func (copilot) Calls(root string, since time.Time) (calls []Call) {
	for path, parts := range recordsSince(filepath.Join(root, "session-state"), since) {
		calls = append(calls, readCalls(path, Call{SessionID: sessionID(parts[0])}, since, func(l *callLog, line gjson.Result, at time.Time) {
			switch data := line.Get("data"); line.Get("type").Str {
			case "tool.execution_start":
				l.template.SubAgent = data.Get("parentToolCallId").Str != ""
				l.started(data.Get("toolCallId").Str, describeCall(data.Get("toolName").Str, data.Get("arguments")), at)
			case "tool.execution_complete":
				l.ended(data.Get("toolCallId").Str, at)
			}
		})...)
	}
	return calls
}
