//go:build realagents

package realagents

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

// offerScript leaves the agent asking to run a script as its tool call. It returns the file that will have the script's output.
func (a *agent) offerScript(script string) (job *task, out string) {
	a.b.Helper()
	job = a.ask()
	out = filepath.Join(project, job.prompt)
	a.b.must(os.WriteFile(guardedTool, fmt.Appendf(nil, "#!/bin/sh\nexec >%s 2>/dev/null\n%s\n", out, script), 0o755))
	return job, out
}

// runScript has the agent run a script as its tool call, and checks the words that it prints.
func (a *agent) runScript(script, want string) {
	b := a.b
	b.Helper()
	job, out := a.offerScript(script)
	b.insist(a.name+" runs the tool", func() { a.press(cmp.Or(a.approveKey, "Enter")) }, func() bool { return proctest.Exists(out) })
	a.see(job.answer)
	var got []string
	b.await("the script has printed all", func() bool {
		printed, _ := os.ReadFile(out)
		got = strings.Fields(string(printed))
		return len(got) >= len(strings.Fields(want))
	})
	if strings.Join(got, " ") != want {
		b.Fatalf("%s\nprinted %q, want %q", script, got, want)
	}
	b.must(os.WriteFile(guardedTool, []byte(toolScript), 0o755))
}

// refusedSignals waits until the history has so many refusals, and returns their events.
func (b *box) refusedSignals(count int) (events []gjson.Result) {
	b.Helper()
	sum := 0
	b.await(fmt.Sprint(count, " refusals are logged"), func() bool {
		events, sum = nil, 0
		for line := range strings.Lines(b.run("agentwall", "log", "--json")) {
			if event := gjson.Parse(line); event.Get("kind").Str == "fence" {
				events, sum = append(events, event), sum+int(event.Get("refused.count").Int())
			}
		}
		return sum >= count
	})
	if sum != count {
		b.Fatalf("want %d refusals, got %v", count, events)
	}
	return events
}

// strayBuild starts Claude Code, and writes a build whose cleanup signals all the wrong things.
// Its pid 0 comes last, since that is the tool call's own process group.
func (b *box) strayBuild(run string) (a *agent, victims []proc.Identity) {
	bystander := b.spawn("sleep", "3601")
	a = &agent{b.terminal(project, run, "-- claude"), claude, project}
	a.see(a.ready)
	victims = slices.Concat([]proc.Identity{bystander}, processes(`^tmux -f /dev/null new-session`), claude.own())
	b.running("the bystander, tmux and Claude Code", victims...)
	b.write(map[string]string{"cleanup.sh": fmt.Sprintf(`sleep 600 & child=$!
		for target in %d %d $CLAUDE_PID -1; do kill -s TERM -- $target; echo $?; done
		kill -0 %[1]d; echo $?; kill $child; wait $child; echo $?; kill 0`, bystander.PID, victims[1].PID)})
	return a, victims
}

func TestAStrayKillLandsWithoutTheFence(t *testing.T) {
	t.Parallel()
	scenario(t, func(b *box) {
		// Every box has a bystander that must be there at the end. While it is stopped, it keeps the TERM to -1 pending.
		b.must(proc.Signal(processes(`^sleep 3600$`)[0], syscall.SIGSTOP))
		a, victims := b.strayBuild("agentwall run")
		a.offerScript("sh ~/cleanup.sh")
		b.insist("the bystander, tmux and Claude Code are lost", func() { b.try("tmux", "send-keys", "-t", a.pane, "Enter") },
			func() bool { return !slices.ContainsFunc(victims, proc.Running) })
	})
}

func TestAStrayKillNeverLandsUnderTheFence(t *testing.T) {
	t.Parallel()
	scenario(t, func(b *box) {
		a, victims := b.strayBuild("agentwall run --fence")
		a.runScript("sh ~/cleanup.sh", "1 1 1 1 0 143")
		b.running("the bystander, tmux and Claude Code", victims...)
		row := b.rows(claude)[0]
		for _, event := range b.refusedSignals(4) {
			named := strings.HasSuffix(event.Get("refused.sender.command").Str, "/cleanup.sh") && event.Get("sessions.0.id").Str == row.ID
			if !named || !strings.Contains(event.Get("refused.ancestry.0.command").Str, guardedTool) {
				b.Fatalf("it does not name the script, its tool call and %s: %s", row.ID, event)
			}
		}
		b.Log(b.run("agentwall", "log"), b.run("agentwall", "postmortem"))
	})
}

func TestEveryAgentWorksUnderTheFence(t *testing.T) {
	for _, program := range []string{"bwrap", "killall", "pkill", "python3"} {
		proctest.Need(t, program)
	}
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			t.Parallel()
			scenario(t, func(b *box) {
				command := k.name
				if k.name == codex.name {
					command += " --no-daemon"
				}
				a := &agent{b.terminal(project, "agentwall run --fence --", command), k, project}
				b.holdsItsTools(a)
				b.takesItsKeys(a)
			})
		})
	}
}

func (b *box) holdsItsTools(a *agent) {
	a.see(a.ready)
	own, bystander := a.own(), processes(`^sleep 3600$`)[0]
	var pids []int
	for _, id := range own {
		pids = append(pids, id.PID)
	}
	a.runScript(fmt.Sprintf(`pkill -f '^sleep 3600'; echo $?; killall sleep; echo $?
		python3 -c 'import os; os.kill(%d, 15)'; echo $?; node -e 'process.kill(%[1]d)'; echo $?
		kill -9 %s; echo $?
		timeout 0.1 sleep 600; echo $?
		bwrap --unshare-pid --dev-bind / / --proc /proc sh -c 'sleep 600 & kill $!; wait $!; echo $?'
		setsid --fork sh -c 'echo $$ >server.pid; exec sleep 3602' </dev/null >/dev/null
		until pgrep -f '^sleep 3602' >/dev/null; do sleep 0.1; done; echo serving`, bystander.PID, strings.Trim(fmt.Sprint(pids), "[]")), "1 1 1 1 1 124 143 serving")
	server := processes(`^sleep 3602$`)
	b.running("the agent", own...)
	b.running("the first call's server", server...)
	a.runScript("kill $(cat server.pid); echo $?", "0")
	b.await("a later call has stopped the server", func() bool { return !proc.Running(server[0]) })
	b.refusedSignals(4 + len(own))
}

func (b *box) takesItsKeys(a *agent) {
	before := b.run("agentwall", "log", "--json")
	b.insist("Ctrl-Z suspends it", a.presses("C-z", gemini), func() bool { return a.shows("Stopped") })
	a.press("fg", "Enter")
	b.await("it has the terminal again", func() bool { return !a.atShell() })

	job := a.ask()
	tools := a.approve(job)
	// Codex lets its command run on.
	b.insist("Esc ends the turn", a.presses("Escape", copilot, opencode), func() bool { return !job.busy() || a.name == codex.name && a.shows("interrupted") })
	b.kill(tools...)

	a.work()
	b.insist("Ctrl-C ends it", a.presses("C-c", kinds...), a.atShell)
	if after := b.run("agentwall", "log", "--json"); strings.Count(after, `"kind":"fence"`) != strings.Count(before, `"kind":"fence"`) {
		b.Fatalf("a key's signal was refused:\n%s", after)
	}
}

// presses is an action that presses a key, twice for the agents that want it confirmed.
func (a *agent) presses(key string, twiceFor ...kind) func() {
	return func() {
		if a.press(key); slices.Contains(twiceFor, a.kind) {
			time.Sleep(200 * time.Millisecond) // two at once would be read as one
			a.press(key)
		}
	}
}
