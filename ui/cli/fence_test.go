package cli_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/fence"
	"agentwall/proc/proctest"
)

func newFencedHome(t *testing.T) home {
	t.Helper()
	t.Parallel()
	if err := fence.Check(); err != nil {
		proctest.Unavailable(t, err.Error())
	}
	return newHome(t)
}

// fencedTool runs a script as the child of a fenced command.
func (h home) fencedTool(script string) outcome {
	return h.run("run", "--fence", "--name", "job", "sh", "-c", `sh -c "$0"; exit`, script)
}

func (h home) supervisors() []proc.Identity {
	return slices.DeleteFunc(h.Processes(), func(id proc.Identity) bool {
		p, _ := proc.Lookup(id.PID)
		return p.Comm != fence.SupervisorName
	})
}

func (h home) awaitNoSupervisor() {
	h.t.Helper()
	proctest.Eventually(h.t, "the supervisor has left", func() bool { return len(h.supervisors()) == 0 })
}

func (h home) fenceEvents() []model.Event {
	return slices.DeleteFunc(history.Open(h.runState()).Recent(), func(e model.Event) bool { return e.Kind != model.EventFence })
}

func (h home) awaitFile(name, want string) {
	h.t.Helper()
	proctest.Eventually(h.t, name+" is written", func() bool { return strings.HasSuffix(h.Read(name), "\n") })
	if got := strings.TrimSpace(h.Read(name)); got != want {
		h.t.Fatalf("%s has %q, want %q", name, got, want)
	}
}

func TestARefusedSignalShowsEverywhereAndAResumeIsFencedAgain(t *testing.T) {
	h := newFencedHome(t)
	proctest.Need(t, "tmux")
	script := h.Write("cleanup.sh", `kill `+h.Bystander.Number()+`; echo $? > ~/status`)
	cmd := h.ClaudeCommand(proctest.Claude{Name: "billing", Tool: `until [ -e ~/go ]; do sleep 0.05; done; sh ` + script + ` --password hunter2hunter2; sleep 600`})
	id := cmd.Args[2]
	run := h.command(slices.Concat([]string{"run", "--fence", "--"}, cmd.Args)...)
	run.Env = cmd.Env
	h.Launch(run)
	isFenced := func() bool {
		rows := h.wallRows()
		return len(rows) == 1 && rows[0].SessionID == id && rows[0].Fence != nil && rows[0].Fence.Refused == 0
	}
	proctest.Eventually(t, "the row has its fence", isFenced)
	h.Write("go", "")
	h.awaitFile("status", "1")
	proctest.Eventually(t, "the refusal is logged", func() bool { return len(h.fenceEvents()) == 1 })

	if row := h.wallRows()[0]; !row.Has(model.StraySignal) || !strings.HasPrefix(row.Note(row.Since.Time), "fence refused SIGTERM to sleep") {
		t.Errorf("the row is %+v", row)
	}
	sentence := fmt.Sprintf("billing: the fence refused SIGTERM to pid %d sleep", h.Bystander.PID)
	for _, o := range []outcome{
		h.run("log").prints(`fence +` + sentence + `: sent by sh \S+cleanup.sh .*\[claude:.*\n +under pid \d+: \S*sh -c 'until`),
		h.run("postmortem").prints(`no session died`).prints(sentence + `\n +sent by pid \d+: sh \S+cleanup.sh`),
		h.run("log", "--json").prints(`"refused":\{.*"signal":"SIGTERM","call":"kill","reach":"process","why":"outside".*cleanup.sh`),
		h.run("ls", "--json").prints(`"fence":\{"refused":1,`),
	} {
		if strings.Contains(o.stdout, "hunter2") {
			t.Errorf("%q shows the password", o.args)
		}
	}

	h.run("stop", "--yes", "--pid", fmt.Sprint(h.supervisors()[0].PID)).exits(3).complains("supervisor of a fence")
	h.run("stop", "--yes", id).exits(0)
	h.awaitNoSupervisor()
	h.run("resume", "--yes", "--detach", id).exits(0).prints("under run --fence")
	proctest.Eventually(t, "the row has a new fence", isFenced)
}

func TestAFloodOfRefusalsIsOneSum(t *testing.T) {
	h := newFencedHome(t)
	h.fencedTool(`i=0; while [ $i -lt 200 ]; do kill ` + h.Bystander.Number() + `; i=$((i+1)); done`).exits(0)
	h.awaitNoSupervisor()
	events, sum := h.fenceEvents(), 0
	for _, e := range events {
		sum += e.Refused.Count
	}
	if len(events) > 16 || sum != 200 || events[0].Sessions[0].ID != "run:job" {
		t.Errorf("%d events stand for %d refusals", len(events), sum)
	}
	h.run("log").prints(`refused \d+ more signals, the last a SIGTERM`)
}

func TestASparedDaemonIsAnsweredAfterItsRunHasGone(t *testing.T) {
	for name, blow := range map[string]func(h home, run, guardian *proctest.Child){
		"run killed":      func(_ home, run, _ *proctest.Child) { run.Kill() },
		"guardian killed": func(_ home, _, guardian *proctest.Child) { guardian.Kill() },
		"stopped":         func(h home, _, _ *proctest.Child) { h.run("stop", "--yes", "run:job").exits(0) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newFencedHome(t)
			proctest.Need(t, "tmux")
			pane := h.Write("pane.sh", `echo $$ > ~/pane; until [ -e ~/go ]; do sleep 0.05; done
				kill $(sleep 600 >/dev/null & echo $!); inside=$?; kill `+h.Bystander.Number()+`; echo $inside $? > ~/status`)
			h.launchRun("--fence --name job", "sh", "-c", `tmux -f /dev/null -S ~/own new-session -d sh `+pane+`; exec sleep 600`)
			run, guardian, command := h.runParts("job")
			h.AwaitPID("pane")
			blow(h, run, guardian)
			awaitAll(run, guardian, command)
			h.Write("go", "")
			h.awaitFile("status", "0 1")
			if h.awaitNoSupervisor(); len(h.fenceEvents()) != 1 {
				t.Errorf("the history has %+v", h.fenceEvents())
			}
		})
	}
}

func TestAKilledSupervisorIsReplaced(t *testing.T) {
	h := newFencedHome(t)
	tool := `until [ -e ~/go ]; do sleep 0.05; done; sleep 600 & kill $!; inside=$?; kill ` + h.Bystander.Number() + `; echo $inside $? > ~/status`
	h.launchRun("--fence --name job", "sh", "-c", `sh -c "$0"; exit`, tool)
	h.runParts("job")
	h.Adopt(h.supervisors()[0].PID).Kill()
	h.Write("go", "")
	h.awaitFile("status", "0 1")
}

func TestAgentwallInsideAFenceExplainsItself(t *testing.T) {
	h := newFencedHome(t)
	h.fencedTool(runLine + `--fence touch ~/ran`).exits(3).complains("inside a fence already")
	if proctest.Exists(h.Path("ran")) {
		t.Error("the command ran")
	}
	h.fencedTool(runLine + `sh -c 'exit 7'`).exits(7)
	outsider := h.Claude(proctest.Claude{})
	h.fencedTool(`agentwall --home "$HOME" stop --yes 2>&1 ` + outsider.ID).exits(1).prints("started inside a fence")
	if !outsider.Running() {
		t.Error("the outsider was stopped")
	}
}

func TestAFenceIsRefusedWhereItCannotBeHad(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	line, why := runLine+`--fence touch ~/ran`, "needs Linux"
	if runtime.GOOS == "linux" {
		line, why = "ulimit -x 100; "+line, "a fence needs"
	}
	h.finish(h.Command(proctest.Need(t, "bash"), "-c", line)).exits(3).complains(why)
	if proctest.Exists(h.Path("ran")) {
		t.Error("the command ran unfenced")
	}
}

func TestAFenceWarnsOfAnAgentWhoseDaemonRunsItsTools(t *testing.T) {
	h := newFencedHome(t)
	for words, want := range map[string]string{
		"npx @openai/codex": "shared daemon", "cline": "shared hub", "claude --bg": "background session",
		"codex --no-daemon": `\A\z`, "claude": `\A\z`,
	} {
		o := h.run(append([]string{"run", "--fence", "true"}, strings.Fields(words)...)...).exits(0)
		o.match("stderr", o.stderr, want)
	}
}

func TestARunAroundAFencedRunKeepsTheFenceForAResume(t *testing.T) {
	h := newFencedHome(t)
	proctest.Need(t, "tmux")
	cmd := h.ClaudeCommand(proctest.Claude{})
	run := h.command(slices.Concat([]string{"run", "--"}, h.command("run", "--fence", "--").Args, cmd.Args)...)
	run.Env = cmd.Env
	h.Launch(run)
	proctest.Eventually(t, "the row has both runs", func() bool {
		rows := h.wallRows()
		return len(rows) == 1 && len(rows[0].Claims) == 3
	})
	h.run("resume", cmd.Args[2], "--replace", "--detach", "--dry-run").exits(0).prints("--fence")
}
