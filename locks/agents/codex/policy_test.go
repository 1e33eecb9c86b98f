package codex

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
)

func TestACodexThreadComesBackWithNoMoreThanItWasAllowed(t *testing.T) {
	const (
		readsAll = `{"path":{"type":"special","value":{"kind":"root"}},"access":"read"}`
		project  = `,{"path":{"type":"path","path":"/p"},"access":"write"},{"path":{"type":"path","path":"/p/.git"},"access":"read"}`
		temp     = `,{"path":{"value":{"kind":"slash_tmp"}},"access":"write"},{"path":{"value":{"kind":"tmpdir"}},"access":"write"}`
		denied   = `,{"path":{"type":"path","path":"/p/secrets"},"access":"deny"}`
		named    = `"active_permission_profile":{"id":"mine"},`
		daemon   = "in the daemon"
		refused  = "refused"
	)
	turn := func(approval, sandbox string) string {
		return `{"type":"turn_context","payload":{"approval_policy":"` + approval + `","sandbox_policy":{"type":"` + sandbox + `"}}}` + "\n"
	}
	applied := func(more, entries string) string {
		return `{"type":"event_msg","payload":{"type":"thread_settings_applied","thread_settings":{"cwd":"/p","approval_policy":"on-request",` + more +
			`"permission_profile":{"type":"managed","network":"restricted","file_system":{"entries":[` + entries + `]}}}}}` + "\n"
	}
	for name, c := range map[string]struct{ launch, record, config, want string }{
		"a daemon's thread":   {daemon, turn("never", readOnly), "", "--sandbox read-only --ask-for-approval never"},
		"a later change":      {daemon, turn("never", fullAccess) + applied("", readsAll), "", "--sandbox read-only --ask-for-approval on-request"},
		"a workspace":         {daemon, applied("", readsAll+project+temp), "", "--sandbox workspace-write --ask-for-approval on-request"},
		"no sandbox":          {daemon, turn("never", fullAccess), "", "--ask-for-approval never"},
		"a denied path":       {daemon, applied("", readsAll+project+temp+denied), "", refused},
		"a flag in the file":  {daemon, turn("--yolo", readOnly), "", refused},
		"the default profile": {daemon, applied(named, readsAll+denied), `default_permissions = "mine"`, "--ask-for-approval on-request"},
		"another profile":     {daemon, applied(named, readsAll+denied), "", refused},
		"a wider config": {
			daemon, applied("", readsAll+project+temp), "sandbox_workspace_write = {network_access = true, writable_roots = ['/etc']}",
			"--sandbox workspace-write --ask-for-approval on-request -c sandbox_workspace_write.network_access=false -c sandbox_workspace_write.writable_roots=[]",
		},
		"by --sandbox":          {"--no-daemon --sandbox read-only -a never", turn("never", readOnly), "", "--no-daemon --sandbox read-only -a never"},
		"by -c":                 {"-c sandbox_mode=read-only -a never", turn("never", readOnly), "", "-c sandbox_mode=read-only -a never"},
		"narrowed in session":   {"--yolo -m big", turn("on-request", readOnly), "", "-m big --sandbox read-only --ask-for-approval on-request"},
		"widened in session":    {"-s read-only -a never", turn("on-request", fullAccess), "", "-s read-only -a never"},
		"exec":                  {"-m big exec hello", turn("never", readOnly), "", "-m big --sandbox read-only --ask-for-approval never"},
		"exec with no record":   {"exec hello", "{}\n", "", "--sandbox read-only"},
		"around the subcommand": {"-m a -c x=1 resume -m b -c y=2", "{}\n", "", "-c x=1 -m b -c y=2"},
	} {
		root := t.TempDir()
		agenttest.Put(t, filepath.Join(root, "sessions", "2026", "01", "02", "rollout-2026-01-02T03-04-05-"+agenttest.SomeID+".jsonl"), c.record)
		agenttest.Put(t, filepath.Join(root, "config.toml"), c.config)
		thread := locks.Conversation{SessionID: agenttest.SomeID, Root: root}
		if c.launch != daemon {
			recognition, _ := agents.New(Definition()).Recognise(proc.Program{Exe: "/bin/codex", Argv: agenttest.Split("codex " + c.launch)})
			thread.Fill(recognition.Conversation)
		}
		command, err := agents.New(Definition()).Resume(thread, root, &locks.Reader{})
		if refusal := new(agents.Obstacle); errors.As(err, &refusal) != (c.want == refused) {
			t.Errorf("%s: %q, %v", name, command.Argv, err)
		} else if want := agenttest.Split("codex resume " + agenttest.SomeID + " " + c.want); err == nil && !slices.Equal(command.Argv, want) {
			t.Errorf("%s: %q, want %q", name, command.Argv, want)
		}
	}
}
