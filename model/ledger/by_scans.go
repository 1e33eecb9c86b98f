package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/proc"
)

// Scan is what the transitions of one scan have in common. Other agentwalls write the ledger too, so a
// transition is dropped if its record has changed since the scan read it.
type Scan struct {
	Time    time.Time
	Records Records
	// Live has the owners of each live session.
	Live map[string][]proc.Identity
}

// stillCurrent reports that a record is about the same owners as when the scan read it.
func (s *Scan) stillCurrent(id string, r Record) bool {
	read := s.Records[id]
	return read.Seen.Equal(r.Seen.Time) && slices.Equal(read.Owners, r.Owners)
}

// Seen notes a live session. Every scanner may.
type Seen struct {
	Session
	*Scan
	// Children are the processes of its tree that could not be traced once the owner has gone.
	Children []proc.Identity
	// Relaunched says that the owner began as a child of the last one, and OnlyLaunched that it has no claim but our resume's.
	Relaunched, OnlyLaunched bool
	// NoConversation says that nothing has been said yet. WhyOrphan is set if the owner's launcher has died.
	NoConversation bool
	WhyOrphan      string
	// LastOwnersExit is set if the owner on record was seen to exit.
	LastOwnersExit *proc.Death
}

func (t Seen) apply(e *edit) {
	r, known := e.records[t.ID]
	sameOwner := r.Boot == e.here.Boot && r.OwnedBy(t.Owners...)
	if known && t.outdated(r, sameOwner, e.here) {
		return
	}
	// An agent's second process carries on when the first one dies, if only for a moment. The two make one death.
	carriesOn := known && t.Relaunched
	begins := !sameOwner && !carriesOn || r.Ending != nil
	if begins {
		r = t.begin(e)
	} else if !sameOwner {
		r.Relaunched = t.Owners[:1]
	}
	if (begins || r.Switched) && !t.Shared {
		r.Switched = false
		t.markSwitched(e)
	}
	owners := slices.SortedFunc(slices.Values(t.Owners), func(a, b proc.Identity) int { return a.PID - b.PID })
	joined := begins || slices.ContainsFunc(owners, func(id proc.Identity) bool { return !r.OwnedBy(id) })
	if !slices.Equal(r.Owners, owners) {
		r.Children = nil
	}
	// Children that have gone are dropped only when there is a new one to note, which saves a write for each.
	if slices.ContainsFunc(t.Children, func(id proc.Identity) bool { return !slices.Contains(r.Children, id) }) {
		r.Children = t.Children
	}
	r.Conversation, r.Name, r.Owners, r.Shared, r.Launched = t.Conversation, t.Name, owners, t.Shared, proc.Identity{}
	if t.OnlyLaunched {
		r.Launched = owners[0]
	}
	// An owner that is alive after a stop's lease has run out has outlived that stop.
	if !r.StopLease.IsZero() && t.Time.After(r.StopLease.Time) {
		r.Stopped, r.StopLease = nil, model.Moment{}
	}
	// An agent that is being stopped, or is on its way out, can lose its launcher first.
	newOrphan := t.WhyOrphan != "" && !r.Orphaned && len(r.Stopped) == 0
	r.NoConversation, r.Orphaned = t.NoConversation, r.Orphaned || newOrphan
	e.put(t.ID, r)
	if newOrphan {
		t.log(e, model.EventOrphan, r.eventKey(model.EventOrphan, t.ID), r, t.Name+" is an orphan: "+t.WhyOrphan)
	}
	if joined && len(owners) > 1 {
		t.log(e, model.EventDuplicate, r.eventKey(model.EventDuplicate, t.ID), r, fmt.Sprintf("%s has %d live owners", t.Name, len(owners)))
	}
}

// outdated reports that another agentwall has noted something of the session since the scan.
func (t Seen) outdated(r Record, sameOwner bool, here proc.Machine) bool {
	read := t.Records[t.ID]
	switch {
	case sameOwner && (r.Switched && !read.Switched || r.Ending != nil && read.Ending == nil):
		return true
	case sameOwner && r.Ending == nil:
		return false
	}
	return !t.stillCurrent(t.ID, r) && !r.foreign(here) || r.Ending != nil && r.Ending.Time.After(t.Time)
}

// begin opens the record of a session that has a new owner, and logs the end of its last owner if that is still due.
func (t Seen) begin(e *edit) Record {
	r, news := newRecord(t.Session, t.Time, e.here), t.Name+" started"
	if last, known := e.records[t.ID]; known {
		if death := t.LastOwnersExit; last.Ending == nil && death != nil && last.OwnedBy(death.Identity) {
			last.Ending = &Ending{Time: model.At(death.Time), Exit: death.Exit}
			e.put(t.ID, last)
		}
		for _, group := range e.groupEndings() {
			if slices.Contains(group, t.ID) {
				e.logEndings(group)
			}
		}
		// Just after a resume, an agent can go by a name that it has made up.
		r.Pinned, news = last.Pinned, last.Name+" is live again"
	}
	if t.Relaunched {
		r.Relaunched = t.Owners[:1]
	}
	// A daemon can load one thread many times. Any other owner starts a session once, whichever watcher notes it.
	key := fmt.Sprint(model.EventStart, " ", t.ID, " ", t.Owners[0], " ", e.here.Boot)
	if t.Shared {
		key = r.eventKey(model.EventStart, t.ID)
	}
	t.log(e, model.EventStart, key, r, fmt.Sprintf("%s, pid %d", news, t.Owners[0].PID))
	return r
}

// markSwitched marks the conversations that this session's owner had before, and has no more.
func (t Seen) markSwitched(e *edit) {
	for id, other := range e.records {
		sameOwner := other.Agent == t.Conversation.Agent && other.Boot == e.here.Boot && slices.Equal(other.Owners, t.Owners)
		if sameOwner && t.Live[id] == nil {
			other.Switched = true
			e.put(id, other)
		}
	}
}

func (t Seen) log(e *edit, kind model.EventKind, key string, r Record, message string) {
	e.events = append(e.events, model.Event{
		Time: model.At(t.Time), Kind: kind, Key: key, Message: message, Sessions: []model.EventSession{r.subject(t.ID)},
	})
}

// ServerOrphaned logs that an app's private server, which has no session and so no record, has outlived the app.
type ServerOrphaned struct {
	Session
	Why string
}

func (t ServerOrphaned) apply(e *edit) {
	server := Record{Conversation: t.Conversation, Name: t.Name, Owners: t.Owners}
	e.events = append(e.events, model.Event{
		Time: model.At(e.now), Kind: model.EventOrphan, Key: server.eventKey(model.EventOrphan, t.ID),
		Message: t.Name + " is an orphan: " + t.Why, Sessions: []model.EventSession{server.subject(t.ID)},
	})
}

// Exited notes how a session lost its owner. Only a watcher may, since it alone knows when and how.
type Exited struct {
	ID     string
	Ending Ending
	// LaterOwner is set if the ending is not that of the owner on record, but of one that came and went unseen.
	LaterOwner proc.Identity
	*Scan
}

func (t Exited) apply(e *edit) {
	r := e.records[t.ID]
	if !r.AwaitsLog() || !t.stillCurrent(t.ID, r) {
		return
	}
	// A process that was known only by its pid has a row under its session id by now.
	if t.Ending.Cause == OwnerLivedOn && r.SessionID == "" {
		e.forget(t.ID)
		return
	}
	if !t.LaterOwner.IsZero() {
		later := Session{Name: r.Name, Conversation: r.WithoutLaunch(), Owners: []proc.Identity{t.LaterOwner}}
		pinned := r.Pinned
		r = newRecord(later, t.Time, e.here)
		r.Pinned = pinned
	}
	ending, survivors := t.Ending, slices.Clone(t.Ending.Survivors)
	if before := r.Ending; before != nil {
		ending = ending.cutShort(before.Detail)
		ending.Together, ending.Exit = before.Together, cmp.Or(ending.Exit, before.Exit)
		// Each watcher knows only of the processes that it has seen itself.
		for _, m := range before.Survivors {
			if e.anyRunning([]proc.Identity{m.Identity}) {
				survivors = append(survivors, m)
			}
		}
	}
	// What varies from scan to scan is left out, or every scan would be a write.
	ending.Survivors = nil
	slices.SortStableFunc(survivors, func(a, b model.Member) int { return a.PID - b.PID })
	for _, m := range slices.CompactFunc(survivors, func(a, b model.Member) bool { return a.Identity == b.Identity }) {
		ending.Survivors = append(ending.Survivors, model.Member{Identity: m.Identity, PPID: m.PPID, Name: m.Name, Leftover: true})
	}
	r.Ending = &ending
	e.put(t.ID, r)
}
