package ui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"agentwall/model"
	"agentwall/model/project"
)

const (
	byNeed = iota
	byName
	byMemory
	byCPU
	byCost
	byNewest
)

type order struct {
	// name is also how the order is stored.
	name    string
	compare func(a, b *model.Session) int
}

// orders are the ways to sort. Urgency breaks the ties of each, so byNeed has nothing of its own to compare.
var orders = []order{
	byNeed:   {"need", func(_, _ *model.Session) int { return 0 }},
	byName:   {"name", func(a, b *model.Session) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }},
	byMemory: {"memory", func(a, b *model.Session) int { return cmp.Compare(b.RSS, a.RSS) }},
	byCPU:    {"CPU", func(a, b *model.Session) int { return cmp.Compare(b.CPU, a.CPU) }},
	byCost:   {"cost", compareCosts},
	byNewest: {"newest", func(a, b *model.Session) int { return b.Since.Compare(a.Since.Time) }},
}

// criteria say which of a snapshot's rows the list takes.
type criteria struct {
	filter string
	// agentsOnly leaves out plain locks, which have no screen for the wall.
	agentsOnly bool
	// recent says that the rows are the conversations that are over. None is folded, and the newest is first.
	recent bool
}

// list is the rows in the order shown. The cursor and the marks hold each row's Ref, so they follow a row that moves.
type list struct {
	cursor string
	// awaited is a row that the cursor goes to as soon as the row appears.
	awaited         string
	marks           map[string]bool
	order, grouping int
	// unfolded shows the old dead rows too.
	unfolded bool
	// top is the first line in view.
	top int
	// justSeen is the row under the cursor, if its finished turn was marked as seen there.
	justSeen string
	cpu      cpuHistory

	// The rest is set by arrange.
	criteria criteria
	rows     []model.Session
	groups   []group
	projects project.RowLabels
	// tags tell rows of one name apart, by Ref.
	tags map[string]string
	// folded counts the old dead rows that are left out.
	folded                       int
	hasOtherHosts, hasOtherUsers bool
}

func newList() list { return list{marks: map[string]bool{}} }

// observe notes what can only be learned from one snapshot to the next.
func (l *list) observe(snapshot model.Snapshot) {
	l.cpu.observe(snapshot)
}

// nextOrder switches the order, and returns the words that announce it.
func (l *list) nextOrder() string {
	l.order = (l.order + 1) % len(orders)
	return "sorted by " + orders[l.order].name
}

// ranked is a row with its sort keys, worked out once. Lower keys come first.
type ranked struct {
	*model.Session
	heldPlace, urgency int
}

// arrange rebuilds the rows from a snapshot. With holdPlaces, the present rows keep their order and new rows go after them.
func (l *list) arrange(snapshot model.Snapshot, c criteria, holdPlaces bool) {
	was, now := l.index(), snapshot.Time.Time
	heldPlaces := map[string]int{}
	for i := 0; holdPlaces && i < len(l.rows); i++ {
		heldPlaces[l.rows[i].Ref()] = i - len(l.rows)
	}
	if l.justSeen != l.cursor {
		l.justSeen = ""
	}
	l.criteria, l.folded, l.projects = c, 0, project.LabelRows(snapshot.Sessions)
	kept := make([]ranked, 0, len(snapshot.Sessions))
	// A mark that cannot be seen must not be acted on.
	visibleMarks := map[string]bool{}
	words := parseQuery(c.filter, snapshot.Sessions)
	for i, row := range snapshot.Sessions {
		switch ref := row.Ref(); {
		case !words.matches(row, l.projects.Of(row)), c.agentsOnly && row.Lock:
		case row.Folded(now) && !l.unfolded && !c.recent && len(words) == 0:
			l.folded++
		default:
			urgency := l.urgencyOf(row, snapshot)
			kept = append(kept, ranked{Session: &snapshot.Sessions[i], heldPlace: heldPlaces[ref], urgency: urgency})
			if l.marks[ref] {
				visibleMarks[ref] = true
			}
		}
	}
	slices.SortFunc(kept, l.compare)
	l.gather(kept, snapshot, len(words) > 0)
	l.marks, l.tags = visibleMarks, tagNamesakes(l.rows)
	l.hasOtherHosts, l.hasOtherUsers = reach(snapshot)
	if slices.ContainsFunc(l.rows, func(row model.Session) bool { return row.Ref() == l.awaited }) {
		l.cursor, l.awaited = l.awaited, ""
	}
	if l.index() < 0 {
		l.moveTo(was)
	}
}

func (l *list) compare(a, b ranked) int {
	chosen := l.order
	if l.criteria.recent && chosen == byNeed {
		chosen = byNewest
	}
	byOrder := orders[chosen].compare(a.Session, b.Session)
	if result := cmp.Or(a.heldPlace-b.heldPlace, byOrder, a.urgency-b.urgency); result != 0 {
		return result
	}
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Host, b.Host), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Via, b.Via))
}

// reach says whether the wall shows other hosts and other users. It counts peers with no rows, and no filter changes it.
func reach(snapshot model.Snapshot) (otherHosts, otherUsers bool) {
	for _, peer := range snapshot.Peers {
		otherHosts, otherUsers = otherHosts || peer.IsHost(), otherUsers || strings.Contains(peer.Via, model.UserVia)
	}
	userOn := map[string]string{}
	for i := range snapshot.Sessions {
		row := &snapshot.Sessions[i]
		userOn[row.Host] = cmp.Or(userOn[row.Host], row.User)
		otherHosts = otherHosts || row.Host != snapshot.Host
		otherUsers = otherUsers || row.User != userOn[row.Host] || strings.Contains(row.Via, model.UserVia)
	}
	return otherHosts, otherUsers
}

func (l *list) index() int {
	return slices.IndexFunc(l.rows, func(row model.Session) bool { return row.Ref() == l.cursor })
}

func (l *list) selected() (model.Session, bool) {
	if i := l.index(); i >= 0 {
		return l.rows[i], true
	}
	return model.Session{}, false
}

func (l *list) moveTo(i int) {
	if len(l.rows) > 0 {
		l.cursor = l.rows[max(0, min(i, len(l.rows)-1))].Ref()
	}
}

// otherNeedsPerson reports whether any row but the selected needs a person.
func (l *list) otherNeedsPerson(now time.Time) bool {
	return slices.ContainsFunc(l.rows, func(row model.Session) bool { return row.NeedsPerson(now) && row.Ref() != l.cursor })
}

// moveToNextInNeed moves to the next row that needs a person, wrapping round the end of the list.
func (l *list) moveToNextInNeed(now time.Time) bool {
	for step, from := 1, l.index(); step <= len(l.rows); step++ {
		if i := (from + step) % len(l.rows); l.rows[i].NeedsPerson(now) {
			l.moveTo(i)
			return true
		}
	}
	return false
}

// chosen are the marked rows, or else the selected row.
func (l *list) chosen() []model.Session {
	return slices.DeleteFunc(slices.Clone(l.rows), func(row model.Session) bool {
		return !l.marks[row.Ref()] && (len(l.marks) > 0 || row.Ref() != l.cursor)
	})
}

func (l *list) toggleMark() {
	if l.marks[l.cursor] {
		delete(l.marks, l.cursor)
	} else if l.index() >= 0 {
		l.marks[l.cursor] = true
	}
	l.moveTo(l.index() + 1)
}

func (l *list) toggleAllMarks() {
	if len(l.marks) > 0 {
		clear(l.marks)
		return
	}
	for _, row := range l.rows {
		l.marks[row.Ref()] = true
	}
}

// height is the number of lines that the whole list takes.
func (l *list) height() int { return len(l.rows) + len(l.groups) + min(l.folded, 1) }
