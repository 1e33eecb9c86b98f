package ledger_test

import (
	"slices"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/proc"
)

func TestSeenOpensARecordForEachNewOwner(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"once, whatever the clock does": func(m *machine) {
			a := m.spawn("a")
			m.see(a)
			m.expectEvents("start: a started")
			m.StepClock(-time.Hour)
			m.expect(!m.see(a), "a second look writes nothing")
			m.expect(m.record("a").Launched.IsZero() && m.record("a").Relaunched == nil, "it is a plain start")
		},
		"a reused pid is another owner, and the pin stays": func(m *machine) {
			a := m.start("a")
			m.write(ledger.Pinned{Session: a.Session})
			a.owner.Exit(0)
			m.SetNextPID(a.owner.PID)
			m.see(m.spawn("a"))
			m.expectEvents("start: a is live again")
			m.expect(m.record("a").Pinned && !m.record("a").OwnedBy(a.Owners...), "the record has the pin and the new owner")
		},
		"so is the same pid and start time in the next boot": func(m *machine) {
			m.skipOnMacOS("start times do not repeat")
			m.Reboot()
			before := m.start("a")
			m.Reboot()
			after := m.spawn("a")
			m.expect(before.owner.Identity == after.owner.Identity, "the identity repeats")
			m.see(after)
			m.expectEvents("start: a is live again")
		},
		"the last owner's death is logged first, and no other": func(m *machine) {
			a, b := m.start("a"), m.start("b")
			m.end(b, killed)
			m.Advance(time.Minute)
			next := m.seen(m.spawn("a"))
			next.LastOwnersExit = &proc.Death{Identity: a.owner.Identity, Time: m.Now(), Exit: killed.Exit}
			m.write(next)
			m.expectEvents("down: a is down", "start: a is live again")
		},
		"but not twice, and not for a stranger's exit": func(m *machine) {
			a, b := m.start("a"), m.start("b")
			m.end(a, quietly)
			for _, id := range []string{"a", "b"} {
				next := m.seen(m.spawn(id))
				next.LastOwnersExit = &proc.Death{Identity: a.owner.Identity, Time: m.Now(), Exit: killed.Exit}
				m.write(next)
			}
			m.expectEvents("end: a", "start: a", "start: b")
			m.expect(!m.record("b").OwnedBy(b.Owners...), "b has its new owner")
		},
		"a daemon starts a thread at each load, and another owner only once": func(m *machine) {
			thread, plain := m.spawn("thread"), m.spawn("plain")
			thread.Shared = true
			for _, s := range []session{thread, plain} {
				m.see(s)
				m.write(m.exited(s, livedOn))
				m.Advance(time.Minute)
				m.see(s)
				m.expectFate(s.ID, "")
			}
			m.expectEvents("start: thread", "end: thread", "start: thread", "start: plain", "end: plain")
		},
		"a second owner is a duplicate, and its leaving is not": func(m *machine) {
			a := m.start("a")
			a.Owners = append(a.Owners, m.spawn("a").owner.Identity, m.spawn("a").owner.Identity)
			m.see(a)
			m.expectEvents("duplicate: a has 3")
			a.Owners = a.Owners[:2]
			m.see(a)
			m.expectEvents()
		},
		"so are two owners from the start": func(m *machine) {
			a := m.spawn("a")
			a.Owners = append(a.Owners, m.spawn("a").owner.Identity)
			m.see(a)
			m.expectEvents("start: a started", "duplicate: a has 2")
		},
		"an orphan is news once, and not while we stop it": func(m *machine) {
			a, stopped := m.start("a"), m.start("stopped")
			m.write(ledger.StopBegan{Session: stopped.Session, Owner: stopped.owner.Identity})
			for _, s := range []session{a, stopped} {
				news := m.seen(s)
				news.WhyOrphan = "its launcher died"
				m.write(news)
				m.expect(!m.write(news) && !m.see(s), "later looks write nothing")
			}
			m.expectEvents("orphan: a")
		},
		"a launch and a relaunch are noted": func(m *machine) {
			a := m.spawn("a")
			news := m.seen(a)
			news.OnlyLaunched, news.Relaunched = true, true
			m.write(news)
			m.expect(m.record("a").Launched == a.owner.Identity && len(m.record("a").Relaunched) == 1, "both are on record")
		},
		"children are kept until there is a new one, or another owner": func(m *machine) {
			a, one, other := m.start("a"), m.spawn("").Owners, m.spawn("").Owners
			seeWith := func(children []proc.Identity) []proc.Identity {
				news := m.seen(a)
				news.Children = children
				m.write(news)
				return m.record("a").Children
			}
			m.expect(len(seeWith(slices.Concat(one, other))) == 2 && len(seeWith(one)) == 2, "both children stay on record")
			a.Owners = append(a.Owners, m.spawn("a").owner.Identity)
			m.expect(len(seeWith(nil)) == 0, "the children went with the old list of owners")
		},
	})
}

func TestAnOwnerThatSwitchesLeavesOnlyItsOwnSessions(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"there and back": func(m *machine) {
			a, neighbour := m.start("a"), m.start("neighbour")
			delete(m.live, neighbour.ID)
			delete(m.live, "a")
			m.see(ownedBy(a.owner, "b"))
			m.expect(m.record("a").Switched && !m.record("b").Switched && !m.record("neighbour").Switched, "only a was left")
			delete(m.live, "b")
			m.see(a)
			m.expect(!m.record("a").Switched && m.record("b").Switched, "only b was left")
		},
		"a session that went on all along is no switch": func(m *machine) {
			a := m.start("a")
			b := ownedBy(a.owner, "b")
			m.see(b)
			delete(m.live, "a")
			m.see(b)
			m.expect(!m.record("a").Switched, "a was not left")
		},
		"nor is a daemon's next thread, or another agent's session": func(m *machine) {
			a := m.start("a")
			delete(m.live, "a")
			thread, other := ownedBy(a.owner, "thread"), ownedBy(a.owner, "other")
			thread.Shared, other.Conversation.Agent = true, "codex"
			m.see(thread)
			m.see(other)
			m.expect(!m.record("a").Switched, "a was not left")
		},
		"nor is the same identity in the next boot": func(m *machine) {
			m.Reboot()
			m.start("a")
			m.Reboot()
			delete(m.live, "a")
			m.start("b")
			m.expect(!m.record("a").Switched, "a was not left")
		},
	})
}

func TestASlowScannerDoesNotUndoNewerNews(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"an ending": func(m *machine) {
			a := m.start("a")
			slow := m.seen(a)
			m.StepClock(-time.Hour)
			m.end(a, killed)
			m.write(slow)
			m.expectFate("a", model.Down)
		},
		"an ending that is dated after the scan began": func(m *machine) {
			a, began := m.start("a"), m.Now()
			m.Advance(time.Second)
			m.end(a, killed)
			slow := m.seen(a)
			slow.Time = began
			m.write(slow)
			m.expectFate("a", model.Down)
		},
		"a switch": func(m *machine) {
			a := m.start("a")
			slow := m.seen(a)
			delete(m.live, "a")
			m.see(ownedBy(a.owner, "b"))
			m.write(slow)
			m.expect(m.record("a").Switched, "a stays left")
		},
		"a new owner": func(m *machine) {
			a := m.start("a")
			slowSeen, slowExit := m.seen(a), m.exited(a, killed)
			next := m.start("a")
			m.write(slowSeen, slowExit)
			m.expect(m.record("a").OwnedBy(next.Owners...), "the new owner stays")
			m.expectFate("a", "")
		},
		"a second owner": func(m *machine) {
			a := m.start("a")
			slow := m.exited(a, killed)
			a.Owners = append(a.Owners, m.spawn("a").owner.Identity)
			m.see(a)
			m.write(slow)
			m.expectFate("a", "")
		},
		"the same owner's return": func(m *machine) {
			a := m.start("a")
			slow := m.exited(a, livedOn)
			m.write(slow)
			m.Advance(time.Minute)
			m.see(a)
			m.write(slow)
			m.expectFate("a", "")
		},
		"a stop that has ended its owner": func(m *machine) {
			a := m.start("a")
			slow, stop := m.seen(a), ledger.StopBegan{Session: a.Session, Owner: a.owner.Identity}
			m.write(stop)
			a.owner.Exit(0)
			m.write(ledger.StopEnded(stop), slow)
			m.write(m.exited(a, killed))
			m.expectFate("a", model.Ended)
		},
		"but the last owner's ending does not hide the next owner": func(m *machine) {
			a, next := m.start("a"), m.spawn("a")
			slow := m.seen(next)
			m.end(a, killed)
			m.write(slow)
			m.expectEvents("down: a is down", "start: a is live again")
		},
		"nor does a record that has been forgotten since": func(m *machine) {
			m.write(ledger.Reaped{Session: deadRow("a", model.Ended, m.Now())})
			slow := m.seen(m.spawn("a"))
			m.write(ledger.Restored{ID: "a"})
			m.write(slow)
			m.expectEvents("start: a started")
		},
		"and its own news of the same owner counts": func(m *machine) {
			a := m.spawn("a")
			slow := m.seen(a)
			m.see(a)
			slow.Children = m.spawn("").Owners
			m.write(slow)
			m.expect(len(m.record("a").Children) == 1, "the child is on record")
		},
		"a record of an earlier boot is ours in any pid namespace": func(m *machine) {
			_, _ = ledger.Open(m.store, elsewhere{m.Kernel, func(before *proc.Machine) { before.Namespace++ }}).Write(m.seen(m.spawn("a")))
			m.Reboot()
			m.expect(m.remembers("a"), "the record is read")
		},
		"a record of another host is neither read nor in the way": func(m *machine) {
			for _, host := range []func(*proc.Machine){
				func(other *proc.Machine) { other.Host, other.MachineID = "other", "other" },
				func(container *proc.Machine) { container.Namespace++ },
			} {
				theirs := m.spawn("a")
				_, _ = ledger.Open(m.store, elsewhere{m.Kernel, host}).Write(m.seen(theirs))
				m.expect(!m.remembers("a"), "their record is not ours")
				m.start("a")
				m.expect(m.remembers("a"), "our record replaces theirs")
			}
		},
	})
}

// elsewhere is a kernel that says that it is another machine.
type elsewhere struct {
	proc.Kernel
	change func(*proc.Machine)
}

func (k elsewhere) Machine() proc.Machine {
	machine := k.Kernel.Machine()
	k.change(&machine)
	return machine
}

func TestExitedNotesAnEndingUntilItIsLogged(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"a stop does not explain the death of a later owner": func(m *machine) {
			a := m.start("a")
			m.write(ledger.StopBegan{Session: a.Session, Owner: a.owner.Identity})
			later := m.exited(a, killed)
			later.LaterOwner = m.spawn("a").owner.Identity
			m.write(later)
			m.expectFate("a", model.Down)
		},
		"a second watcher that missed the status keeps it": func(m *machine) {
			a := m.start("a")
			m.end(a, killed)
			m.write(m.exited(a, ledger.Ending{}))
			m.expectFate("a", model.Down)
		},
		"and one that saw the status adds it": func(m *machine) {
			a := m.start("a")
			m.end(a, ledger.Ending{})
			m.write(m.exited(a, killed))
			m.expectFate("a", model.Down)
		},
		"a session that was never seen alive has none": func(m *machine) {
			row := deadRow("a", model.Down, m.Now())
			m.write(ledger.Pinned{Session: row})
			m.expect(!m.write(m.exited(session{Session: row}, killed)), "nothing is written")
		},
		"each watcher adds the survivors that still run": func(m *machine) {
			a, gone, mine, theirs := m.start("a"), m.spawn(""), m.spawn(""), m.spawn("")
			m.end(a, ledger.Ending{Survivors: []model.Member{{Identity: gone.owner.Identity}, {Identity: theirs.owner.Identity}}})
			gone.owner.Exit(0)
			m.write(m.exited(a, ledger.Ending{Survivors: []model.Member{{Identity: mine.owner.Identity}}}))
			m.expect(len(m.record("a").Ending.Survivors) == 2, "both living survivors are on record")
		},
		"a logged ending changes no more": func(m *machine) {
			a := m.start("a")
			m.end(a, quietly)
			m.settleAfter(time.Minute)
			m.write(m.exited(a, killed))
			m.expectFate("a", model.Ended)
		},
		"a row known only by its pid is forgotten if its owner lives on": func(m *machine) {
			named, dead := m.spawn("named"), m.spawn("dead")
			for _, s := range []session{named, dead} {
				s.Conversation.SessionID = ""
				m.see(s)
			}
			m.write(m.exited(named, livedOn), m.exited(dead, killed))
			m.expect(!m.remembers("named"), "the nameless row is gone")
			m.expectFate("dead", model.Down)
		},
	})
}
