package act_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

type (
	process = *fakekernel.Process
	spec    = fakekernel.Spec
)

// The sessions of a scenario, by their ids.
const (
	first  = "11111111-1111-4111-8111-111111111111"
	second = "22222222-2222-4222-8222-222222222222"
)

// machine is a core on a fake kernel, with a real home for the agents' files. It can put a fork or a death between any two signals.
type machine struct {
	*fakekernel.Kernel
	t     *testing.T
	home  string
	shell process
	core  *act.Core
	// unkillable is a pid that no signal reaches.
	unkillable int
}

// scenarios runs each on a machine of its own, once for each system.
func scenarios(t *testing.T, all map[string]func(*machine)) {
	for name, scenario := range all {
		for system, boot := range fakekernel.Systems {
			t.Run(name+" on "+system, func(t *testing.T) {
				m := &machine{Kernel: boot(), t: t, home: t.TempDir()}
				m.shell = m.Spawn(spec{Exe: "/usr/local/bin/bash", NewSession: true, Cwd: m.home, Env: map[string]string{"HOME": m.home}})
				scope := scan.NewScope(m.home, true)
				scope.Dirs = []string{filepath.Join(m.home, "run")}
				m.core = act.New(watch.New(m, scope, builtin.All(), filepath.Join(m.home, "state")))
				m.core.Detached = noLauncher{}
				scenario(m)
			})
		}
	}
}

// Now moves the clock on, so that every wait comes to an end.
func (m *machine) Now() time.Time {
	m.Advance(100 * time.Millisecond)
	return m.Kernel.Now()
}

func (m *machine) Signal(id proc.Identity, signal syscall.Signal) error {
	if id.PID == m.unkillable {
		return syscall.EPERM
	}
	return m.Kernel.Signal(id, signal)
}

func (m *machine) record() {
	proctest.Must(m.t, m.core.Record(m.core.Look(scan.Query{Depth: scan.Fresh})))
}

// noLauncher lets a resume get as far as its launch.
type noLauncher struct{}

func (noLauncher) Describe() (string, error) { return "on the fake kernel", nil }

func (noLauncher) Environment() map[string]string { return nil }

func (noLauncher) Launch(string, proc.Command) (act.Launched, error) { return nil, errNoLaunch }

var errNoLaunch = errors.New("the test launches nothing")

func (m *machine) write(name, content string) string {
	path := filepath.Join(m.home, name)
	proctest.Must(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	proctest.Must(m.t, os.WriteFile(path, []byte(content), 0o600))
	proctest.Must(m.t, os.Chtimes(path, m.Now(), m.Now()))
	return path
}

func markerOf(owner process) string { return fmt.Sprintf(".claude/sessions/%d.json", owner.PID) }

// claude starts a session that has a marker and a transcript.
func (m *machine) claude(id string) process {
	owner := m.shell.Spawn(spec{Exe: "/usr/bin/claude"})
	m.write(proctest.Transcript(".claude", m.home, id), fmt.Sprintf(`{"type":"system","subtype":"turn_duration","cwd":%q}`+"\n", m.home))
	m.write(markerOf(owner), fmt.Sprintf(`{"pid":%d,"sessionId":%q,"cwd":%q,"procStart":%q}`, owner.PID, id, m.home, owner.RecordedStart()))
	return owner
}

// dead is a session that was killed. It returns the marker's path.
func (m *machine) dead(id string) string {
	owner := m.claude(id)
	owner.Exit(1)
	return filepath.Join(m.home, markerOf(owner))
}

var sleep = spec{Exe: "/bin/sleep"}

// tool is a process with a session's mark.
func tool(owner process, id string) spec {
	return spec{Exe: "/usr/local/bin/sleep", Env: map[string]string{"CLAUDE_PID": strconv.Itoa(owner.PID), "CLAUDE_CODE_SESSION_ID": id}}
}

// detach starts a grandchild whose parent exits at once, so that pid 1 adopts it.
func detach(parent process, s spec) process {
	between := parent.Spawn(spec{Exe: "/bin/sh"})
	defer between.Exit(0)
	return between.Spawn(s)
}

// leftover is a process that outlived an earlier owner of a session.
func (m *machine) leftover(id string) process {
	owner := m.claude(id)
	defer owner.Exit(1)
	return owner.Spawn(tool(owner, id))
}

func request(action model.Action, targets ...string) model.Request {
	return model.Request{Action: action, Targets: targets, Detach: action == model.Resume}
}

func stopPID(p process, targets ...string) model.Request {
	return model.Request{Action: model.Stop, Targets: targets, PID: new(strconv.Itoa(p.PID))}
}

// plan wants a request to be allowed.
func (m *machine) plan(r model.Request) model.Plan {
	m.t.Helper()
	plan := m.core.Plan(r)
	if plan.Refusal != nil {
		m.t.Fatalf("refused: %+v", plan.Refusal)
	}
	return plan
}

func (m *machine) apply(plan model.Plan, want model.Outcome) model.Result {
	m.t.Helper()
	result := m.core.Apply(m.t.Context(), plan, nil)
	if result.Outcome != want {
		m.t.Fatalf("got %+v, want %s", result, want)
	}
	return result
}

func (m *machine) do(r model.Request) model.Result {
	m.t.Helper()
	return m.apply(m.plan(r), model.Done)
}

func (m *machine) refuses(r model.Request, code model.Code) {
	m.t.Helper()
	if plan := m.core.Plan(r); plan.Refusal == nil || plan.Refusal.Code != code {
		m.t.Errorf("got %+v and %+v, want a refusal with the code %s", plan.Refusal, plan.Steps, code)
	}
}

// expectSteps wants a plan's steps with one verb to be about just these processes.
func (m *machine) expectSteps(plan model.Plan, verb model.Verb, want ...process) {
	m.t.Helper()
	var got []int
	for _, step := range plan.Steps {
		if step.Verb == verb {
			got = append(got, step.PID)
		}
	}
	m.expectPIDs("the plan would "+string(verb), got, want)
}

// expectSignalled wants that these processes, and no others, were sent a signal, and have ended.
func (m *machine) expectSignalled(want ...process) {
	m.t.Helper()
	var got []int
	for _, sent := range m.Signals() {
		got = append(got, sent.To.PID)
	}
	m.expectPIDs("signals went to", got, want)
	if i := slices.IndexFunc(want, func(p process) bool { return p.Ended() == nil }); i >= 0 {
		m.t.Errorf("pid %d still runs", want[i].PID)
	}
}

func (m *machine) expectPIDs(what string, got []int, processes []process) {
	m.t.Helper()
	var want []int
	for _, p := range processes {
		want = append(want, p.PID)
	}
	slices.Sort(got)
	slices.Sort(want)
	if got = slices.Compact(got); !slices.Equal(got, want) {
		m.t.Errorf("%s %v, want %v", what, got, want)
	}
}

func (m *machine) expectText(got, want string) {
	m.t.Helper()
	if !strings.Contains(got, want) {
		m.t.Errorf("%q lacks %q", got, want)
	}
}

func (m *machine) expectFile(path string, there bool) {
	m.t.Helper()
	if proctest.Exists(path) != there {
		m.t.Errorf("%s is there: %v, want %v", path, !there, there)
	}
}

func (m *machine) skipOnMacOS(why string) {
	if m.Machine().OS == "darwin" {
		m.t.Skip(why)
	}
}
