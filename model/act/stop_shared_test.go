package act

import (
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/tree"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func init() {
	standIns["serve"], standIns["dial"], standIns["relay-term"] = serve, dial, relayTerm
	standIns["ssh"], standIns["java"], standIns["sccache"] = sshStandIn, idle, idle
}

// serve listens, and leaves its address and pid in files: serve NAME NETWORK ADDRESS [deaf]. A deaf one accepts nothing.
func serve(args []string) int {
	listener, err := net.Listen(args[1], args[2])
	if err != nil {
		return 1
	}
	_ = os.WriteFile(args[0]+".address", []byte(listener.Addr().String()), 0o600)
	_ = os.WriteFile(args[0], []byte(strconv.Itoa(os.Getpid())), 0o600)
	var held []net.Conn
	defer runtime.KeepAlive(&held)
	for len(args) == 3 && len(held) < 100 {
		client, _ := listener.Accept()
		held = append(held, client)
	}
	defer runtime.KeepAlive(listener)
	return idle(nil)
}

// dial connects to a server as soon as that is up, and then leaves its pid in a file: dial NAME NETWORK SERVER.
func dial(args []string) int {
	for {
		address, _ := os.ReadFile(args[2] + ".address")
		if connection, err := net.Dial(args[1], strings.Replace(string(address), "[::]", "127.0.0.1", 1)); err == nil {
			defer runtime.KeepAlive(connection)
			_ = os.WriteFile(args[0], []byte(strconv.Itoa(os.Getpid())), 0o600)
			return idle(nil)
		}
		_ = exec.Command("sleep", "0.02").Run()
	}
}

// relayTerm runs a command and passes TERM on to it, as npm does.
func relayTerm(args []string) int {
	term := make(chan os.Signal, 1)
	signal.Notify(term, syscall.SIGTERM)
	cmd := exec.Command(args[0], args[1:]...)
	if cmd.Start() != nil {
		return 1
	}
	_ = cmd.Process.Signal(<-term)
	return 0
}

// sshStandIn is a client with no arguments. With a name it is a master, whose proxy is not its child.
func sshStandIn(args []string) int {
	if len(args) == 0 {
		return idle(nil)
	}
	proxy := exec.Command("sh", "-c", `exec 3<&0; sh -c '`+sleeper("proxy")+`' <&3 3<&- &`)
	in, toProxy, _ := os.Pipe()
	fromProxy, out, _ := os.Pipe()
	defer toProxy.Close()
	defer fromProxy.Close()
	if proxy.Stdin, proxy.Stdout = in, out; proxy.Run() != nil {
		return 1
	}
	_, _ = in.Close(), out.Close()
	return serve([]string{args[0], "unix", "control"})
}

func stepOf(steps []model.Step, c *proctest.Child) model.Step {
	if i := slices.IndexFunc(steps, func(s model.Step) bool { return s.PID == c.PID }); i >= 0 {
		return steps[i]
	}
	return model.Step{}
}

// sparesFor checks that a plan spares a process, with these words in its reason.
func (f *fixture) sparesFor(plan model.Plan, pid int, words string) {
	f.t.Helper()
	if !slices.ContainsFunc(plan.Steps, func(s model.Step) bool {
		return s.Verb == model.Spare && s.PID == pid && strings.Contains(s.Why, words)
	}) {
		f.t.Errorf("the plan does not spare pid %d for %q: %+v", pid, words, plan.Steps)
	}
}

// runs waits until a process that has written its pid has become a program.
func (f *fixture) runs(name, program string) *proctest.Child {
	f.t.Helper()
	c := f.AwaitPID(name)
	proctest.Eventually(f.t, name+" runs "+program, func() bool { p, _ := proc.Lookup(c.PID); return p.Comm == program })
	return c
}

func TestAServerThatAnotherLiveSessionUsesIsSpared(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	for _, c := range []struct{ name, network, listen string }{
		{"IPv4", "tcp", "127.0.0.1:0"},
		{"IPv6", "tcp", "[::1]:0"},
		{"IPv4 on an IPv6 socket", "tcp", ":0"},
		{"TCP not yet accepted", "tcp", "127.0.0.1:0 deaf"},
		{"Unix", "unix", "socket"},
		{"Unix not yet accepted", "unix", "socket deaf"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.name == "IPv6" {
				listener, err := net.Listen(c.network, c.listen)
				if err != nil {
					t.Skip("this machine has no IPv6")
				}
				proctest.Must(t, listener.Close())
			}
			f := newFixture(t)
			first := f.Claude(proctest.Claude{Tool: "serve shared " + c.network + " " + c.listen + " & serve own tcp 127.0.0.1:0 & dial self tcp own"})
			second := f.Claude(proctest.Claude{Tool: "dial client " + c.network + " shared"})
			shared, own, self, client := f.AwaitPID("proj/shared"), f.AwaitPID("proj/own"), f.AwaitPID("proj/self"), f.AwaitPID("proj/client")
			plan := f.Plan(stop(first.ID))
			f.sparesFor(plan, shared.PID, "is connected to")
			f.apply(plan)
			f.gone(first.Child, own, self)
			if row := f.restart().row(first.RowID); row.Has(model.Leftovers) {
				t.Errorf("it became a leftover: %+v", row.Processes)
			}
			f.do(stopLeftovers)
			f.untouched(shared, client, second.Child)
			client.Kill()
			f.do(stopLeftovers)
			f.gone(shared)
		})
	}
}

func TestASocketOfTheSameNameElsewhereKeepsNoServer(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Write("proj/other/keep", "")
	first := f.Claude(proctest.Claude{Tool: "serve idle unix same-name"})
	f.Claude(proctest.Claude{Tool: "cd other; serve busy unix same-name & dial client unix busy"})
	unused, _ := f.AwaitPID("proj/idle"), f.AwaitPID("proj/other/client")
	f.do(stop(first.ID))
	f.gone(unused)
}

func TestWhatASharedServerNeedsIsSparedWithIt(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	f := newFixture(t)
	first := f.Claude(proctest.Claude{Tool: "relay-term serve shared tcp 127.0.0.1:0 & serve logged unix socket | sh -c '" + sleeper("log") + "' & " + sleeper("tool")})
	f.Claude(proctest.Claude{Tool: "dial one tcp shared & dial two unix logged"})
	shared, logged, log, tool := f.AwaitPID("proj/shared"), f.AwaitPID("proj/logged"), f.AwaitPID("proj/log"), f.AwaitPID("proj/tool")
	_, _ = f.AwaitPID("proj/one"), f.AwaitPID("proj/two")
	server, _ := proc.Lookup(shared.PID)
	launcher := f.Adopt(server.PPID)
	f.do(stop(first.ID))
	f.gone(tool)
	f.untouched(shared, launcher, logged, log)
}

// The owner ends its open call's whole process group at TERM, as the real agents do.
func TestAnOpenCallEndsBeforeAnAgentThatWouldEndAllOfIt(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	f := newFixture(t)
	f.Write("proj/call", "serve shared tcp 127.0.0.1:0 & sleep 600 & wait")
	owner := f.Start("sh", "-c", `detach sh call & call=$!; trap 'kill -TERM -$call; exit' TERM; wait; trap - TERM; exec sleep 600`)
	f.Claude(proctest.Claude{Tool: "dial client tcp shared"})
	shared, _ := f.AwaitPID("proj/shared"), f.AwaitPID("proj/client")
	f.do(stopPID(owner.Number()))
	f.gone(owner)
	f.untouched(shared)
}

func TestSessionsStoppedTogetherKeepNoServerForEachOther(t *testing.T) {
	t.Parallel()
	for _, firstIsDead := range []bool{false, true} {
		f := newFixture(t)
		first := f.Claude(proctest.Claude{Tool: "serve a tcp 127.0.0.1:0 & dial to-b tcp b"})
		second := f.Claude(proctest.Claude{Tool: "serve b tcp 127.0.0.1:0 & dial to-a tcp a"})
		all := []*proctest.Child{f.AwaitPID("proj/a"), f.AwaitPID("proj/b"), f.AwaitPID("proj/to-a"), f.AwaitPID("proj/to-b")}
		if firstIsDead {
			first.Kill()
		}
		f.do(stop(first.ID, second.ID))
		f.gone(all...)
	}
}

func TestWhatThePlanSparedStaysWhenItsClientHasGone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.Claude(proctest.Claude{Tool: "serve shared tcp 127.0.0.1:0 & " + sleeper("tool")})
	f.Claude(proctest.Claude{Tool: "dial client tcp shared"})
	shared, client, tool := f.AwaitPID("proj/shared"), f.AwaitPID("proj/client"), f.AwaitPID("proj/tool")
	plan := f.Plan(stop(first.ID))
	client.Kill()
	f.apply(plan)
	f.gone(first.Child, tool)
	f.untouched(shared)
}

func TestAResumeSparesASharedLeftover(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.Claude(proctest.Claude{Tool: "serve shared tcp 127.0.0.1:0 & " + sleeper("tool")})
	f.Claude(proctest.Claude{Tool: "dial client tcp shared"})
	shared, _, tool := f.AwaitPID("proj/shared"), f.AwaitPID("proj/client"), f.AwaitPID("proj/tool")
	first.Kill()
	f.do(resume(first.ID))
	f.gone(tool)
	f.untouched(shared)
}

func TestAnSSHThatListensIsSparedWithItsProxy(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	f := newFixture(t)
	session := f.Claude(proctest.Claude{Tool: "ssh master | sh -c '" + sleeper("reader") + "' & echo $$ >client; exec ssh"})
	master, proxy, reader, client := f.AwaitPID("proj/master"), f.AwaitPID("proj/proxy"), f.AwaitPID("proj/reader"), f.runs("proj/client", "ssh")
	plan := f.Plan(stop(session.ID))
	f.sparesFor(plan, master.PID, "an ssh master")
	f.sparesFor(plan, proxy.PID, "depends on it")
	f.apply(plan)
	f.gone(client, reader)
	f.restart().do(stopLeftovers)
	f.untouched(master, proxy)
	f.do(stopPID(master.Number()))
	f.gone(master)
}

func TestPerUserDaemonsAreSparedAndTheirClientsAreNot(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Write(".cache/new/keep", "")
	session := f.Claude(proctest.Claude{Tool: strings.Join([]string{
		"java -cp x org.gradle.launcher.daemon.bootstrap.GradleDaemon 9 & echo $! >gradle", "java -jar app.jar & echo $! >app",
		"sccache & echo $! >server", "sccache rustc & echo $! >compile", detached("exec serve unknown unix $HOME/.cache/new/socket"), "wait",
	}, "\n")})
	daemons := []*proctest.Child{f.runs("proj/gradle", "java"), f.runs("proj/server", "sccache"), f.adopted("proj/unknown")}
	app, compile := f.runs("proj/app", "java"), f.runs("proj/compile", "sccache")
	session.Kill()
	if row := f.row(session.RowID); !slices.Equal(pidsOf(row.Spared), sorted(daemons...)) {
		t.Errorf("the row spares %+v", row.Spared)
	}
	f.do(stopLeftovers)
	f.gone(app, compile)
	f.untouched(daemons...)
}

func TestARunsTreeLeavesASharedDaemon(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	command := f.Start("sh", "-c", "sccache & echo $! >server; sccache rustc & echo $! >compile; wait")
	server, compile := f.runs("proj/server", "sccache"), f.runs("proj/compile", "sccache")
	f.EndTree(t.Context(), f.Look(scan.Query{Depth: scan.Full}), func(view *rows.Result) tree.Tree {
		return view.OfRun(command.Identity, dead(0), dead(0))
	})
	f.gone(command, compile)
	f.untouched(server)
}

func TestAScriptIsNoBoundaryWhateverItsName(t *testing.T) {
	t.Parallel()
	f, names := newFixture(t), []string{"init", "tmux", "vim", "ssh-agent"}
	for _, name := range names {
		proctest.Must(t, os.Chmod(f.Write("proj/bin/"+name, "#!/bin/sh\necho $$ >"+name+"; sleep 600; :\n"), 0o700))
	}
	// A script that another test's fork still holds open for writing cannot be run for a moment.
	session := f.Claude(proctest.Claude{Tool: "for s in bin/*; do (until $s; do sleep 0.02; done) & done; wait"})
	var scripts []*proctest.Child
	for _, name := range names {
		scripts = append(scripts, f.AwaitPID("proj/"+name))
	}
	if plan := f.Plan(stopPID(scripts[0].Number())); plan.Refusal != nil {
		t.Error(plan.Refusal.Reason)
	}
	f.do(stop(session.ID))
	f.gone(scripts...)
}

func TestASparedEditorKeepsItsTerminal(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	proctest.Need(t, "script")
	f := newFixture(t)
	session := f.Claude(proctest.Claude{Tool: `script -qc 'echo $$ >editor; exec nvim' /dev/null >/dev/null & echo $! >provider; ` + sleeper("tool")})
	editor, provider, tool := f.runs("proj/editor", "nvim"), f.AwaitPID("proj/provider"), f.AwaitPID("proj/tool")
	plan := f.Plan(stop(session.ID))
	f.sparesFor(plan, provider.PID, "provides the terminal")
	f.apply(plan)
	f.gone(tool)
	f.restart().do(stopLeftovers)
	f.untouched(editor, provider)
}

func TestThePlanNamesAProcessByArgumentsFolderAndPorts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{Tool: "serve web tcp 127.0.0.1:0 --password=made-up-word", Args: []string{strings.Repeat("a long prompt ", 50)}})
	server := f.AwaitPID("proj/web")
	plan := f.Plan(stop(session.ID))
	step := stepOf(plan.Steps, server)
	if !strings.HasPrefix(step.Args, "serve web tcp") || strings.Contains(step.Args, "made-up-word") || step.Cwd != f.Path("proj") ||
		len(step.Ports) != 1 || f.Read("proj/web.address") != "127.0.0.1:"+strconv.Itoa(step.Ports[0]) {
		t.Errorf("%+v", step)
	}
	if args := stepOf(plan.Steps, session.Child).Args; args != "claude --session-id …" {
		t.Errorf("the agent is shown as %q", args)
	}
}

func TestADaemonThatShedEveryTieIsNamedAndNotSignalled(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	bare := func(name string) string {
		return "(env -i PATH=$PATH detach sh -c 'sh -c \"" + strings.ReplaceAll(sleeper(name), "$", `\$`) + "\" &' &)"
	}
	for _, dead := range []bool{false, true} {
		f := newFixture(t)
		f.Start("sh", "-c", bare("earlier"))
		earlier := f.adopted("proj/earlier")
		proctest.Eventually(t, "it is older than any call", func() bool {
			return f.Look(scan.Query{}).Time.Sub(proc.ThisMachine().StartOf(earlier.Identity)).Seconds() > 0.2
		})
		session := f.Claude(proctest.Claude{Tool: bare("daemon")})
		f.Claude(proctest.Claude{Tool: detached(sleeper("other"))})
		daemon, other := f.adopted("proj/daemon"), f.adopted("proj/other")
		if f = f.restart(); dead {
			session.Kill()
		}
		plan := f.Plan(stop(session.ID))
		result, command := f.apply(plan), "agentwall stop --pid "+daemon.Number()
		for _, steps := range [][]model.Step{plan.Steps, result.Steps} {
			if step := stepOf(steps, daemon); step.Verb != model.Suspect || step.Stop != command || stepOf(steps, earlier).PID+stepOf(steps, other).PID != 0 {
				t.Errorf("with a dead owner %v: %+v", dead, steps)
			}
		}
		if !strings.Contains(result.Summary, "left running") || !strings.Contains(result.Hint, command) {
			t.Errorf("the result is %q, %q", result.Summary, result.Hint)
		}
		f.untouched(daemon, earlier, other)
	}
}
