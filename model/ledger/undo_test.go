package ledger_test

import (
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/ledger"
)

func TestUndoTakesBackADismissalAndNoLaterReap(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"with the pin, even after a second dismissal": func(m *machine) {
			pinned, plain := deadRow("pinned", model.Down, m.Now()), deadRow("plain", model.Down, m.Now())
			m.write(ledger.Pinned{Session: pinned})
			for _, row := range []ledger.Session{pinned, plain} {
				m.write(ledger.Dismissed{Session: row}, ledger.Dismissed{Session: row}, ledger.Undismissed{ID: row.ID})
				r := m.record(row.ID)
				m.expect(m.remembers(row.ID) && r.Cleared.IsZero() && r.Pinned == (row.ID == "pinned"), row.ID+" is as before")
			}
		},
		"with a pin that was set since": func(m *machine) {
			lock := ledger.Session{ID: "lock", Status: model.Stale}
			m.write(ledger.Dismissed{Session: lock}, ledger.Pinned{Session: lock}, ledger.Undismissed{ID: "lock"})
			m.expect(m.record("lock").Pinned, "the pin stays")
		},
		"of a session that is known only by its pid": func(m *machine) {
			a := m.spawn("a")
			a.Conversation.SessionID = ""
			m.see(a)
			m.end(a, killed)
			m.write(ledger.Dismissed{Session: a.Session}, ledger.Undismissed{ID: "a"})
			m.expectFate("a", model.Down)
		},
		"a reap of a dismissed row is undone first": func(m *machine) {
			lock := ledger.Session{ID: "lock", Status: model.Stale}
			m.write(ledger.Dismissed{Session: lock})
			m.Advance(time.Minute)
			m.write(ledger.Reaped{Session: lock})
			m.expect(!m.write(ledger.Undismissed{ID: "lock"}), "the reap stands")
			m.write(ledger.Restored{ID: "lock"})
			m.expect(!m.record("lock").Cleared.IsZero(), "the dismissal stands")
			m.write(ledger.Undismissed{ID: "lock"})
			m.expect(!m.remembers("lock"), "a lock needs no record now")
		},
	})
}
