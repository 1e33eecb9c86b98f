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

type grouping struct {
	// name is also how the grouping is stored.
	name string
	key  func(*list, *model.Session) string
}

var groupings = []grouping{
	ungrouped: {"nothing", func(*list, *model.Session) string { return "" }},
	byProject: {"project", func(l *list, row *model.Session) string { return l.projects.Of(*row) }},
	byUser:    {"user", func(_ *list, row *model.Session) string { return row.User }},
	byHost:    {"host", func(_ *list, row *model.Session) string { return row.Host }},
}

// group is a run of the list's rows under one line of totals.
type group struct {
	name  string
	size  int
	tally model.Tally
	// vias are the peers that its rows come from, with "" for this machine.
	vias []string
}

// line is a line of the list: a group's totals, or else a row by its index.
type line struct {
	group *group
	row   int
}

// nextGrouping switches the grouping, and returns the words that announce it.
func (l *list) nextGrouping() string {
	l.grouping = (l.grouping + 1) % len(groupings)
	if l.grouping == ungrouped {
		return "not grouped"
	}
	return "grouped by " + groupings[l.grouping].name
}

// gather fills the list from sorted rows. A group stands where its first row would.
func (l *list) gather(sorted []ranked, snapshot model.Snapshot, filtered bool) {
	l.rows, l.groups = make([]model.Session, 0, len(sorted)), nil
	var names []string
	members := map[string][]*model.Session{}
	for _, r := range sorted {
		name := groupings[l.grouping].key(l, r.Session)
		if members[name] == nil {
			names = append(names, name)
		}
		members[name] = append(members[name], r.Session)
	}
	for _, name := range names {
		g := group{name: name, size: len(members[name])}
		for _, row := range members[name] {
			l.rows = append(l.rows, *row)
			g.tally.Add(*row, snapshot.Time.Time)
			if !slices.Contains(g.vias, row.Via) {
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
		hasGroup := slices.ContainsFunc(l.groups, func(g group) bool { return slices.Contains(g.vias, peer.Via) })
		if peer.IsHost() && !hasGroup {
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

func (g *group) totalsLine(by int, snapshot model.Snapshot, cells int) string {
	t, now := g.tally, snapshot.Time.Time
	parts := []string{bold.Render(clipLeft(cmp.Or(g.name, "no "+groupings[by].name), max(12, cells/3)))}
	load, reachable := proc.Load{}, false
	for _, via := range g.vias {
		switch peer, ok := peerOf(snapshot, via); {
		case !ok:
			load, reachable = snapshot.Load, true
		case peer.Reachable:
			load, reachable = cmp.Or(load, peer.Load), true
		case via == g.name:
			parts = append(parts, caution.Render(outage(peer, now)))
		case by != byProject && len(g.vias) == 1:
			parts = append(parts, caution.Render(via+" is "+outage(peer, now)))
		}
	}
	if reachable && (t.Sessions > 0 || t.Locks == 0) {
		parts = append(parts, units.Count(t.Sessions, "session"))
	}
	if t.Locks > 0 {
		parts = append(parts, units.Count(t.Locks, "lock"))
	}
	parts = append(parts, tallyWords(t)...)
	if t.Unreachable > 0 {
		parts = append(parts, faint.Render(fmt.Sprint(t.Unreachable, " last seen")))
	}
	var used, host string
	if t.RSS > 0 {
		used = faint.Render(fmt.Sprintf("  %s %.0f%%", units.Size(t.RSS), t.CPU))
	}
	if by == byHost && load.MemTotal > 0 {
		all, _ := loadWords(load)
		host = faint.Render("  " + all)
	}
	// If the line is too long, the host's load stays: the rows' own use is dropped, and then the counts are cut.
	left, room := strings.Join(parts, "  "), cells-4-width(host)
	if width(left+used) <= room {
		left += used
	}
	return rule(clip(left, max(room, width(parts[0])+1))+host, cells)
}
