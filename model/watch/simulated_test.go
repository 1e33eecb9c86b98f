package watch_test

import (
	"cmp"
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

	"agentwall/locks/agents"
	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

// simulation is Claude Codes and watchers on a fake kernel. It does for each watcher what the watch loop would.
type simulation struct {
	*fakekernel.Kernel
	t     *testing.T
	home  string
	shell *fakekernel.Process

	lives    []*life
	watchers []*simWatcher
	// gap is what the heartbeats would tell the next watcher.
	gap   history.Gap
	story []string
}

// verdict is what the history must say of a life.
type verdict string

const (
	alive          verdict = "alive"
	clean          verdict = "over with no death"
	mustBeReported verdict = "dead"
	// untraceable is a death of which no sign reached a watcher, such as TERM to an idle agent while nobody watched.
	untraceable verdict = "dead without a trace"
)

// life is one owner of a conversation.
type life struct {
	id      string
	owner   *fakekernel.Process
	verdict verdict
	inTurn  bool
	// recorded says that some scan has written it to the ledger, and settled that a watcher has looked since its end.
	recorded, settled bool
	// knownByOthers says that its only sign of death is that others went with it.
	knownByOthers bool
	// resumedUnsettled says that its conversation was resumed before any watcher had looked at its end.
	resumedUnsettled bool
}

func (l *life) rowID() string  { return "claude:" + l.id }
func (l *life) String() string { return fmt.Sprintf("%.8s, pid %d,", l.id, l.owner.PID) }

type simWatcher struct {
	*watch.Engine
	last *rows.Result
	// handles are the lives whose exits the kernel will report to it.
	handles  map[*life]bool
	pausedAt time.Time
	// unrecorded is a result that it has yet to write.
	unrecorded *rows.Result
}

func newSimulation(t *testing.T, home string) *simulation {
	return simulationOn(t, fakekernel.New(), home)
}

func simulationOn(t *testing.T, kernel *fakekernel.Kernel, home string) *simulation {
	s := &simulation{Kernel: kernel, t: t, home: home}
	s.shell = s.Spawn(fakekernel.Spec{Exe: "/bin/bash", NewSession: true, Cwd: home, Env: map[string]string{"HOME": home}})
	return s
}

// watching is a simulation with one watcher.
func watching(t *testing.T) *simulation {
	s := newSimulation(t, t.TempDir())
	s.startWatcher()
	return s
}

var onlyClaude = []agents.Agent{world.Agents(builtin.All()).Named("claude")}

func (s *simulation) newEngine() *watch.Engine {
	return watch.New(s.Kernel, scan.Scope{Home: s.home, UID: os.Getuid(), Confined: true}, onlyClaude, filepath.Join(s.home, "state"))
}

func (s *simulation) tell(words ...string) {
	s.story = append(s.story, s.Now().Format("15:04:05.0 ")+strings.Join(words, " "))
}

func (s *simulation) livesThat(live bool) []*life {
	return slices.DeleteFunc(slices.Clone(s.lives), func(l *life) bool { return (l.verdict == alive) != live })
}

// expectEvents wants the history to have just these events, besides the starts.
func (s *simulation) expectEvents(want ...model.EventKind) []model.Event {
	s.t.Helper()
	events, err := s.newEngine().Store.Events(time.Time{})
	proctest.Must(s.t, err)
	events = slices.DeleteFunc(events, func(e model.Event) bool { return e.Kind == model.EventStart })
	var got []model.EventKind
	for _, e := range events {
		got = append(got, e.Kind)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		s.t.Errorf("want %v, got %+v", want, events)
	}
	return events
}

// What the agents do.

func (s *simulation) write(name string, flag int, text string) {
	path := filepath.Join(s.home, name)
	proctest.Must(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	proctest.Must(s.t, err)
	_, err = file.WriteString(text)
	proctest.Must(s.t, errors.Join(err, file.Close(), os.Chtimes(path, s.Now(), s.Now())))
}

func markerOf(l *life) string { return fmt.Sprintf(".claude/sessions/%d.json", l.owner.PID) }

func (s *simulation) writeMarker(l *life, status string) {
	s.write(markerOf(l), os.O_TRUNC,
		fmt.Sprintf(`{"pid":%d,"sessionId":%q,"cwd":%q,"procStart":%q,"status":%q}`, l.owner.PID, l.id, s.home, l.owner.RecordedStart(), status))
}

func (s *simulation) removeMarker(l *life) { _ = os.Remove(filepath.Join(s.home, markerOf(l))) }

func (s *simulation) addLine(l *life, fields string) {
	s.write(proctest.Transcript(".claude", s.home, l.id), os.O_APPEND,
		fmt.Sprintf(`{%s,"cwd":%q,"timestamp":%q}`+"\n", fields, s.home, s.Now().UTC().Format(time.RFC3339Nano)))
}

func (s *simulation) start(id string) *life {
	l := &life{id: id, owner: s.shell.Spawn(fakekernel.Spec{Exe: "/usr/bin/claude"}), verdict: alive}
	s.lives = append(s.lives, l)
	s.tell(l.String(), "starts")
	s.addLine(l, `"type":"user","message":{"role":"user","content":"hello"}`)
	s.endTurn(l)
	s.scanAll()
	return l
}

func (s *simulation) beginTurn(l *life) {
	s.tell(l.String(), "begins a turn")
	l.inTurn = true
	s.writeMarker(l, "busy")
	s.addLine(l, `"type":"call-started","toolUseId":"1","name":"Bash","input":{"command":"make"}`)
}

func (s *simulation) endTurn(l *life) {
	l.inTurn = false
	s.writeMarker(l, "idle")
	s.addLine(l, `"type":"system","subtype":"turn_duration"`)
}

// exitByItself is how Claude Code ends: it writes a last line and removes its marker.
func (s *simulation) exitByItself(l *life, code int) {
	s.addLine(l, `"type":"cost-state"`)
	s.removeMarker(l)
	l.owner.Exit(code)
}

func (s *simulation) isWatched(l *life) bool {
	return slices.ContainsFunc(s.watchers, func(w *simWatcher) bool { return w.handles[l] && w.pausedAt.IsZero() })
}

func (s *simulation) quit(l *life) {
	// Only its exit status tells a quit in the middle of a turn from a death.
	if !s.isWatched(l) {
		s.endTurn(l)
	}
	s.tell(l.String(), "quits")
	s.exitByItself(l, 0)
	l.verdict = clean
}

func (s *simulation) died(l *life, leftASign bool) {
	l.verdict = untraceable
	if l.recorded && (leftASign || s.isWatched(l)) {
		l.verdict = mustBeReported
	}
}

func (s *simulation) kill(l *life) {
	s.tell(l.String(), "gets KILL")
	l.owner.Die(syscall.SIGKILL)
	s.died(l, true)
}

func (s *simulation) term(l *life) {
	s.tell(l.String(), "gets TERM")
	s.exitByItself(l, 143)
	s.died(l, l.inTurn)
}

// sweep sends TERM to every agent, and may take the watchers first.
func (s *simulation) sweep(withWatchers bool) {
	watched, victims := s.scanAll(), s.livesThat(true)
	for withWatchers && len(s.watchers) > 0 {
		s.dropWatcher(s.watchers[0], true)
	}
	for _, l := range victims {
		s.term(l)
		// Several that went with the watcher are a mass death, although none of them left a sign.
		if l.verdict == untraceable && watched && len(victims) > 1 {
			l.verdict, l.knownByOthers = mustBeReported, true
		}
	}
}

func (s *simulation) reusePID(l *life) {
	if _, presence := s.Lookup(l.owner.PID); presence == proc.Absent {
		s.tell(l.String(), "has its pid reused")
		next := 2000 + 10*len(s.story)
		s.SetNextPID(l.owner.PID)
		s.shell.Spawn(fakekernel.Spec{Exe: "/usr/bin/cc1"})
		s.SetNextPID(next)
	}
}

// What a person does.

// list is any command that looks once.
func (s *simulation) list() (*watch.Engine, *rows.Result) {
	s.tell("ls")
	engine := s.newEngine()
	result := engine.Look(scan.Query{})
	s.record(engine, result)
	return engine, result
}

// resume starts a conversation again by hand.
func (s *simulation) resume(old *life) {
	if slices.ContainsFunc(s.livesThat(true), func(l *life) bool { return l.id == old.id }) {
		return
	}
	// The new owner hides the signs of a death that no watcher has looked at yet.
	for _, l := range s.lives {
		l.resumedUnsettled = l.resumedUnsettled || l.id == old.id && !l.settled
		if (l.id == old.id || l.knownByOthers) && !l.settled && l.verdict == mustBeReported {
			l.verdict = untraceable
		}
	}
	s.removeMarker(old)
	s.start(old.id)
}

func (s *simulation) beginStop(l *life) (end func()) {
	engine, result := s.list()
	row := result.Rows[slices.IndexFunc(result.Rows, func(row rows.Row) bool { return row.ID == l.rowID() })]
	began := ledger.StopBegan{Session: row.ForLedger(), Owner: l.owner.Identity}
	write := func(transition ledger.Transition) {
		_, err := engine.Ledger.Write(transition)
		proctest.Must(s.t, err)
	}
	write(began)
	return func() { write(ledger.StopEnded(began)) }
}

func (s *simulation) stop(l *life) {
	end := s.beginStop(l)
	s.tell(l.String(), "is stopped")
	s.exitByItself(l, 143)
	l.verdict = clean
	s.settle()
	end()
}

func (s *simulation) stopAndBeKilled(l *life) {
	s.beginStop(l)
	s.tell(l.String(), "outlives a stop that is killed")
	s.Advance(ledger.StopLeaseTime)
}

// What the watchers do.

func (s *simulation) startWatcher() {
	s.tell("a watcher starts")
	w, gap := &simWatcher{Engine: s.newEngine(), handles: map[*life]bool{}}, s.gap
	gap.Covered = len(s.watchers) > 0
	w.BeginWatching(gap)
	s.watchers = append(s.watchers, w)
	s.scan(w)
}

func (s *simulation) name(w *simWatcher) string {
	return fmt.Sprint("watcher ", slices.Index(s.watchers, w))
}

func (s *simulation) leave(w *simWatcher) { s.dropWatcher(w, false) }

// killWatcher lets time pass, since the exits of the next ten seconds would be taken for a sweep that took the watcher too.
func (s *simulation) killWatcher(w *simWatcher) {
	s.dropWatcher(w, true)
	s.Advance(2 * ledger.ExitTime)
}

func (s *simulation) dropWatcher(w *simWatcher, killed bool) {
	if !killed {
		s.wake(w)
		s.settle()
	}
	s.tell(s.name(w), "goes; killed:", strconv.FormatBool(killed))
	s.watchers = slices.DeleteFunc(s.watchers, func(other *simWatcher) bool { return other == w })
	s.gap.Killed = killed
}

func (s *simulation) pause(w *simWatcher) {
	s.tell(s.name(w), "is paused")
	w.pausedAt = cmp.Or(w.pausedAt, s.Now())
}

// scanSlowly pauses a watcher between a scan and the writing of its news.
func (s *simulation) scanSlowly(w *simWatcher) {
	if w.pausedAt.IsZero() {
		w.unrecorded = s.look(w)
		s.pause(w)
	}
}

func (s *simulation) wake(w *simWatcher) {
	if w.pausedAt.IsZero() {
		return
	}
	s.tell(s.name(w), "wakes")
	w.NotePause(world.Pause{From: w.pausedAt, To: s.Now()})
	if w.unrecorded != nil {
		proctest.Must(s.t, w.Record(w.unrecorded))
	}
	w.pausedAt, w.unrecorded = time.Time{}, nil
}

func (s *simulation) look(w *simWatcher) *rows.Result {
	for l := range w.handles {
		if exit := l.owner.Ended(); exit != nil {
			w.NoteExit(proc.Death{Identity: l.owner.Identity, Time: s.Now(), Exit: exit})
			delete(w.handles, l)
		}
	}
	w.last = w.Look(scan.Query{})
	for _, l := range s.lives {
		if w.last.ByOwner[l.owner.Identity] != nil {
			w.handles[l] = true
		}
	}
	return w.last
}

func (s *simulation) record(engine *watch.Engine, result *rows.Result) {
	proctest.Must(s.t, engine.Record(result))
	for _, l := range s.livesThat(true) {
		l.recorded = true
	}
}

func (s *simulation) scan(w *simWatcher) {
	s.record(w.Engine, s.look(w))
	s.gap.Since = s.Now()
}

func (s *simulation) scanAll() (scanned bool) {
	for _, w := range s.watchers {
		if w.pausedAt.IsZero() {
			s.scan(w)
			scanned = true
		}
	}
	return scanned
}

// settle has the watchers look, and look again once the second of any ending has passed.
func (s *simulation) settle() {
	s.scanAll()
	s.Advance(2 * model.Settle)
	if s.scanAll() {
		for _, l := range s.livesThat(false) {
			l.settled = true
		}
	}
}
