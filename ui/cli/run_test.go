package cli_test

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// runLine is `agentwall run` for a shell.
const runLine = `agentwall --home "$HOME" run `

// detachedTree notes its TERM, and has one child that waits and one that has lost its parent.
const detachedTree = `trap 'echo TERM > ~/got; exit 0' TERM
(sleep 600 & echo $! > ~/detached)
sleep 600 & echo $! > ~/child; echo $$ > ~/command; wait`

func (h home) runState() string { return config.StateDir(h.Dir, nil) }

// runParts waits for a named run, and returns its three processes.
func (h home) runParts(name string) (run, guardian, command *proctest.Child) {
	h.t.Helper()
	var lock agents.RunLock
	proctest.Eventually(h.t, "the run has its name", func() bool {
		lock, _ = agents.ReadRunLock(agents.RunLockPath(h.runState(), name))
		return lock.PID != 0 && proc.Running(lock.Identity)
	})
	return h.Adopt(lock.Run.PID), h.Adopt(lock.Guardian.PID), h.Adopt(lock.PID)
}

// launchRun starts a run from a shell, which is its launcher.
func (h home) launchRun(flags string, argv ...string) *proctest.Child {
	return h.Start(append([]string{"sh", "-c", runLine + flags + ` -- "$@" & wait`, "launcher"}, argv...)...)
}

func (h home) wallRows() []model.Session {
	h.t.Helper()
	return decode[model.Snapshot](h.run("ls", "--json")).Sessions
}

func (h home) oneRow(id string, state model.State) model.Session {
	h.t.Helper()
	rows := h.wallRows()
	if len(rows) != 1 || rows[0].ID != id || rows[0].State != state {
		h.t.Fatalf("want only %s, %s; the wall has %+v", id, state, rows)
	}
	return rows[0]
}

func (h home) runEvents() []model.Event {
	return slices.DeleteFunc(history.Open(h.runState()).Recent(), func(e model.Event) bool { return e.Kind != model.EventRun })
}

func awaitAll(children ...*proctest.Child) {
	for _, child := range children {
		child.Wait()
	}
}

func TestRunEndsItsTree(t *testing.T) {
	for name, blow := range map[string]func(launcher, run, guardian *proctest.Child){
		"launcher killed": func(launcher, _, _ *proctest.Child) { launcher.Kill() },
		"run killed":      func(_, run, _ *proctest.Child) { run.Kill() },
		"run terminated":  func(_, run, _ *proctest.Child) { run.Signal(syscall.SIGTERM) },
		"guardian killed": func(_, _, guardian *proctest.Child) { guardian.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			launcher := h.launchRun("--name job", "sh", "-c", detachedTree)
			run, guardian, command := h.runParts("job")
			h.AwaitPID("command")
			detached, child := h.AwaitPID("detached"), h.AwaitPID("child")
			if row := h.oneRow("run:job", model.Working); len(row.Processes) != 3 {
				t.Errorf("its tree is %+v", row.Processes)
			}
			blow(launcher, run, guardian)
			awaitAll(command, child, detached, run, guardian)
			if got, _ := os.ReadFile(h.Path("got")); string(got) != "TERM\n" {
				t.Error("the command got no TERM")
			}
			if row := h.oneRow("run:job", model.Down); len(row.Claims) != 0 {
				t.Errorf("it left %+v", row.Claims)
			}
			h.run("run", "--name", "job", "true").exits(0)
			if rows := h.wallRows(); len(rows) != 0 {
				t.Errorf("a finished run leaves %+v", rows)
			}
		})
	}
}

func TestRunSurvivesTheKillOfItsGroupToEndWhatHides(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	h := newHome(t)
	script := `(env -i HOME="$HOME" ` + proctest.Need(t, "setsid") + ` /bin/sh -c 'trap "" TERM; echo $$ > ~/hidden; exec sleep 600' &); sleep 600`
	run := h.Launch(h.command("run", "--name", "job", "sh", "-c", script))
	_, guardian, _ := h.runParts("job")
	hidden := h.AwaitPID("hidden")
	began := time.Now()
	if err := syscall.Kill(-run.PID, syscall.SIGKILL); err != nil { // a group that this test made
		t.Fatal(err)
	}
	run.Wait()
	if second := h.run("run", "--name", "job", "true"); hidden.Running() {
		second.exits(3).complains("being ended")
	}
	if hidden.Wait(); time.Since(began) < model.DefaultGrace {
		t.Error("KILL came before the grace was over")
	}
	guardian.Wait()
}

func TestRunSparesAMultiplexerAndWhatIsInIt(t *testing.T) {
	t.Parallel()
	proctest.Need(t, "tmux")
	h := newHome(t)
	script := `tmux -f /dev/null -S ~/own new-session -d '(sleep 600 & echo $! > ~/adrift); echo $$ > ~/pane; exec sleep 600'; echo $$ > ~/command; exec sleep 600`
	launcher := h.launchRun("--name job", "sh", "-c", script)
	_, guardian, command := h.runParts("job")
	h.AwaitPID("command")
	pane, adrift := h.AwaitPID("pane"), h.AwaitPID("adrift")
	launcher.Kill()
	if awaitAll(command, guardian); !pane.Running() || !adrift.Running() {
		t.Errorf("the pane runs: %v; its orphan runs: %v", pane.Running(), adrift.Running())
	}
}

func TestRunKeepsTheTetherOnWhatAFinishedCommandLeft(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	launcher := h.Start("sh", "-c", `out=$(`+runLine+`-- sh -c 'sleep 600 >/dev/null 2>&1 3>&- & echo $!' 2>&1 3>&1); echo $out > ~/left; exec sleep 600`)
	left := h.AwaitPID("left")
	if h.run("ls").exits(0); !left.Running() {
		t.Fatal("it was ended while the launcher lived")
	}
	launcher.Kill()
	left.Wait()
}

func TestRunWithNoTetherOutlivesItsLauncher(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	launcher := h.launchRun("--name job --no-tether", "sleep", "600")
	run, guardian, command := h.runParts("job")
	launcher.Kill()
	h.run("check", "job").exits(0)
	h.run("run", "--name", "job", "true").exits(3).complains("running already")
	h.oneRow("run:job", model.Working)
	run.Kill()
	awaitAll(command, guardian)
}

func TestRunOutlivesTheThreadThatLaunchedIt(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	h := newHome(t)
	script := `import subprocess, sys, threading, time, os
thread = threading.Thread(target=lambda: (subprocess.Popen(sys.argv[1:]), sys.stdin.Read()))
thread.start(); thread.join()
open(os.path.expanduser("~/joined"), "w").write(str(os.getpid())); time.sleep(600)`
	cmd := h.Command(append([]string{proctest.Need(t, "python3"), "-c", script}, h.command("run", "--name", "job", "sleep", "600").Args...)...)
	hold, _ := cmd.StdinPipe()
	launcher := h.Launch(cmd)
	_, _, command := h.runParts("job")
	_ = hold.Close()
	h.AwaitPID("joined")
	if proctest.Within(500*time.Millisecond, func() bool { return !command.Running() }) {
		t.Fatal("a thread's exit ended the command")
	}
	launcher.Kill()
	command.Wait()
}

func TestRunStartsNothingForALauncherThatHasGone(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	h := newHome(t)
	h.Start("sh", "-c", `(while kill -0 $$; do sleep 0.01; done; exec `+runLine+`touch ~/ran 2> ~/said) 2>/dev/null &`).Wait()
	proctest.Eventually(t, "it says why", func() bool {
		said, _ := os.ReadFile(h.Path("said"))
		return strings.Contains(string(said), "--no-tether")
	})
	if _, err := os.Stat(h.Path("ran")); err == nil {
		t.Error("the command ran")
	}
	// As the first process of a namespace, it has a launcher that it cannot see.
	inner := append([]string{proctest.Need(t, "unshare"), "--pid", "--fork", "--mount-proc"}, h.command("run", "sh", "-c", "exit 7").Args...)
	o := h.finish(h.Command(inner...)).exits(7)
	o.match("stderr", o.stderr, "cannot be seen")
}

func TestRunPassesEverythingThrough(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	cmd := h.command("run", "sh", "-c", `cat; echo "$@"; echo err >&2; echo extra >&4; exit 42`, "sh", "--name", "--help", "--token=hunter2")
	from, to, _ := os.Pipe()
	defer from.Close()
	cmd.Stdin, cmd.ExtraFiles = strings.NewReader("in\n"), []*os.File{nil, to}
	o := h.finish(cmd).exits(42)
	_ = to.Close()
	if extra, _ := io.ReadAll(from); o.stdout != "in\n--name --help --token=hunter2\n" || o.stderr != "err\n" || string(extra) != "extra\n" {
		t.Errorf("stdout %q, stderr %q, descriptor 4 %q", o.stdout, o.stderr, extra)
	}
	if events := h.runEvents(); len(events) != 1 || *events[0].Sessions[0].Exit != (proc.Exit{Code: 42}) {
		t.Errorf("the history has %+v", events)
	}
	if out, _ := exec.Command("grep", "-r", "hunter2", h.runState()).Output(); len(out) > 0 {
		t.Errorf("an argument was stored: %s", out)
	}
	if rows := h.wallRows(); len(rows) != 0 {
		t.Errorf("a finished run leaves %+v", rows)
	}
	h.finish(h.Command("sh", "-c", `trap '' HUP INT TSTP; `+runLine+`sh -c 'kill -HUP $$; kill -INT $$; kill -TSTP $$; echo deaf'`)).exits(0).prints("deaf")
	h.finish(h.Command("sh", "-c", `a=$(ls /dev/fd); b=$(`+runLine+`ls /dev/fd); test "$a" = "$b"`)).exits(0)
}

func TestRunDiesOfItsCommandsSignal(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for name, signal := range map[string]syscall.Signal{"KILL": syscall.SIGKILL, "TERM": syscall.SIGTERM, "SEGV": syscall.SIGSEGV, "PIPE": syscall.SIGPIPE, "USR1": syscall.SIGUSR1} {
		want := proc.Exit{Signal: int(signal)}
		if exit := h.Launch(h.command("run", "--name", "job", "sh", "-c", "ulimit -c 0; kill -"+name+" $$")).Wait(); exit != want {
			t.Errorf("after %s, run ended with %v", name, exit)
		}
		if events := h.runEvents(); *events[len(events)-1].Sessions[0].Exit != want {
			t.Errorf("after %s, the history has %+v", name, events)
		}
		h.oneRow("run:job", model.Down)
	}
}

func TestRunSaysWhyACommandDidNotStart(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	script := func(name, text string) string {
		path := h.Write(name, text)
		if err := os.Chmod(path, 0o700); err != nil {
			t.Fatal(err)
		}
		return path
	}
	h.run("run", "--name", "job", "no-such-program").exits(127).complains("no-such-program: command not found")
	h.run("run", "--name", "job", script("lost", "#!/no/such/shell\n")).exits(127).complains("not found")
	h.run("run", "--name", "job", h.Write("text", "")).exits(126).complains("permission denied")
	h.run("run", "--name", "job", h.Dir).exits(126).complains("cannot be run")
	h.run("run", "--name", "job", script("bare", "exit 9\n")).exits(9)
	h.run("run").exits(2).complains("needs a command")
	for _, name := range []string{"", "../x", "-x", ".x", "a b", "a\nb", strings.Repeat("a", 65)} {
		h.run("run", "--name="+name, "true").exits(2).complains("not a valid name")
	}
}

func TestRunKeepsJobControl(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	script := h.Write("job.sh", `trap 'n=$((n+1)); echo "int $n"' INT; echo ready; while :; do read l && echo "got $l"; [ "$l" = stop ] && kill -STOP $$; [ "$l" = end ] && exit 5; l=; done`)
	term := h.Terminal("t", runLine+"sh "+script, 100, 40)
	term.See("ready")
	term.Press("C-c")
	term.See("int 1")
	for i, suspend := range []func(){func() { term.Press("C-z") }, func() { term.Say("stop") }, func() { term.Press("C-z") }} {
		round := string(rune('a' + i))
		suspend()
		term.See(`(?s)` + strings.Repeat(`(Stopped|Suspended).*`, i+1))
		term.Say("fg")
		term.Say(round)
		term.See("got " + round)
	}
	term.Say("end")
	term.See(`got end\n\$`)
	term.Say("echo code $?")
	if screen := term.See("code 5"); strings.Contains(screen, "int 2") {
		t.Errorf("Ctrl-C came twice:\n%s", screen)
	}
}

func TestAStoppedRunRaisesNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.launchRun("--name job", "sh", "-c", detachedTree)
	run, guardian, command := h.runParts("job")
	h.AwaitPID("command")
	detached := h.AwaitPID("detached")
	lock, _ := agents.ReadRunLock(agents.RunLockPath(h.runState(), "job"))
	for _, o := range []outcome{h.run("check", "job", "--json").exits(0), h.run("ls", "--json"), h.run("stop", "job", "--yes").exits(0)} {
		if strings.Contains(o.stdout+o.stderr, lock.Token) {
			t.Errorf("%q shows the token", o.args)
		}
	}
	awaitAll(command, detached, run, guardian)
	if rows := h.wallRows(); len(rows) != 0 {
		t.Errorf("it leaves %+v", rows)
	}
}

func TestAnAgentUnderRunIsOneRowAndResumesUnderRun(t *testing.T) {
	for name, c := range map[string]struct{ flags, wrapper string }{
		"named": {"--name job", ""}, "unnamed": {"", ""}, "in a script": {"--name job", `sh -c '"$@"; exit' sh`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proctest.Need(t, "tmux")
			h, id := newHome(t), proctest.UUID()
			cmd := h.ClaudeCommand(proctest.Claude{ID: id, Tool: `(sleep 600 & echo $! > ~/detached); sleep 600`})
			cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", runLine + c.flags + " -- " + c.wrapper + ` "$@" & wait`, "launcher"}, cmd.Args...)
			launcher, detached := h.Launch(cmd), h.AwaitPID("detached")
			underRun := func() model.Session {
				t.Helper()
				proctest.Eventually(t, "the agent has a row", func() bool {
					return slices.ContainsFunc(h.wallRows(), func(row model.Session) bool { return row.Agent == "claude" && row.Status == model.Live })
				})
				row := h.oneRow("claude:"+id, model.Idle)
				if len(row.Flags) != 0 || !slices.ContainsFunc(row.Claims, func(c model.Claim) bool { return c.Kind == "run lock" && c.Status == model.Live }) {
					t.Fatalf("it is not plainly under run: %+v", row)
				}
				return row
			}
			row := underRun()
			if (row.Name == "job") != (c.flags != "") || !slices.ContainsFunc(row.Processes, func(m model.Member) bool { return m.PID == detached.PID }) {
				t.Errorf("its row is %+v", row)
			}
			launcher.Kill()
			detached.Wait()
			proctest.Eventually(t, "the run has ended", func() bool { return len(h.runEvents()) == 1 })
			if cause := h.oneRow("claude:"+id, model.Down).Cause; cause != "its launcher died" {
				t.Errorf("it is down because %q", cause)
			}
			h.Tmux("new-session", "-d", "sleep 600")
			h.run("resume", "--down", "--detach", "--yes").exits(0).prints("under run")
			underRun()
			h.run("resume", id, "--replace", "--detach", "--yes").exits(0)
			underRun()
		})
	}
}

// The hundred rounds are in the core's tests. These few are of whole processes.
func TestOneOfTwentyRunsTakesAStaleName(t *testing.T) {
	h := newHome(t)
	for range 2 {
		h.launchRun("--name x", "sleep", "600")
		run, guardian, command := h.runParts("x")
		run.Signal(syscall.SIGSTOP)
		guardian.Kill()
		run.Kill()
		command.Kill()
		h.run("check", "x").exits(10)
		var rivals []*proctest.Child
		for range 20 {
			rivals = append(rivals, h.Launch(h.command("run", "--name", "x", "sleep", "600")))
		}
		winner, _, _ := h.runParts("x")
		for _, rival := range rivals {
			if rival.Identity != winner.Identity && rival.Wait().Code != 3 {
				t.Errorf("a rival ended with %v", rival.Wait())
			}
		}
		winner.Signal(syscall.SIGTERM)
		winner.Wait()
	}
}

func TestAfterClearOnlyTheNewConversationGoesDownWithItsRun(t *testing.T) {
	t.Parallel()
	for _, watched := range []bool{true, false} {
		h, first := newHome(t), proctest.UUID()
		if watched {
			h.watch("out")
		}
		launcher := h.launchRun("--name job", proctest.Bin("claude"), "--session-id", first)
		_, _, agent := h.runParts("job")
		live := func(wanted func(id string) bool) (id string) {
			proctest.Eventually(t, "its conversation is the only row", func() bool {
				rows := h.wallRows()
				if len(rows) == 1 && len(rows[0].Claims) == 2 && slices.ContainsFunc(rows[0].Claims, func(c model.Claim) bool { return c.Kind == "session marker" }) {
					id = rows[0].SessionID
				}
				return id != "" && wanted(id)
			})
			return id
		}
		live(func(id string) bool { return id == first })
		agent.Signal(syscall.SIGUSR1)
		second := live(func(id string) bool { return id != first })
		launcher.Kill()
		proctest.Eventually(t, "the run has ended", func() bool {
			return len(h.runEvents()) == 1 && !proctest.Exists(agents.RunLockPath(h.runState(), "job"))
		})
		h.oneRow("claude:"+second, model.Down)
	}
}
