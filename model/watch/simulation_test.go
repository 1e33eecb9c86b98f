package watch_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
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
	"agentwall/model/history"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

// TestTrustRandomHistories plays random histories of agents and watchers on the fake kernel. Every death must be
// reported once, no clean exit may be reported as a death, and no conversation may be lost from sight. Odd seeds play on macOS.
func TestTrustRandomHistories(t *testing.T) {
	histories := 60
	if proctest.Long() {
		histories = 10_000
	}
	firstSeed, err := strconv.Atoi(cmp.Or(os.Getenv("AGENTWALL_SEED"), "1"))
	proctest.Must(t, err)
	outcomes := map[verdict]int{}
	for seed := firstSeed; seed < firstSeed+histories; seed++ {
		system := []string{"linux", "darwin"}[seed%2]
		s := simulationOn(t, fakekernel.Systems[system](), t.TempDir())
		s.play(rand.New(rand.NewPCG(uint64(seed), 0)))
		if faults := s.check(); len(faults) > 0 {
			t.Errorf("AGENTWALL_SEED=%d: %s\n%s", seed, strings.Join(faults, "; "), strings.Join(s.story, "\n"))
		}
		for _, l := range s.lives {
			outcomes[l.verdict]++
		}
		proctest.Must(t, os.RemoveAll(s.home))
	}
	t.Logf("%d histories: %v", histories, outcomes)
	if outcomes[mustBeReported] == 0 || outcomes[clean] == 0 {
		t.Error("the histories lack deaths or clean exits")
	}
}

// play takes thirty random steps, each some seconds after the last.
func (s *simulation) play(random *rand.Rand) {
	ofLife := []func(*life){s.beginTurn, s.endTurn, s.quit, s.kill, s.term, s.stop, s.stopAndBeKilled}
	ofWatcher := []func(*simWatcher){s.pause, s.wake, s.wake, s.leave, s.killWatcher, s.scanSlowly}
	s.startWatcher()
	for range 30 {
		s.Advance(time.Duration(2000+random.IntN(20_000)) * time.Millisecond)
		living, over := s.livesThat(true), s.livesThat(false)
		switch roll := random.IntN(20); {
		case roll < 4:
			s.start(fmt.Sprintf("%08d-1111-4111-8111-111111111111", len(s.lives)))
		case roll < 11 && len(living) > 0:
			ofLife[random.IntN(len(ofLife))](living[random.IntN(len(living))])
		case roll < 14 && len(s.watchers) > 0:
			ofWatcher[random.IntN(len(ofWatcher))](s.watchers[random.IntN(len(s.watchers))])
		case roll < 16 && len(s.watchers) < 2:
			s.startWatcher()
		case roll == 16:
			s.list()
		case roll == 17 && len(over) > 0:
			s.reusePID(over[random.IntN(len(over))])
		case roll == 18 && len(over) > 0:
			s.resume(over[random.IntN(len(over))])
		case roll == 19:
			s.sweep(random.IntN(2) == 0)
		}
		s.settle()
	}
}

// check lets the watchers catch up, and compares the history with what really happened.
func (s *simulation) check() (faults []string) {
	s.Advance(time.Minute)
	for _, w := range s.watchers {
		s.wake(w)
	}
	s.settle()
	s.startWatcher()
	s.settle()
	engine := s.newEngine()
	events, err := engine.Store.Events(time.Time{})
	proctest.Must(s.t, err)
	result := engine.Look(scan.Query{})
	inSight := slices.Concat(result.Snapshot().Sessions, result.Recent())
	for _, l := range s.lives {
		deaths := 0
		for _, e := range events {
			isThisLife := func(died model.EventSession) bool {
				return died.ID == l.rowID() && slices.Contains(died.PIDs, l.owner.PID)
			}
			if e.IsDeath() && slices.ContainsFunc(e.Sessions, isThisLife) {
				deaths++
			}
		}
		falseAlarm := l.verdict == alive || l.verdict == clean && !s.standsForLaterDeath(l)
		if deaths > 1 || deaths == 0 && l.verdict == mustBeReported || deaths == 1 && falseAlarm {
			faults = append(faults, fmt.Sprintf("%s is %s, and was reported dead %d times", l, l.verdict, deaths))
		}
		i := slices.IndexFunc(inSight, func(row model.Session) bool { return row.ID == l.rowID() })
		if l.recorded && (i < 0 || inSight[i].Cwd != s.home || l.verdict == alive && inSight[i].Status != model.Live) {
			faults = append(faults, fmt.Sprintf("%s is %s, and is lost from sight", l, l.verdict))
		}
	}
	return faults
}

// standsForLaterDeath reports that a conversation was resumed unseen after this life, and died. If that
// owner left no marker, the death is real, but the only pid on record for it is this life's.
func (s *simulation) standsForLaterDeath(l *life) bool {
	for _, later := range s.lives[slices.Index(s.lives, l)+1:] {
		if later.id == l.id && (later.recorded || later.verdict == untraceable) {
			return !later.recorded && l.resumedUnsettled
		}
	}
	return false
}

func TestExitsThatAPausedWatcherFindsAreNoMassDeath(t *testing.T) {
	s := watching(t)
	one, two := s.start("one-session"), s.start("two-session")
	s.settle()
	s.pause(s.watchers[0])
	for _, l := range []*life{one, two} {
		// Exit code 1 is no sign of death, nor of a clean exit.
		s.Advance(15 * time.Second)
		s.removeMarker(l)
		l.owner.Exit(1)
	}
	s.wake(s.watchers[0])
	s.settle()
	s.expectEvents(model.EventEnd, model.EventEnd)
}

func TestACleanExitOutranksInferenceUnlessTheTerminalWasLost(t *testing.T) {
	for terminalLost, want := range map[bool][]model.EventKind{false: {model.EventEnd, model.EventEnd}, true: {model.EventMassDeath}} {
		s := watching(t)
		one, two := s.start("one-session"), s.start("two-session")
		s.beginTurn(one)
		s.settle()
		if terminalLost {
			s.shell.Die(syscall.SIGHUP)
		}
		for _, l := range []*life{one, two} {
			s.removeMarker(l)
			l.owner.Exit(0)
		}
		s.settle()
		s.expectEvents(want...)
	}
}

func TestAKilledStopExplainsNoLaterCrash(t *testing.T) {
	for _, tc := range []struct {
		after  time.Duration
		signal syscall.Signal
		want   model.EventKind
	}{
		{time.Second, syscall.SIGTERM, model.EventEnd},
		{time.Second, syscall.SIGSEGV, model.EventDown},
		{45 * time.Second, syscall.SIGKILL, model.EventDown},
	} {
		s := watching(t)
		l := s.start("one-session")
		s.beginStop(l)
		s.Advance(tc.after)
		l.owner.Die(tc.signal)
		s.settle()
		s.expectEvents(tc.want)
	}
}

func TestADeathIsThatOfTheOwnerThatCameAndWentUnseen(t *testing.T) {
	s := watching(t)
	first := s.start("one-session")
	s.pause(s.watchers[0])
	s.stop(first)
	second := s.start("one-session")
	s.kill(second)
	s.wake(s.watchers[0])
	s.settle()
	if death := s.expectEvents(model.EventDown); len(death) == 1 && !slices.Equal(death[0].Sessions[0].PIDs, []int{second.owner.PID}) {
		t.Errorf("the death is that of %v", death[0].Sessions[0].PIDs)
	}
}

func TestAnOrphanIsLoggedOnceAndOnlyIfItLivesOn(t *testing.T) {
	s := watching(t)
	stays, leaves := s.start("one-session"), s.start("two-session")
	stays.owner.OrphanOutput()
	leaves.owner.OrphanOutput()
	s.scanAll()
	s.quit(leaves)
	for range 3 {
		s.settle()
	}
	s.expectEvents(model.EventOrphan, model.EventEnd)
}

func TestAPrivateServerWithNoSessionIsLoggedAsAnOrphanOnce(t *testing.T) {
	s := newSimulation(t, t.TempDir())
	scope := scan.Scope{Home: s.home, UID: os.Getuid(), Confined: true}
	watcher := watch.New(s.Kernel, scope, builtin.All(), filepath.Join(s.home, "state"))
	watcher.BeginWatching(history.Gap{})
	s.shell.Spawn(fakekernel.Spec{Argv: []string{"/usr/bin/opencode", "serve"}}).OrphanOutput()
	for range 6 {
		s.Advance(2 * time.Second)
		proctest.Must(t, watcher.Record(watcher.Look(scan.Query{})))
	}
	s.expectEvents(model.EventOrphan)
}

func TestWatchersPoolTheSurvivorsThatEachHasSeen(t *testing.T) {
	s := watching(t)
	l := s.start("one-session")
	s.startWatcher()
	child := l.owner.Spawn(fakekernel.Spec{Exe: "/bin/sleep"})
	s.scan(s.watchers[0])
	l.owner.Die(syscall.SIGKILL)
	s.scan(s.watchers[0])
	// The second watcher never saw the child under its owner, and is the one that logs the death.
	s.pause(s.watchers[0])
	s.settle()
	if death := s.expectEvents(model.EventDown); len(death) == 1 && !slices.Equal(model.Identities(death[0].Sessions[0].Survivors), []proc.Identity{child.Identity}) {
		t.Errorf("the survivors are %+v", death[0].Sessions[0].Survivors)
	}
}

func TestARunawayIsFlaggedAfterFiveMinutesAndClears(t *testing.T) {
	burn := func(p *fakekernel.Process) { p.Burn(9 * time.Second) }
	for _, c := range []struct {
		system, cause string
		work          func(*fakekernel.Process)
	}{
		{"linux", "core", burn},
		{"darwin", "core", burn},
		{"linux", "writing", func(p *fakekernel.Process) { p.WriteToDisk(4096) }},
	} {
		name := c.system + ", " + c.cause
		s := simulationOn(t, fakekernel.Systems[c.system](), t.TempDir())
		s.startWatcher()
		l := s.start("one-session")
		leftover := l.owner.Spawn(fakekernel.Spec{Exe: "/bin/yes"})
		s.scanAll()
		s.kill(l)
		after := func(minutes int, work func(*fakekernel.Process)) rows.Row {
			for range 6 * minutes {
				s.Advance(10 * time.Second)
				work(leftover)
				s.scanAll()
			}
			return s.watchers[0].last.Rows[0]
		}
		if early, late := after(4, c.work), after(2, c.work); early.Has(model.Runaway) || !late.Has(model.Runaway) || !strings.Contains(late.Cause, c.cause) {
			t.Errorf("%s: after four minutes %v, after six %v: %s", name, early.Flags, late.Flags, late.Cause)
		}
		if once := s.newEngine().Look(scan.Query{}).Rows[0]; once.Has(model.Runaway) != (c.cause == "core") {
			t.Errorf("%s: a command that looks once sees %v", name, once.Flags)
		}
		if quiet := after(2, func(*fakekernel.Process) {}); quiet.Has(model.Runaway) {
			t.Errorf("%s: the flag has not cleared", name)
		}
	}
}

func TestATurnThatDoesNothingForTenMinutesIsStalled(t *testing.T) {
	s := watching(t)
	thinking, building := s.start("one-session"), s.start("two-session")
	s.writeMarker(thinking, "busy")
	s.addLine(thinking, `"type":"user","message":{"role":"user","content":"go on"}`)
	s.beginTurn(building)
	for _, want := range []bool{false, true} {
		s.Advance(6 * time.Minute)
		for _, row := range s.newEngine().Look(scan.Query{}).Rows {
			if row.Has(model.Stalled) != (want && row.ID == thinking.rowID()) {
				t.Errorf("%s has %v", row.ID, row.Flags)
			}
		}
	}
}
