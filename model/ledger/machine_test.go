package ledger_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

// machine is a fake kernel with a state folder. Its methods write what a scanner would.
type machine struct {
	*fakekernel.Kernel
	t     *testing.T
	store *history.Store
	book  *ledger.Book
	// live has the sessions that a scan finds alive.
	live map[string][]proc.Identity
	// eventsRead counts the events that expectEvents has been through.
	eventsRead int
}

// session is a live row and the process that owns it.
type session struct {
	ledger.Session
	owner *fakekernel.Process
}

// scenarios runs each on a machine of its own, once for each system.
func scenarios(t *testing.T, all map[string]func(*machine)) {
	for name, scenario := range all {
		for system, boot := range fakekernel.Systems {
			t.Run(name+" on "+system, func(t *testing.T) {
				m := &machine{Kernel: boot(), t: t, store: history.Open(t.TempDir()), live: map[string][]proc.Identity{}}
				m.book = ledger.Open(m.store, m.Kernel)
				scenario(m)
			})
		}
	}
}

// spawn starts the owner of a session that nobody has seen yet.
func (m *machine) spawn(id string) session {
	return ownedBy(m.Spawn(fakekernel.Spec{Exe: "/usr/bin/claude"}), id)
}

func ownedBy(owner *fakekernel.Process, id string) session {
	return session{owner: owner, Session: ledger.Session{
		ID: id, Name: id, Status: model.Live, Owners: []proc.Identity{owner.Identity},
		Conversation: locks.Conversation{Agent: "claude", SessionID: id},
	}}
}

// start is spawn and see, and passes over the events so far.
func (m *machine) start(id string) session {
	s := m.spawn(id)
	m.see(s)
	m.newEvents()
	return s
}

func (m *machine) write(transitions ...ledger.Transition) (changed bool) {
	m.t.Helper()
	changed, err := m.book.Write(transitions...)
	proctest.Must(m.t, err)
	return changed
}

func (m *machine) scan() *ledger.Scan {
	records, err := m.book.Read()
	proctest.Must(m.t, err)
	return &ledger.Scan{Time: m.Now(), Records: records, Live: m.live}
}

func (m *machine) record(id string) ledger.Record { return m.scan().Records[id] }

func (m *machine) remembers(id string) bool {
	_, known := m.scan().Records[id]
	return known
}

func (m *machine) seen(s session) ledger.Seen {
	m.live[s.ID] = s.Owners
	return ledger.Seen{Session: s.Session, Scan: m.scan()}
}

func (m *machine) see(s session) (changed bool) { return m.write(m.seen(s)) }

// exited is the news that a session has ended now, in a certain way.
func (m *machine) exited(s session, ending ledger.Ending) ledger.Exited {
	delete(m.live, s.ID)
	ending.Time = model.At(m.Now())
	return ledger.Exited{ID: s.ID, Ending: ending, Scan: m.scan()}
}

// end ends a session's owner under a watcher's eyes.
func (m *machine) end(s session, ending ledger.Ending) {
	s.owner.Exit(0)
	m.write(m.exited(s, ending))
}

var (
	quietly = ledger.Ending{Exit: &proc.Exit{}}
	killed  = ledger.Ending{Exit: &proc.Exit{Signal: int(syscall.SIGKILL)}}
	failed  = ledger.Ending{Exit: &proc.Exit{Code: 1}}
	livedOn = ledger.Ending{Cause: ledger.OwnerLivedOn}
)

func (m *machine) settleAfter(wait time.Duration, exiting ...time.Time) {
	m.Advance(wait)
	m.write(ledger.Settled{Scan: m.scan(), Exiting: exiting})
}

func (m *machine) newEvents() []model.Event {
	all, err := m.store.Events(time.Time{})
	proctest.Must(m.t, err)
	news := all[m.eventsRead:]
	m.eventsRead = len(all)
	return news
}

// expectEvents wants just these events since the last call, each by the start of its kind and message.
func (m *machine) expectEvents(want ...string) {
	m.t.Helper()
	var got []string
	for _, event := range m.newEvents() {
		got = append(got, fmt.Sprint(event.Kind, ": ", event.Message))
	}
	same := len(got) == len(want)
	for i := 0; same && i < len(got); i++ {
		same = strings.HasPrefix(got[i], want[i])
	}
	if !same {
		m.t.Errorf("logged %q, want %q", got, want)
	}
}

// expectFate wants a session's recorded ending to mean this state, or with "" wants no ending.
func (m *machine) expectFate(id string, want model.State) {
	m.t.Helper()
	var got model.State
	r := m.record(id)
	if r.Ending != nil {
		got, _ = r.Fate(*r.Ending)
	}
	if got != want {
		m.t.Errorf("%s is %q, want %q: %+v", id, got, want, r)
	}
}

func (m *machine) expect(holds bool, what string) {
	m.t.Helper()
	if !holds {
		m.t.Errorf("want that %s; the ledger has %+v", what, m.scan().Records)
	}
}

func (m *machine) skipOnMacOS(why string) {
	if m.Machine().OS == "darwin" {
		m.t.Skip(why)
	}
}
