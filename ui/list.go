package ui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"agentwall/model"
)

// orders are the ways to sort. The first keeps the order of urgency, which also breaks the others' ties.
var orders = []struct {
	name    string
	compare func(a, b *model.Session) int
}{
	{"need", func(_, _ *model.Session) int { return 0 }},
	{"name", func(a, b *model.Session) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }},
	{"memory", func(a, b *model.Session) int { return cmp.Compare(b.RSS, a.RSS) }},
	{"CPU", func(a, b *model.Session) int { return cmp.Compare(b.CPU, a.CPU) }},
	{"newest", func(a, b *model.Session) int { return b.Since.Compare(a.Since.Time) }},
}

// list is the rows in the order shown. The cursor and the marks hold identities, never places.
type list struct {
	rows   []model.Session
	cursor string
	// awaited is a row that the cursor goes to as soon as it is there.
	awaited string
	marks   map[string]bool
	order   int
	// folded counts the old dead rows that are left out, unless unfolded is set.
	folded   int
	unfolded bool
	// top is the first line in view, and topTiles the first line of tiles.
	top, topTiles int
	// tiled shows the rows as a wall, which leaves out plain locks.
	tiled    bool
	grouping int
	groups   []group
	finished finished
	// hosts and users are set when a row is another host's, or another user's.
	hosts, users bool
}

// ranked is a row with what it is sorted by, worked out once.
type ranked struct {
	*model.Session
	place, urgency, old int
}

func (l *list) arrange(snapshot model.Snapshot, filter string, hold bool) {
	was, now := l.index(), snapshot.Time.Time
	places, present := map[string]int{}, map[string]bool{}
	for i := 0; hold && i < len(l.rows); i++ {
		places[l.rows[i].Ref()] = i - len(l.rows)
	}
	l.folded = 0
	kept := make([]ranked, 0, len(snapshot.Sessions))
	words := strings.Fields(strings.ToLower(filter))
	for i, row := range snapshot.Sessions {
		switch ref := row.Ref(); {
		case !matches(row, words), l.tiled && row.Lock:
		case row.Folded(now) && !l.unfolded && len(words) == 0:
			l.folded++
		default:
			r := ranked{Session: &snapshot.Sessions[i], place: places[ref], urgency: row.Urgency(now), old: 1}
			if l.finished.leads(row) {
				r.old = 0
			}
			if kept = append(kept, r); l.marks[ref] {
				present[ref] = true
			}
		}
	}
	slices.SortFunc(kept, func(a, b ranked) int {
		if first := cmp.Or(a.place-b.place, orders[l.order].compare(a.Session, b.Session), a.urgency-b.urgency, a.old-b.old); first != 0 {
			return first
		}
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Host, b.Host), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Via, b.Via))
	})
	l.gather(kept, snapshot, len(words) > 0)
	l.hosts = slices.ContainsFunc(kept, func(r ranked) bool { return r.Host != snapshot.Host })
	l.users = slices.ContainsFunc(kept, func(r ranked) bool { return r.User != kept[0].User || strings.Contains(r.Via, model.UserVia) })
	// A mark that cannot be seen must not be acted on.
	for ref := range l.marks {
		if !present[ref] {
			delete(l.marks, ref)
		}
	}
	if slices.ContainsFunc(l.rows, func(row model.Session) bool { return row.Ref() == l.awaited }) {
		l.cursor, l.awaited = l.awaited, ""
	}
	if l.index() < 0 {
		l.moveTo(was)
	}
}

func matches(row model.Session, words []string) bool {
	if len(words) == 0 {
		return true
	}
	fields := []string{row.Name, row.ID, row.Cwd, row.Branch, row.Host, row.User, row.Model, row.Status.Label(), string(row.State), row.Doing}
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

func (l *list) needs(row model.Session, now time.Time) bool {
	return row.NeedsPerson(now) || l.finished.unseen(row)
}

// nextNeeding moves to the next row that needs a person, round the end of the list.
func (l *list) nextNeeding(now time.Time) bool {
	for step, from := 1, l.index(); step <= len(l.rows); step++ {
		if i := (from + step) % len(l.rows); l.needs(l.rows[i], now) {
			l.moveTo(i)
			return true
		}
	}
	return false
}

// chosen are the marked rows, or else the one under the cursor.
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
