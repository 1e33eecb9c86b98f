package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/units"
)

const (
	ungrouped = iota
	byProject
	byUser
	byHost
)

var groupings = []struct {
	name string
	key  func(model.Session) string
}{
	ungrouped: {"nothing", func(model.Session) string { return "" }},
	byProject: {"project", func(row model.Session) string { return cmp.Or(row.Checkout, row.Cwd) }},
	byUser:    {"user", userOf},
	byHost:    {"host", hostOf},
}

// group is a run of the list's rows under one line of totals.
type group struct {
	name  string
	size  int
	tally model.Tally
	// vias are where its rows come from.
	vias []string
}

// line is a line of the list: a group's totals, or else a row by its index.
type line struct {
	group *group
	row   int
}

func (d *dashboard) nextGrouping() {
	d.list.grouping = (d.list.grouping + 1) % len(groupings)
	d.arrange()
	d.tell(faint, model.Either(d.list.grouping == ungrouped, "not grouped", "grouped by "+groupings[d.list.grouping].name))
}

// gather makes the list from sorted rows. A group stands where its first row would.
func (l *list) gather(sorted []ranked, snapshot model.Snapshot, filtered bool) {
	l.rows, l.groups = make([]model.Session, 0, len(sorted)), nil
	var names []string
	members := map[string][]*model.Session{}
	for _, r := range sorted {
		name := groupings[l.grouping].key(*r.Session)
		if members[name] == nil {
			names = append(names, name)
		}
		members[name] = append(members[name], r.Session)
	}
	for _, name := range names {
		g := group{name: name, size: len(members[name])}
		for _, row := range members[name] {
			l.rows = append(l.rows, *row)
			if g.tally.Add(*row, snapshot.Time.Time); !slices.Contains(g.vias, row.Via) {
				g.vias = append(g.vias, row.Via)
			}
		}
		if l.grouping != ungrouped {
			l.groups = append(l.groups, g)
		}
	}
	if l.grouping != byHost || filtered {
		return
	}
	// A host with no rows has its line too: it may never have answered.
	for _, peer := range snapshot.Peers {
		if !strings.HasPrefix(peer.Via, model.UserVia) && !slices.ContainsFunc(l.groups, func(g group) bool { return slices.Contains(g.vias, peer.Via) }) {
			l.groups = append(l.groups, group{name: peer.Via, vias: []string{peer.Via}})
		}
	}
}

func (l *list) lines() []line {
	lines, next := make([]line, 0, l.height()), 0
	addRows := func(n int) {
		for ; n > 0; n, next = n-1, next+1 {
			lines = append(lines, line{row: next})
		}
	}
	for i, g := range l.groups {
		lines = append(lines, line{group: &l.groups[i]})
		addRows(g.size)
	}
	addRows(len(l.rows) - next)
	return lines
}

func (d *dashboard) groupLine(g group) string {
	t := g.tally
	parts := []string{bold.Render(clipLeft(cmp.Or(g.name, "no "+groupings[d.list.grouping].name), max(12, d.width/3)))}
	load, heard := proc.Load{}, false
	for _, via := range g.vias {
		switch peer, ok := peerOf(d.snapshot, via); {
		case !ok:
			load, heard = d.snapshot.Load, true
		case peer.Reachable:
			load, heard = cmp.Or(load, peer.Load), true
		case via == g.name:
			parts = append(parts, caution.Render(d.silence(peer)))
		case d.list.grouping != byProject && len(g.vias) == 1:
			parts = append(parts, caution.Render(via+" is "+d.silence(peer)))
		}
	}
	if heard && (t.Sessions > 0 || t.Locks == 0) {
		parts = append(parts, units.Count(t.Sessions, "session"))
	}
	if t.Locks > 0 {
		parts = append(parts, units.Count(t.Locks, "lock"))
	}
	if parts = append(parts, tallyWords(t)...); t.Unreachable > 0 {
		parts = append(parts, faint.Render(fmt.Sprint(t.Unreachable, " last seen")))
	}
	var used, host string
	if t.RSS > 0 {
		used = faint.Render(fmt.Sprintf("  %s %.0f%%", units.Size(t.RSS), t.CPU))
	}
	if d.list.grouping == byHost && load.MemTotal > 0 {
		all, _ := loadWords(load)
		host = faint.Render("  " + all)
	}
	// The rows' own use gives way to the host's, and then the counts do.
	left, room := strings.Join(parts, "  "), d.width-4-width(host)
	if width(left+used) <= room {
		left += used
	}
	return rule(clip(left, max(room, width(parts[0])+1))+host, d.width)
}
