package ui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"agentwall/model"
)

const (
	byNeed = iota
	byName
	byMemory
	byCPU
	byNewest
)

// orders are the ways to sort. Urgency breaks the ties of each, so byNeed has nothing of its own to compare.
var orders = []struct {
	name    string
	compare func(a, b *model.Session) int
}{
	byNeed:   {"need", func(_, _ *model.Session) int { return 0 }},
	byName:   {"name", func(a, b *model.Session) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }},
	byMemory: {"memory", func(a, b *model.Session) int { return cmp.Compare(b.RSS, a.RSS) }},
	byCPU:    {"CPU", func(a, b *model.Session) int { return cmp.Compare(b.CPU, a.CPU) }},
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
	l.criteria, l.folded = c, 0
	kept := make([]ranked, 0, len(snapshot.Sessions))
	// A mark that cannot be seen must not be acted on.
	visibleMarks := map[string]bool{}
	words := strings.Fields(strings.ToLower(c.filter))
	for i, row := range snapshot.Sessions {
		switch ref := row.Ref(); {
		case !matches(row, words), c.agentsOnly && row.Lock:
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
	l.marks = visibleMarks
	l.hasOtherHosts = slices.ContainsFunc(kept, func(r ranked) bool { return r.Host != snapshot.Host })
	l.hasOtherUsers = slices.ContainsFunc(kept, func(r ranked) bool {
		return r.User != kept[0].User || strings.Contains(r.Via, model.UserVia)
	})
	if slices.ContainsFunc(l.rows, func(row model.Session) bool { return row.Ref() == l.awaited }) {
		l.cursor, l.awaited = l.awaited, ""
	}
	if l.index() < 0 {
		l.moveTo(was)
	}
}

func (l *list) compare(a, b ranked) int {
	order := l.order
	if l.criteria.recent && order == byNeed {
		order = byNewest
	}
	byOrder := orders[order].compare(a.Session, b.Session)
	if result := cmp.Or(a.heldPlace-b.heldPlace, byOrder, a.urgency-b.urgency); result != 0 {
		return result
	}
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Host, b.Host), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Via, b.Via))
}

func matches(row model.Session, words []string) bool {
	if len(words) == 0 {
		return true
	}
	fields := []string{row.Name, row.ID, row.Cwd, row.Branch, row.Host, row.User, row.Model, row.Doing, row.Cause, row.LastPrompt}
	fields = append(fields, row.Status.Label(), string(row.State))
	for _, flag := range row.Flags {
		fields = append(fields, string(flag))
	}
	text := strings.ToLower(strings.Join(fields, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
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
