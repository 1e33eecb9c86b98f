package ledger_test

import (
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/proc"
)

// deadRow is a session that no scan saw alive.
func deadRow(id string, state model.State, since time.Time) ledger.Session {
	row := ledger.Session{ID: id, Name: id, Status: model.Stale, State: state, Since: model.At(since)}
	row.Conversation.Agent, row.Conversation.SessionID = "claude", id
	return row
}

func TestActionsChangeOnlyWhatTheyAreAbout(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"our own stop is no death, unless it failed": func(m *machine) {
			gone, survivor := m.start("gone"), m.start("survivor")
			for _, s := range []session{gone, survivor} {
				m.write(ledger.StopBegan{Session: s.Session, Owner: s.owner.Identity})
			}
			// A stranger with the pid does not make the stop a failure.
			m.end(gone, killed)
			m.SetNextPID(gone.owner.PID)
			m.spawn("")
			for _, s := range []session{gone, survivor} {
				m.write(ledger.StopEnded{Session: s.Session, Owner: s.owner.Identity})
			}
			m.end(survivor, killed)
			m.expectFate("gone", model.Ended)
			m.expectFate("survivor", model.Down)
		},
		"a stop of both owners is no death": func(m *machine) {
			a := m.spawn("a")
			a.Owners = append(a.Owners, m.spawn("a").owner.Identity)
			m.see(a)
			m.write(ledger.StopBegan{Session: a.Session, Owner: a.Owners[0]}, ledger.StopBegan{Session: a.Session, Owner: a.Owners[1]})
			m.end(a, killed)
			m.expectFate("a", model.Ended)
		},
		"a new record is dated by a dead row, or else now": func(m *machine) {
			long, live := m.Now().Add(-time.Hour), m.spawn("live").Session
			live.Since = model.At(long)
			m.write(ledger.Pinned{Session: live}, ledger.Pinned{Session: deadRow("dead", model.Down, long)},
				ledger.Pinned{Session: deadRow("undated", model.Down, time.Time{})})
			for id, want := range map[string]time.Time{"live": m.Now(), "dead": long, "undated": m.Now()} {
				m.expect(m.record(id).Seen.Sub(want).Abs() < time.Second, id+" was seen at "+want.String())
			}
		},
		"a dead row's folder is kept, and a live one's is left to the scans": func(m *machine) {
			a := m.start("a")
			a.Conversation.Cwd = "/later"
			m.write(ledger.Pinned{Session: a.Session})
			m.expect(m.record("a").Cwd == "", "the folder is as it was seen")
			a.Status = model.Stale
			m.write(ledger.Reaped{Session: a.Session})
			m.expect(m.record("a").Cwd == "/later", "the folder is the dead row's")
		},
		"another host's record is replaced": func(m *machine) {
			a := m.spawn("a")
			_, _ = ledger.Open(m.store, elsewhere{m.Kernel, func(other *proc.Machine) { other.Namespace++ }}).Write(m.seen(a))
			m.write(ledger.Pinned{Session: a.Session})
			m.expect(m.record("a").Pinned, "the pin is ours")
		},
		"undo leaves the ledger as it was before the reap": func(m *machine) {
			seen, pinned, unseen := m.start("seen").Session, deadRow("pinned", model.Down, m.Now()), deadRow("unseen", model.Down, m.Now())
			m.write(ledger.Pinned{Session: pinned})
			for _, row := range []ledger.Session{seen, pinned, unseen} {
				m.write(ledger.Reaped{Session: row}, ledger.Restored{ID: row.ID})
				m.expect(m.remembers(row.ID) == (row.ID != "unseen") && m.record(row.ID).Cleared.IsZero(), row.ID+" is as before")
			}
		},
	})
}

func TestAResumeKeepsASessionDownUntilItIsBack(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"one that only its marker showed as down": func(m *machine) {
			m.start("seen")
			for _, row := range []ledger.Session{
				deadRow("down", model.Down, m.Now()), deadRow("ended", model.Ended, m.Now()), deadRow("seen", model.Down, m.Now()),
			} {
				m.write(ledger.ResumeBegan{Session: row})
			}
			m.expectFate("down", model.Down)
			m.expectFate("ended", "")
			m.expectFate("seen", "")
			m.expect(!m.write(ledger.ResumeBegan{Session: deadRow("down", model.Down, m.Now().Add(time.Hour))}), "its time stays")
		},
		"a launch keeps the owners of this boot, and no others": func(m *machine) {
			a := m.start("a")
			m.write(ledger.Launched{Session: a.Session, Process: m.spawn("").owner.Identity})
			m.expect(m.record("a").OwnedBy(a.Owners...), "the owner is on record")
			m.Reboot()
			m.write(ledger.Launched{Session: a.Session, Process: m.spawn("").owner.Identity})
			m.expect(m.record("a").Owners == nil && m.record("a").Boot == m.Machine().Boot, "the record is of this boot")
		},
		"an agent that was seen and then gave up": func(m *machine) {
			m.end(m.start("unseen"), quietly)
			m.Advance(time.Minute)
			began := m.Now()
			seen, running := m.start("seen"), m.start("running")
			m.end(seen, quietly)
			for _, id := range []string{"unseen", seen.ID, running.ID} {
				m.write(ledger.ResumeFailed{Session: deadRow(id, model.Down, began), Began: began})
			}
			m.expectFate("seen", model.Down)
			m.expectFate("unseen", model.Ended)
			m.expectFate("running", "")
		},
	})
}
