package realagents

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/history"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

// TestReplay holds the engine to the conformance story, with the files and processes that each real agent had.
func TestReplay(t *testing.T) {
	for _, r := range recordings(t) {
		t.Run(r.Label, func(t *testing.T) {
			p := newReplay(t, r)
			for _, m := range p.Moments {
				p.play(m)
			}
			if len(p.Moments) < len(steps)-len(r.Skipped) {
				t.Errorf("the recording has only %d moments", len(p.Moments))
			}
		})
	}
}

// replay is a recording on the fake kernel, with a watcher's engine.
type replay struct {
	recording
	*fakekernel.Kernel
	t         *testing.T
	home      string
	engine    *watch.Engine
	processes map[int]*fakekernel.Process
	lines     map[string][]string
	locks     map[int][]string
}

func newReplay(t *testing.T, r recording) *replay {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	proctest.Must(t, err)
	p := &replay{Kernel: fakekernel.New(), t: t, home: dir, processes: map[int]*fakekernel.Process{}, lines: map[string][]string{}}
	// Agents also name folders after a path, with dashes in it.
	dashed := func(path string) string { return regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(path, "-") }
	slashless := func(path string) string { return "-" + strings.ReplaceAll(path, "/", "-") }
	content, err := json.Marshal(r)
	proctest.Must(t, err)
	// OpenClaw's locks lie in a folder with the user's number, and its row is named by a digest of its profile's path.
	gateway := func(home string) string { return fmt.Sprintf("gateway-%.4x", sha256.Sum256([]byte(home+"/.openclaw"))) }
	moved := regexp.MustCompile(`/openclaw-\d+/`).ReplaceAllString(string(content), fmt.Sprintf("/openclaw-%d/", os.Getuid()))
	moved = strings.NewReplacer(home, dir, slashless(home), slashless(dir), dashed(home), dashed(dir), gateway(home), gateway(dir)).Replace(moved)
	proctest.Must(t, json.Unmarshal([]byte(moved), &p.recording))
	for _, folder := range []string{project, elsewhere} {
		proctest.Must(t, os.Mkdir(filepath.Join(dir, filepath.Base(folder)), 0o700))
	}
	p.StepClock(r.Boot.Sub(p.Machine().BootTime))
	p.setClock(r.Boot.Add(time.Duration(r.Moments[0].Started[0].Start) * proc.Tick))
	p.engine = watch.New(p, scan.NewScope(dir, true), builtin.All(), filepath.Join(dir, "state"))
	p.engine.BeginWatching(history.Gap{})
	return p
}

func (p *replay) setClock(to time.Time) { p.Advance(to.Sub(p.Kernel.Now())) }

// Now moves the clock on, so that every wait comes to an end.
func (p *replay) Now() time.Time {
	p.Advance(10 * time.Millisecond)
	return p.Kernel.Now()
}

func (p *replay) play(m moment) {
	if m.Step == stepStop && !m.LiveOnly {
		p.stop(m)
	}
	// Between two steps, a session is named only when its row is cleared, as that of an agent which cannot be resumed is.
	if m.Step == between && m.Session != "" {
		core := act.New(p.engine)
		plan := core.Plan(model.Request{Action: model.Reap, Targets: []string{m.Session}})
		if result := core.Apply(p.t.Context(), plan, nil); result.Outcome != model.Done {
			p.t.Fatalf("the reap is %+v", result)
		}
	}
	p.end(m)
	p.write(m)
	p.start(m)
	// The wall is read a little later, since a call counts as waiting once it has had time to start.
	p.setClock(m.Time.Add(3 * time.Second))
	rows := p.rows(m.Dir)
	p.setClock(m.Time)
	if m.LiveOnly {
		return
	}
	if m.Want == over {
		if slices.ContainsFunc(rows, func(s model.Session) bool { return s.State != model.Ended }) {
			p.t.Fatalf("after the %s, the session is not over: %+v", m.Step, rows)
		}
		return
	}
	if len(rows) != 1 || reading(rows[0]) != m.Want || m.Session != "" && rows[0].SessionID != m.Session {
		p.t.Fatalf("after the %s, want one row of the session %q that reads %q, got %+v", m.Step, m.Session, m.Want, rows)
	}
	for _, pid := range m.Tools {
		if !slices.ContainsFunc(rows[0].Processes, func(member model.Member) bool { return member.PID == pid }) {
			p.t.Errorf("after the %s, pid %d is not among %+v", m.Step, pid, rows[0].Processes)
		}
	}
	if m.Step == stepTwin {
		plan := act.New(p.engine).Plan(model.Request{Action: model.Resume, Targets: []string{rows[0].ID}, Detach: true})
		if plan.Refusal == nil || plan.Refusal.Code != model.CodeLive {
			p.t.Errorf("a second resume is not refused as live: %+v", plan)
		}
	}
}

// rows looks as a watcher does, and returns the agent's sessions in a folder.
func (p *replay) rows(dir string) []model.Session {
	result := p.engine.Look(scan.Query{Depth: scan.Fresh})
	proctest.Must(p.t, p.engine.Record(result))
	var sessions []model.Session
	for _, row := range result.Rows {
		if !row.Lock && row.Agent == p.Agent && (row.Cwd == dir || row.Cwd == "") {
			sessions = append(sessions, row.Session)
		}
	}
	return sessions
}

// stop carries out the stop itself. It must end the agent's tools, and nothing that outlived the real stop.
func (p *replay) stop(m moment) {
	core, rows := act.New(p.engine), p.rows(m.Dir)
	if len(rows) != 1 {
		p.t.Fatalf("want one row to stop, got %+v", rows)
	}
	plan := core.Plan(model.Request{Action: model.Stop, Targets: []string{rows[0].ID}})
	if result := core.Apply(p.t.Context(), plan, nil); result.Outcome != model.Done {
		p.t.Fatalf("the stop is %+v", result)
	}
	for pid, process := range p.processes {
		if ended := process.Ended() != nil; ended && !slices.Contains(m.Ended, pid) || !ended && slices.Contains(m.Tools, pid) {
			p.t.Errorf("the stop has ended pid %d: %v", pid, ended)
		}
	}
}

func (p *replay) end(m moment) {
	for _, pid := range m.Ended {
		process := p.processes[pid]
		switch delete(p.processes, pid); {
		case process.Ended() != nil:
		case m.Step == stepKill:
			process.Die(syscall.SIGKILL)
		default:
			process.Exit(0)
		}
		p.engine.NoteExit(proc.Death{Identity: process.Identity, Time: m.Time, Exit: process.Ended()})
	}
}

func (p *replay) start(m moment) {
	for _, f := range m.Started {
		spec := fakekernel.Spec{Exe: f.Exe, Argv: f.Argv, Env: f.Env, ClearEnv: true, Cwd: f.Cwd, NewSession: f.Leads, TTY: f.TTY}
		if running := p.processes[f.PID]; running != nil {
			running.Exec(spec)
			continue
		}
		p.setClock(p.Boot.Add(time.Duration(f.Start-1) * proc.Tick)) // a spawn takes one tick
		p.SetNextPID(f.PID)
		if parent := p.processes[f.Parent]; parent != nil {
			p.processes[f.PID] = parent.Spawn(spec)
		} else {
			p.processes[f.PID] = p.Spawn(spec)
		}
	}
	for _, pid := range slices.Sorted(maps.Keys(p.processes)) {
		for _, name := range p.locks[pid] {
			if path := filepath.Join(p.home, name); proctest.Exists(path) {
				p.processes[pid].Close(path)
			}
		}
		for _, name := range m.Locks[pid] {
			p.processes[pid].Lock(filepath.Join(p.home, name))
		}
	}
	p.locks = m.Locks
}

func (p *replay) write(m moment) {
	for _, name := range m.Removed {
		proctest.Must(p.t, os.RemoveAll(filepath.Join(p.home, name)))
	}
	for _, file := range m.Written {
		path := filepath.Join(p.home, file.Name)
		lines := slices.Concat(p.lines[file.Name][:file.Keeps], file.Lines)
		p.lines[file.Name] = lines
		proctest.Must(p.t, os.MkdirAll(filepath.Dir(path), 0o700))
		if file.Database {
			proctest.Must(p.t, os.WriteFile(path, nil, 0o600))
			db, err := sql.Open("sqlite", path)
			proctest.Must(p.t, err)
			_, err = db.Exec("pragma synchronous = off; " + strings.Join(lines, ";"))
			proctest.Must(p.t, err)
			proctest.Must(p.t, db.Close())
		} else {
			proctest.Must(p.t, os.WriteFile(path, []byte(strings.Join(append(slices.Clip(lines), ""), "\n")), 0o600))
		}
		proctest.Must(p.t, os.Chtimes(path, file.Time, file.Time))
	}
}
