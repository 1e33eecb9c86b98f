package ui

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

func TestMain(m *testing.M) {
	// Not UTC, so that a time shown in the wrong zone changes a golden screen.
	time.Local = time.FixedZone("test", 2*60*60)
	os.Exit(m.Run())
}

var noon = time.Date(2026, 3, 14, 12, 0, 0, 0, time.UTC)

func ago(age time.Duration) model.Moment { return model.At(noon.Add(-age)) }

func member(pid, ppid int, name string, owner bool) model.Member {
	return model.Member{Identity: proc.Identity{PID: pid, Start: uint64(pid)}, PPID: ppid, Name: name, RSS: 200 << 20, Owner: owner, Why: "it owns the session"}
}

func session(name string, pid int, status model.Status, state model.State) model.Session {
	row := model.Session{
		ID: "claude:" + name, Agent: "claude", SessionID: name, Name: name, Cwd: "/home/dev/" + name, User: "dev", Host: "buildbox", Branch: "main", Model: "claude-opus",
		Status: status, State: state, Since: ago(time.Duration(pid%100+1) * time.Minute), Tokens: pid % 100 * 8000, Window: 200_000,
		Reason: fmt.Sprintf(map[model.Status]string{
			model.Live: "pid %d has the recorded start time", model.Stale: "pid %d is not running",
			model.Reused: "pid %d is now cc1", model.Inconclusive: "pid %d is of another pid namespace",
		}[status], pid),
	}
	row.Claims = []model.Claim{{Path: fmt.Sprintf("/home/dev/.claude/sessions/%d.json", pid), PID: pid, Kind: "session marker", Status: status, Reason: row.Reason}}
	if status == model.Live {
		row.Processes, row.RSS, row.CPU = []model.Member{member(pid, 1, "claude", true)}, uint64(pid%100)*70<<20, float64(pid%7*15)
		row.Pane = &tmux.Pane{ID: "%1", Label: fmt.Sprintf("work:%d.0", pid%100)}
	}
	return row
}

func snapshotOf(rows ...model.Session) model.Snapshot {
	return model.Snapshot{
		Host: "buildbox", Time: model.At(noon), Sessions: rows, Looked: []string{"~/.claude", "~/.codex"},
		Load: proc.Load{MemUsed: 15 << 30, MemTotal: 64 << 30, CPU: 31, Load1: 2.5},
	}
}

func idle(name string, pid int) model.Session { return session(name, pid, model.Live, model.Idle) }

func lastWeek() model.Session {
	row := session("last-week", 4099, model.Stale, model.Ended)
	row.Since = ago(7 * 24 * time.Hour)
	return row
}

var massDeath = model.Event{
	Time: ago(12 * time.Minute), Kind: model.EventMassDeath, Message: "two agents died in the same second", Sessions: []model.EventSession{{ID: "claude:billing-retry"}},
}

// busyWall has twenty sessions, with every status, state and sign among them.
func busyWall() model.Snapshot {
	down := session("billing-retry", 4011, model.Stale, model.Down)
	down.Flags, down.Cause, down.Ports, down.RSS = []model.Flag{model.Leftovers}, "killed by SIGKILL", []int{3001}, 200<<20
	down.Processes = []model.Member{{Identity: proc.Identity{PID: 4500}, PPID: 1, Name: "node", RSS: 200 << 20, Leftover: true, Ports: []int{3001}}}
	twice := session("auth-refactor", 4010, model.Live, model.Working)
	twice.Flags, twice.Processes = []model.Flag{model.Duplicate}, []model.Member{member(4710, 1, "claude", true), member(4711, 4710, "cargo", false), member(4010, 1, "claude", true)}
	twice.Claims = append(twice.Claims, idle(twice.Name, 4710).Claims...)
	waiting := session("db-migrate", 4008, model.Live, model.Waiting)
	waiting.Doing = "allow make migrate?"
	rows := []model.Session{
		down, twice, waiting, session("search-index", 4012, model.Reused, model.Down), session("ci-sandbox", 4005, model.Inconclusive, model.Unknown),
		session("paused", 4006, model.Live, model.Suspended), idle("請求書の再試行をもう一度やり直す", 4007), idle("🚀 launch", 4009),
	}
	for i := range 12 {
		row := session(fmt.Sprintf("task-%02d", i), 4013+i, model.Live, model.Working)
		row.Doing = "go test ./..."
		rows = append(rows, row)
	}
	snapshot := snapshotOf(rows...)
	snapshot.Headline = &massDeath
	return snapshot
}

// fakeBackend plans whatever it is asked, and records what is applied.
type fakeBackend struct {
	fakeReports
	refusal    *model.Refusal
	result     model.Result
	planned    []model.Request
	captured   []string
	applied    []model.Request
	recent     []model.Session
	usageReads int
	// steps, if set, are those of every plan.
	steps []model.Step
}

func (*fakeBackend) Watch(context.Context, history.WatcherKind, func(model.Snapshot)) {}
func (*fakeBackend) Refresh()                                                         {}
func (*fakeBackend) Jump(model.Session) (*proc.Command, error)                        { return nil, os.ErrNotExist }

func (b *fakeBackend) Recent() model.Snapshot { return snapshotOf(b.recent...) }

func (b *fakeBackend) Screen(row model.Session) ([]string, error) {
	b.captured = append(b.captured, row.Name)
	return []string{"> run the tests", "", "", "実行中 go test ./..."}, nil
}

func (*fakeBackend) Events() []model.Event {
	return []model.Event{{Time: ago(30 * time.Hour), Kind: model.EventStart, Message: "billing-retry started"}, massDeath}
}

func (b *fakeBackend) Plan(request model.Request) model.Plan {
	b.planned = append(b.planned, request)
	plan := model.Plan{Request: request, Title: string(request.Action) + " " + strings.Join(request.Targets, ", "), Refusal: b.refusal}
	if b.refusal == nil {
		plan.Steps = []model.Step{{Verb: model.Signal, What: "pid 4500 node", Why: "it outlived its owner"}, {Verb: model.Spare, What: "pid 4600 tmux", Why: "a terminal multiplexer"}}
	}
	if b.steps != nil {
		plan.Steps = b.steps
	}
	return plan
}

func (b *fakeBackend) Apply(_ context.Context, plan model.Plan, _ *act.Terminal) model.Result {
	b.applied = append(b.applied, plan.Request)
	return b.result
}

// driver plays Bubble Tea's part, one message at a time, on a clock that only sleeping moves.
type driver struct {
	*dashboard
	t    *testing.T
	fake *fakeBackend
}

func drive(t *testing.T, snapshot model.Snapshot, test func(*driver)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		fake := &fakeBackend{result: model.Result{Outcome: model.Done, Summary: "all done"}}
		d := &driver{newDashboard(t.Context(), fake, Options{Detach: true}), t, fake}
		d.resize(80, 24)
		d.publish(snapshot)
		test(d)
	})
}

// send delivers a message, and returns the work that it asks for without doing it.
func (d *driver) send(msg tea.Msg) tea.Cmd {
	_, cmd := d.Update(msg)
	return cmd
}

func (d *driver) finish(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case nil, model.Snapshot:
	case tea.BatchMsg:
		for _, part := range msg {
			d.finish(part)
		}
	default:
		d.finish(d.send(msg))
	}
}

func (d *driver) resize(width, height int) {
	d.finish(d.send(tea.WindowSizeMsg{Width: width, Height: height}))
}

func (d *driver) publish(snapshot model.Snapshot) {
	// The dashboard at once waits for the next one, which finish drops.
	d.feed.Put(snapshot)
	d.finish(d.send(snapshot))
}

func keyPress(name string) tea.KeyPressMsg {
	if code, ok := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "space": tea.KeySpace, "down": tea.KeyDown}[name]; ok {
		return tea.KeyPressMsg{Code: code, Text: textIf(code == tea.KeySpace, " ")}
	}
	return tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
}

// keys presses keys as a person does who reads the screen after each.
func (d *driver) keys(names string) {
	for name := range strings.FieldsSeq(names) {
		d.finish(d.send(keyPress(name)))
		time.Sleep(200 * time.Millisecond)
	}
}

func (d *driver) screen() string {
	lines := strings.Split(ansi.Strip(d.View().Content), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

func (d *driver) sees(text string) {
	d.t.Helper()
	if !strings.Contains(d.screen(), text) {
		d.t.Errorf("%q is not on the screen:\n%s", text, d.screen())
	}
}

func (d *driver) lists(want ...string) {
	d.t.Helper()
	var names []string
	for _, row := range d.list.rows {
		names = append(names, row.Name)
	}
	if !slices.Equal(names, want) {
		d.t.Errorf("the rows are %v, want %v", names, want)
	}
}

// did checks all that has been applied, each written as an action with its targets.
func (d *driver) did(want ...string) {
	d.t.Helper()
	var got []string
	for _, request := range d.fake.applied {
		got = append(got, strings.Join(append([]string{string(request.Action)}, request.Targets...), " "))
	}
	if !slices.Equal(got, want) {
		d.t.Errorf("applied %q, want %q", got, want)
	}
}
