//go:build bench && linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/model"
	"agentwall/proc/proctest"
)

const historyFile = ".local/state/agentwall/history.jsonl"

// expense is what a command took, and what it printed.
type expense struct {
	cpu       time.Duration
	megabytes float64
	output    string
}

func (e expense) String() string { return fmt.Sprintf("CPU %v, at most %.1f MB", e.cpu, e.megabytes) }

// expenseOf runs agentwall three times, and gives the median CPU time and the highest peak of memory.
// It uses GNU time, as a child of this test would be charged with the test's own memory.
func (l *load) expenseOf(args ...string) (e expense) {
	var times []time.Duration
	for range 3 {
		cmd := l.Command(append([]string{proctest.Need(l.t, "time"), "-f", "%M", "-o", l.Path("peak"), l.agentwall}, args...)...)
		out, err := cmd.Output()
		if err != nil {
			l.t.Fatalf("%v: %v", args, err)
		}
		times = append(times, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		e.output, e.megabytes = string(out), max(e.megabytes, float64(field(l.Path("peak"), "", 0))*1024/1e6)
	}
	e.cpu = percentile(times, 50)
	return e
}

func peakMegabytes(pid int) float64 {
	return float64(field(fmt.Sprintf("/proc/%d/status", pid), "VmHWM:", 0)) * 1024 / 1e6
}

// cpuPerMinute is the CPU time that a running program uses while some work is done, scaled to a minute.
func cpuPerMinute(pid int, work func()) time.Duration {
	began, before := time.Now(), cpuOf(pid)
	work()
	return time.Duration(float64(cpuOf(pid)-before) / time.Since(began).Minutes()).Round(time.Millisecond)
}

// idleDashboard gives the dashboard's CPU time a minute once it has settled, and its peak of memory from its start.
func (l *load) idleDashboard(firstText string, args ...string) expense {
	s, _ := l.open(firstText, append([]string{l.agentwall}, args...)...)
	defer s.close()
	time.Sleep(5 * time.Second)
	cpu := cpuPerMinute(s.PID, func() { time.Sleep(window()) })
	return expense{cpu: cpu, megabytes: peakMegabytes(s.PID)}
}

// mustCount keeps a benchmark from measuring a program that has left out some of the work.
func (l *load) mustCount(what string, got, want int) {
	l.t.Helper()
	if got != want {
		l.t.Fatalf("%d %s, want %d", got, what, want)
	}
}

func sessionsIn(listing string) int { return int(gjson.Get(listing, "sessions.#").Int()) }

// bareSession starts a session that has an owner and a marker, and no child or transcript.
func (l *load) bareSession(name, project string) (owner *proctest.Child, marker string) {
	program := l.Path("bare/claude")
	if !proctest.Exists(program) {
		content, err := os.ReadFile(proctest.Need(l.t, "sleep"))
		proctest.Must(l.t, err)
		proctest.Must(l.t, os.Chmod(l.Write("bare/claude", string(content)), 0o700))
	}
	cmd := l.Command(program, "86400")
	cmd.Dir = l.Path(project)
	proctest.Must(l.t, os.MkdirAll(cmd.Dir, 0o700))
	owner = l.Launch(cmd)
	text := proctest.Marker(owner.Identity, proctest.UUID(), cmd.Dir, `,"status":"busy","name":"`+name+`"`)
	return owner, l.Write(".claude/sessions/"+owner.Number()+".json", text)
}

func TestGrowthOfListing(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	l := newLoad(t)
	l.grow(1)
	basic := l.expenseOf("ls", "--json")
	t.Logf("ls --json on the basic load: %v", basic)
	compare := func(what string, sessions int) {
		e := l.expenseOf("ls", "--json")
		l.mustCount("sessions", sessionsIn(e.output), sessions)
		t.Logf("%s: %v, which is %.1f times the CPU and %.1f times the memory (target: 10 of each)",
			what, e, float64(e.cpu)/float64(basic.cpu), e.megabytes/basic.megabytes)
	}
	l.grow(9)
	compare("on ten times that", 10*sessionCount)
	l.litter(5000, 1<<30)
	compare("with 5,000 stale markers and a 1 GB transcript as well", 10*sessionCount+5000)
}

func TestGrowthWithLockFiles(t *testing.T) {
	const files = 10_000
	if !proctest.InNamespace(t) {
		return
	}
	l := newLoad(t)
	// They are a few minutes old, so none is folded away.
	for i := range files {
		l.Age(l.Write(fmt.Sprintf("run/job-%d.pid", i), fmt.Sprintln(proctest.DeadPID(i))), 10*time.Minute)
	}
	table, listing := l.expenseOf("ls", "--dir", l.Path("run")), l.expenseOf("ls", "--json", "--dir", l.Path("run"))
	l.mustCount("stale rows", strings.Count(table.output, " stale "), files)
	l.mustCount("sessions", sessionsIn(listing.output), files)
	t.Logf("ls: %v (target: 80 MB)", table)
	t.Logf("ls --json: %v (target: 80 MB)", listing)
	t.Logf("a minute of the dashboard: %v (target: 80 MB)", l.idleDashboard("job-", "--dir", l.Path("run")))
}

func TestGrowthWithOldTranscripts(t *testing.T) {
	const transcripts, projects = 5000, 500
	if !proctest.InNamespace(t) {
		return
	}
	l := newLoad(t)
	for i := range sessionCount {
		l.bareSession(fmt.Sprint("task-", i), "proj")
	}
	time.Sleep(6 * time.Second)
	without := l.idleDashboard("task-")
	t.Logf("a minute of the dashboard, with 20 sessions that have no transcript: %v", without)
	for i := range transcripts {
		call := proctest.ClaudeCall{
			ID: fmt.Sprint("msg_", i), Session: proctest.UUID(), Cwd: l.Path(fmt.Sprint("project-", i%projects)), Time: time.Now().AddDate(0, 0, -10),
		}
		path := l.Age(l.Write(proctest.Transcript(".claude", call.Cwd, call.Session), call.Line()), time.Since(call.Time))
		l.Age(filepath.Dir(path), time.Since(call.Time))
	}
	// The one pass that counts their tokens is no part of the idle cost.
	proctest.Must(t, l.Command(l.agentwall, "usage").Run())
	with := l.idleDashboard("task-")
	t.Logf("beside 5,000 old transcripts in 500 projects: %v, which is %.1f times the CPU (target: 2)", with, float64(with.cpu)/float64(without.cpu))
}

// killAll ends sessions. Every second one leaves its marker behind, as after a crash, and so stays on the wall.
func killAll(owners []*proctest.Child, markers []string, first int) {
	for i, owner := range owners {
		if (first+i)%2 == 0 {
			_ = os.Remove(markers[i])
		}
		owner.Signal(syscall.SIGTERM)
	}
}

func TestGrowthAfterDeaths(t *testing.T) {
	const batches, batchSize, projects = 20, 100, 20
	if !proctest.InNamespace(t) {
		return
	}
	l := newLoad(t)
	for i := range sessionCount {
		l.session(fmt.Sprint("task-", i))
	}
	cmd := l.Command(l.agentwall, "watch", "--down-after", "5s")
	events, err := os.Create(l.Path("events"))
	proctest.Must(t, err)
	defer events.Close()
	cmd.Stdout = events
	watcher := l.Launch(cmd)

	started := 0
	awaitEvent := func(pattern string) {
		if !proctest.Within(time.Minute, func() bool { time.Sleep(100 * time.Millisecond); return strings.Contains(l.Read("events"), pattern) }) {
			t.Fatalf("watch never printed %s", pattern)
		}
	}
	liveAndDie := func(sessions int) {
		owners, markers := make([]*proctest.Child, sessions), make([]string, sessions)
		for i := range sessions {
			owners[i], markers[i] = l.bareSession(fmt.Sprint("brief-", started+i), fmt.Sprint("project-", (started+i)%projects))
		}
		last := started + sessions - 1
		awaitEvent(fmt.Sprintf("brief-%d started", last))
		killAll(owners, markers, started)
		awaitEvent(fmt.Sprintf(`"name":"brief-%d","pids":[%d],"time"`, last, owners[sessions-1].PID))
		started += sessions
	}
	measure := func(rest time.Duration) time.Duration {
		time.Sleep(rest)
		return cpuPerMinute(watcher.PID, func() {
			pace := time.Tick(2500 * time.Millisecond)
			for began := time.Now(); time.Since(began) < window(); <-pace {
				liveAndDie(1)
			}
		})
	}
	first := measure(11 * time.Second)
	t.Logf("a minute of watch with a start and a death every 2.5 s: CPU %v, %.1f MB", first, megabytes(watcher.PID))
	for range batches {
		liveAndDie(batchSize)
	}
	// A watcher remembers the dead for a minute. What is measured is the cost that stays.
	later := measure(65 * time.Second)
	t.Logf("the same after 2,000 deaths: CPU %v, %.1f MB, which is %.1f times the CPU (target: flat)",
		later, megabytes(watcher.PID), float64(later)/float64(first))
	watcher.Signal(syscall.SIGTERM)
	watcher.Wait()
}

// writeHistory logs the starts and deaths of sessions, one event a second, that end at a time.
func (l *load) writeHistory(events int, end time.Time) {
	var lines strings.Builder
	var session model.EventSession
	for i := range events {
		event := model.Event{Time: model.At(end.Add(time.Duration(i+1-events) * time.Second)), Kind: model.EventStart}
		if i%2 == 0 {
			session = model.EventSession{ID: "claude:" + proctest.UUID(), Agent: "claude", Name: fmt.Sprint("task-", i), PIDs: []int{proctest.DeadPID(i)}}
			event.Message = fmt.Sprintf("%s started, pid %d", session.Name, session.PIDs[0])
		} else {
			session.Time, session.Cause, session.State, session.Doing = event.Time, "killed by SIGKILL", model.Working, "go test ./..."
			event.Kind, event.Message = model.EventDown, session.Name+" is down: "+session.Cause
		}
		event.Key, event.Sessions = fmt.Sprint(event.Kind, " ", session.ID), []model.EventSession{session}
		proctest.Must(l.t, json.NewEncoder(&lines).Encode(event))
	}
	l.Write(historyFile, lines.String())
}

func TestGrowthOfPostmortem(t *testing.T) {
	const calls, events = 10_000, 20_000
	if !proctest.InNamespace(t) {
		return
	}
	l, death := newLoad(t), time.Now().Add(-4*time.Hour)
	// That is about as many events as the history keeps.
	l.writeHistory(events, death)
	const call = `{"type":"assistant","timestamp":%q,"message":{"stop_reason":"tool_use","content":[{"type":"tool_use","id":"call-%d",` +
		`"name":"Bash","input":{"command":"go test -run Case%[2]d ./..."}}]}}` + "\n" +
		`{"type":"user","timestamp":%[1]q,"message":{"content":[{"type":"tool_result","tool_use_id":"call-%[2]d","content":%[3]q}]}}` + "\n"
	var lines strings.Builder
	for i := range calls {
		fmt.Fprintf(&lines, call, death.Add(time.Duration(i)*time.Second).UTC().Format(time.RFC3339Nano), i, strings.Repeat("output ", 300))
	}
	l.Write(proctest.Transcript(".claude", l.Path("proj"), proctest.UUID()), lines.String())
	report := l.expenseOf("postmortem", "--json")
	l.mustCount("calls", int(gjson.Get(report.output, "calls.#").Int()), 30)
	t.Logf("postmortem with 20,000 events and 10,000 later calls: %v (target: 1 s)", report)
}

func TestGrowthOfLog(t *testing.T) {
	const events = 100_000
	if !proctest.InNamespace(t) {
		return
	}
	l := newLoad(t)
	l.writeHistory(events, time.Now())
	for _, args := range [][]string{{"log"}, {"log", "--json"}} {
		e := l.expenseOf(args...)
		l.mustCount("lines", strings.Count(e.output, "\n"), events)
		t.Logf("%s of 100,000 events: %v (target: 40 MB)", strings.Join(args, " "), e)
	}
}
