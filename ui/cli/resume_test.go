package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

const paneKey = "madeup-0815-value"

// diedInPane starts a stand-in in a pane that alone has its key, and kills it once it has been seen.
func (h home) diedInPane() (proctest.Terminal, string) {
	h.t.Helper()
	id := proctest.UUID()
	pane := h.Terminal("agent", "export ANTHROPIC_API_KEY="+paneKey+"; clear; STANDIN_SERVER='exec sleep 600' claude --session-id "+id, 120, 30)
	h.Adopt(h.liveOwner(id).PID).Kill()
	pane.See(`^\$ ?$`)
	return pane, id
}

// liveOwner waits until a marker shows a session's owner.
func (h home) liveOwner(id string) (owner proc.Identity) {
	h.t.Helper()
	proctest.Eventually(h.t, id+" is live", func() bool {
		for _, row := range decode[model.Snapshot](h.run("ls", "--json")).Sessions {
			if row.SessionID == id && row.Status == model.Live && row.Claims[0].Path != "" {
				owner = row.Processes[0].Identity
			}
		}
		return !owner.IsZero()
	})
	return owner
}

func TestResumeUsesTheOldPaneAndTheKeyThatOnlyItHas(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	pane, id := h.diedInPane()
	h.Tmux("send-keys", "-t", "=agent:", "-l", "touch half-typed")
	pane.See("half-typed")
	h.run("resume", id, "--detach", "--yes").exits(0).prints(`ANTHROPIC_API_KEY.*its pane's shell`).prints(`Done: resumed .* in its old pane agent:0.0`)
	if env := proc.WholeEnvironment(h.liveOwner(id)); env["ANTHROPIC_API_KEY"] != paneKey || env["TMUX_PANE"] != "%0" {
		t.Errorf("it runs in pane %q, with the key %q", env["TMUX_PANE"], env["ANTHROPIC_API_KEY"])
	}
	if proctest.Exists(h.Path("proj/half-typed")) || strings.Contains(pane.Screen(), paneKey) {
		t.Errorf("the half-typed line ran, or the key was typed:\n%s", pane.Screen())
	}
}

func TestNothingIsTypedIntoAPaneThatIsInUse(t *testing.T) {
	t.Parallel()
	for name, occupy := range map[string]func(home, proctest.Terminal){
		"a program": func(_ home, pane proctest.Terminal) { pane.Say("sh -c 'echo busy$$; read answer'"); pane.See(`busy\d`) },
		"copy mode": func(h home, _ proctest.Terminal) { h.Tmux("copy-mode", "-t", "=agent:") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			pane, id := h.diedInPane()
			occupy(h, pane)
			before := pane.Screen()
			h.run("resume", id, "--detach", "--yes").exits(3).complains("ANTHROPIC_API_KEY")
			caller := h.command("resume", id, "--detach", "--yes")
			caller.Env = append(caller.Env, "ANTHROPIC_API_KEY="+paneKey)
			h.finish(caller).exits(0).prints("Done: resumed .* in tmux window")
			if proc.WholeEnvironment(h.liveOwner(id))["ANTHROPIC_API_KEY"] != paneKey || pane.Screen() != before {
				t.Errorf("the caller's key did not arrive, or the old pane changed:\n%s", pane.Screen())
			}
		})
	}
}

func TestAResumeIsRefusedIfThePanesShellHasLostTheKey(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	pane, id := h.diedInPane()
	pane.Say("unset ANTHROPIC_API_KEY; echo done$$")
	pane.See(`done\d+\n\$`)
	h.run("resume", id, "--detach", "--yes").exits(3).complains("ANTHROPIC_API_KEY")
	if markers, _ := filepath.Glob(h.Path(".claude/sessions/*.json")); len(markers) != 1 || strings.Contains(h.Read("launches"), "--resume") {
		t.Errorf("something was touched: %q, %q", markers, h.Read("launches"))
	}
}

func TestALaunchOwnsItsSessionEvenIfTheResumeIsKilled(t *testing.T) {
	t.Parallel()
	proctest.Need(t, "tmux")
	for _, blow := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		h := newHome(t)
		// The tool never writes its lock.
		tool := h.Write("slow.sh", `echo $$ >>"$HOME/started"; exec sleep 600`)
		h.Write(".config/agentwall/config.toml", fmt.Sprintf(`[[source]]
name = "slow"
glob = "~/.slow/*.json"
pid = "pid"
session_id = "@name"
resume = ["sh", %q, "{session_id}"]`, tool))
		h.Write(".slow/first.json", fmt.Sprintf(`{"pid": %d}`, proctest.DeadPID(0)))
		resume := h.Launch(h.command("resume", "first", "--detach", "--yes"))
		launched := h.AwaitPID("started")
		resume.Signal(blow)
		if exit := resume.Wait(); blow == syscall.SIGINT && exit != (proc.Exit{}) {
			t.Errorf("a slow start was reported as a failure: %v", exit)
		}
		h.run("resume", "first", "--detach", "--yes").exits(3).complains("started by a resume")
		h.run("ls").prints(`slow +live .*starting`)
		launched.Kill()
		h.run("resume", "first", "--detach", "--dry-run").exits(0)
		if starts := strings.Count(h.Read("started"), "\n"); starts != 1 {
			t.Errorf("it was started %d times", starts)
		}
	}
}
