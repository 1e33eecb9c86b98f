package act

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func init() { standIns["share-port"] = sharePort }

// sharePort listens with SO_REUSEPORT, and hands its socket to a worker: share-port NAME ADDRESS.
func sharePort(args []string) int {
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, 1) })
	}}
	listener, err := config.Listen(context.Background(), "tcp", args[1])
	if err != nil {
		return 1
	}
	defer runtime.KeepAlive(listener)
	socket, _ := listener.(*net.TCPListener).File()
	worker := exec.Command("sh", "-c", sleeper(args[0]+".worker"))
	worker.ExtraFiles = []*os.File{socket}
	_ = worker.Start()
	_ = os.WriteFile(args[0]+".address", []byte(listener.Addr().String()), 0o600)
	_ = os.WriteFile(args[0], []byte(strconv.Itoa(os.Getpid())), 0o600)
	return idle(nil)
}

func stopPort(port string, targets ...string) model.Request {
	return model.Request{Action: model.StopProcess, Port: &port, Targets: targets}
}

func stopProcess(target, process string) model.Request {
	return model.Request{Action: model.StopProcess, Process: &process, Targets: []string{target}}
}

// server waits for a stand-in that listens in the project's folder, and gives its port.
func (f *fixture) server(name string) (*proctest.Child, string) {
	f.t.Helper()
	server := f.AwaitPID("proj/" + name)
	_, port, err := net.SplitHostPort(f.Read("proj/" + name + ".address"))
	proctest.Must(f.t, err)
	return server, port
}

func TestAPortIsFreedAndItsAgentGoesOn(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				t.Skip("this machine cannot listen there")
			}
			proctest.Must(t, listener.Close())
			f := newFixture(t)
			agent := f.Claude(proctest.Claude{Tool: "share-port one '" + address + "' & until [ -s one ]; do sleep 0.05; done; " +
				`share-port two "$(cat one.address)" & dial client tcp one & ` + sleeper("tool")})
			one, port := f.server("one")
			ending := []*proctest.Child{one, f.AwaitPID("proj/two"), f.AwaitPID("proj/one.worker"), f.AwaitPID("proj/two.worker")}
			client, tool := f.AwaitPID("proj/client"), f.AwaitPID("proj/tool")
			plan := f.Plan(stopPort(":" + port))
			if step := stepOf(plan.Steps, one); fmt.Sprint(step.Ports) != "["+port+"]" || !strings.HasSuffix(step.Cwd, "proj") {
				t.Fatalf("the plan lacks the folder or the port: %+v, %+v", plan.Refusal, plan.Steps)
			}
			if result := f.apply(plan); result.Outcome != model.Done || len(result.Steps) != len(ending) {
				t.Fatalf("%+v", result)
			}
			f.gone(ending...)
			f.untouched(agent.Child, client, tool)
			if again := f.Plan(stopPort(port)); again.Refusal != nil || !again.Empty() {
				t.Errorf("a free port gives %+v", again)
			}
			// A later death is a death, and not the end of our stop.
			agent.Kill()
			if row := f.restart().row(agent.RowID); row.State != model.Down {
				t.Errorf("the session is %q: %s", row.State, row.Cause)
			}
		})
	}
}

func TestALeftoverGivesUpItsPort(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	agent := f.Claude(proctest.Claude{Tool: "serve web tcp 127.0.0.1:0 & " + sleeper("tool")})
	web, port := f.server("web")
	tool := f.AwaitPID("proj/tool")
	agent.Kill()
	f.restart().do(stopPort(port))
	f.gone(web)
	f.untouched(tool)
}

func TestAPortThatIsNotJustOneSessionsIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.Claude(proctest.Claude{Tool: "serve used tcp 127.0.0.1:0 & share-port mixed 127.0.0.1:0"})
	second := f.Claude(proctest.Claude{Tool: "dial client tcp used"})
	used, usedPort := f.server("used")
	_, mixedPort := f.server("mixed")
	f.AwaitPID("proj/client")
	f.refuses(stopPort(usedPort), model.CodeInUse, "pid "+used.Number())
	f.refuses(stopProcess(first.ID, used.Number()), model.CodeInUse)
	f.refuses(stopPort(mixedPort, second.ID), model.CodeNotInTree)

	f.Start(proctest.Bin("share-port"), f.Path("stranger"), "127.0.0.1:"+mixedPort)
	f.refuses(stopPort(mixedPort), model.CodeNotInTree, "pid "+f.AwaitPID("stranger").Number())

	ours, err := net.Listen("tcp", "127.0.0.1:0")
	proctest.Must(t, err)
	defer func() { _ = ours.Close() }()
	if plan := f.Plan(stopPort(strconv.Itoa(ours.Addr().(*net.TCPAddr).Port))); plan.Refusal == nil {
		t.Errorf("our own port gives %+v", plan)
	}
	for _, bad := range []string{"", "0", "-1", "+80", "65536", "4294970296", "http", "80,81", "3000.0"} {
		f.refuses(stopPort(bad), model.CodeBadPort)
	}
}

func TestASupervisorThatTakesThePortAgainIsNamed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	agent := f.Claude(proctest.Claude{Tool: `sh -c 'echo $$ >loop; at=127.0.0.1:0; while :; do serve web tcp $at; at=$(cat web.address); done'`})
	web, port := f.server("web")
	loop, stale := f.AwaitPID("proj/loop"), f.Plan(stopPort(port))
	// Each signal returns only once the server is back, so that a loaded machine cannot make the restart late.
	send := f.Signal
	f.Signal = func(id proc.Identity, signal syscall.Signal) error {
		err := send(id, signal)
		if signal == syscall.SIGCONT {
			proctest.Eventually(t, "the server is back", func() bool { return !slices.Contains([]string{"", web.Number()}, f.Read("proj/web")) })
		}
		return err
	}
	result := f.apply(stale)
	next := f.AwaitPID("proj/web")
	if result.Outcome != model.Failed || !strings.Contains(result.Summary, next.Number()) || !strings.Contains(result.Hint, "--process "+loop.Number()) {
		t.Errorf("%+v", result)
	}
	if result = f.apply(stale); result.Code != model.CodeChanged {
		t.Errorf("a plan for the listener before gives %+v", result)
	}
	f.untouched(next, loop)
	f.Signal = send
	f.do(stopProcess(agent.ID, loop.Number()))
	f.gone(next, loop)
	f.untouched(agent.Child)
}

func TestTheChoicesAreMaskedAndListenersComeFirst(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	agent := f.Claude(proctest.Claude{Tool: "sh -c 'echo $$ >job; sleep 600; :' job --password hunter2-xyzzy & serve web tcp 127.0.0.1:0 & wait"})
	web, job := f.AwaitPID("proj/web"), f.AwaitPID("proj/job")
	list := f.Plan(model.Request{Action: model.StopProcess, Targets: []string{agent.ID}})
	if !list.Empty() || list.Steps[0].PID != web.PID || stepOf(list.Steps, agent.Child).PID != 0 || strings.Contains(fmt.Sprint(list), "xyzzy") {
		t.Fatalf("%+v", list)
	}
	f.refuses(stopProcess(agent.ID, agent.Number()), model.CodeProtected)
	f.refuses(stopProcess(agent.ID, f.Bystander.Number()), model.CodeNotInTree)
	f.refuses(stopProcess(agent.ID, job.Number()+"@1"), model.CodeReused)
	f.refuses(stopProcess(agent.ID, ""), model.CodeBadPID)
	f.do(stopProcess(agent.ID, stepOf(list.Steps, job).Key.Subject))
	f.gone(job)
	f.untouched(agent.Child, web)
}
