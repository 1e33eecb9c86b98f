package ledger_test

import (
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/ledger"
)

func TestAnEndingIsLoggedOnceItsSecondHasPassed(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"alone, and only once": func(m *machine) {
			m.end(m.start("a"), killed)
			m.settleAfter(model.Together)
			m.expectEvents()
			m.settleAfter(time.Second)
			m.expectEvents("down: a is down")
			m.expect(!m.scan().Records.Unsettled(), "nothing waits")
		},
		"even if it went with a watcher at no known time": func(m *machine) {
			m.end(m.start("a"), ledger.Ending{Exit: killed.Exit, WithWatcher: true})
			m.settleAfter(time.Minute)
			m.expectEvents("down: a is down")
		},
		"even if the clock is set back": func(m *machine) {
			m.end(m.start("a"), quietly)
			m.StepClock(-time.Hour)
			m.settleAfter(0)
			m.expectEvents("end: a")
		},
		"with the others of that second": func(m *machine) {
			a, b, later := m.start("a"), m.start("b"), m.start("later")
			m.end(a, quietly)
			m.end(b, quietly)
			m.Advance(2 * time.Second)
			m.end(later, quietly)
			m.settleAfter(time.Minute)
			m.expectEvents("mass-death: 2 agents died in the same second", "end: later")
		},
		"of which a headless run is none": func(m *machine) {
			a, batch := m.start("a"), m.spawn("batch")
			batch.Conversation.Headless = true
			m.see(batch)
			m.end(a, quietly)
			m.end(batch, quietly)
			m.settleAfter(time.Minute)
			m.expectEvents("start: batch", "end: a", "end: batch")
		},
		"after any owner that began to exit in it": func(m *machine) {
			m.end(m.start("a"), killed)
			ended := m.Now()
			m.settleAfter(3*time.Second, ended)
			m.expectEvents()
			m.settleAfter(0, ended.Add(-2*time.Second), ended.Add(2*time.Second))
			m.expectEvents("down: a")
		},
		"an owner that let go gets time to exit": func(m *machine) {
			m.start("neighbour")
			m.write(m.exited(m.start("a"), livedOn))
			m.settleAfter(2 * time.Second)
			m.expectEvents()
			m.settleAfter(ledger.ExitTime)
			m.expectEvents("end: a")
		},
		"unless it is a daemon": func(m *machine) {
			thread := m.spawn("thread")
			thread.Shared = true
			m.see(thread)
			m.write(m.exited(thread, livedOn))
			m.settleAfter(2 * time.Second)
			m.expectEvents("start: thread", "end: thread")
		},
		"or has another session": func(m *machine) {
			a := m.start("a")
			m.see(ownedBy(a.owner, "b"))
			m.write(m.exited(a, livedOn))
			m.settleAfter(2 * time.Second)
			m.expectEvents("start: b", "end: a")
		},
		"or had one": func(m *machine) {
			a := m.start("a")
			delete(m.live, "a")
			m.see(ownedBy(a.owner, "b"))
			delete(m.live, "b")
			m.write(m.exited(a, livedOn))
			m.settleAfter(2 * time.Second)
			m.expectEvents("start: b", "end: a")
		},
	})
}

func TestEndingsInAGapInWatchingGoTogetherOnlyWithTheWatcher(t *testing.T) {
	// endInGap ends a and b while nobody watches, and has the next watcher note that.
	endInGap := func(m *machine, a, b session, ending ledger.Ending) {
		ending.After = model.At(m.Now())
		m.Advance(time.Hour)
		m.end(a, ending)
		m.end(b, ending)
		m.settleAfter(time.Minute)
	}
	scenarios(t, map[string]func(*machine){
		"the watcher had quit": func(m *machine) {
			endInGap(m, m.start("a"), m.start("b"), ledger.Ending{})
			m.expectEvents("end: a", "end: b")
		},
		"the watcher was killed": func(m *machine) {
			earlier, a, b := m.start("earlier"), m.start("a"), m.start("b")
			m.end(earlier, quietly)
			m.Advance(time.Minute)
			endInGap(m, a, b, ledger.Ending{WithWatcher: true})
			m.expectEvents("end: earlier", "mass-death: 2 agents died while the watcher was down too")
		},
		"and saw the first of them go": func(m *machine) {
			seen, a, b := m.start("seen"), m.start("a"), m.start("b")
			m.end(seen, quietly)
			endInGap(m, a, b, ledger.Ending{WithWatcher: true})
			m.expectEvents("mass-death: 3 agents died in the same second")
		},
		"the machine went down": func(m *machine) {
			endInGap(m, m.start("a"), m.start("b"), ledger.Ending{WithWatcher: true, Cause: ledger.Rebooted})
			m.expectEvents("mass-death: 2 agents died before the machine last started")
		},
	})
}

func TestFateAtTheEdgesOfItsRules(t *testing.T) {
	headless := ledger.Record{}
	headless.Headless = true
	pinned := headless
	pinned.Pinned = true
	for name, tc := range map[string]struct {
		record ledger.Record
		ending ledger.Ending
		want   string
	}{
		"a pinned headless run":            {pinned, quietly, "ended while pinned"},
		"a headless run that fails a turn": {headless, ledger.Ending{Cause: ledger.OpenTurn, Exit: failed.Exit}, "ended in the middle of a turn"},
		"a run that was cut short":         {headless, ledger.Ending{Cause: ledger.CutShort, Detail: "timed out"}, "timed out"},
	} {
		if state, cause := tc.record.Fate(tc.ending); state != model.Down || cause != tc.want {
			t.Errorf("%s is %s: %s", name, state, cause)
		}
	}
	if state, cause := pinned.Fate(ledger.Ending{Cause: ledger.NoConversation}); state != model.Ended {
		t.Errorf("a session in which nothing was said is %s: %s", state, cause)
	}
	for signs, want := range map[ledger.Signs]ledger.Cause{
		{Rebooted: true, MarkerLeft: true}: ledger.Rebooted, {Rebooted: true, OpenTurn: true}: ledger.Rebooted,
		{OpenTurn: true}: ledger.OpenTurn, {}: ledger.NoSign,
		{Quit: true, MarkerLeft: true}: ledger.Quit, {NoConversation: true, Quit: true}: ledger.NoConversation,
	} {
		if got := signs.Cause(true); got != want {
			t.Errorf("%+v gives a headless run the cause %d, want %d", signs, got, want)
		}
	}
}
