package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentwall/model"
	"agentwall/proc/units"
)

const (
	// twoColumns is the width from which the pane's screen stands beside the rest.
	twoColumns = 130
	// shownClaims bounds the evidence of a session with very many files.
	shownClaims  = 12
	recentEvents = 4
	// fewestScreenLines are shown of a pane in open details, which scroll.
	fewestScreenLines = 10
)

func label(word string) string { return " " + faint.Render(fit(word, 8)) }

// detailLines shows all that is known of the selected row.
func (d *dashboard) detailLines(height int) []string {
	row, ok := d.list.selected()
	if !ok || height < 2 {
		return nil
	}
	title := bold.Render(row.Name) + "  " + faint.Render(row.ID)
	screen, cells, key := d.screenOf(row), d.width, "space"
	beside := len(screen) > 0 && d.width >= twoColumns
	if beside {
		cells = d.width / 2
	}
	if d.expanded {
		key = "J"
	}
	lines := slices.Concat(d.factLines(row, cells), claimLines(row, cells), processLines(row, cells), d.rowEvents(row, cells))
	room := height - 2 - len(lines)
	if d.expanded {
		room = max(room, fewestScreenLines)
	}
	if !beside && len(screen) > 0 && room >= 3 {
		lines = append(lines, label("screen"))
		for _, line := range lastLines(screen, room) {
			lines = append(lines, faint.Render(" │ ")+line)
		}
	}
	lines = window(lines, &d.scroll, height-1, key)
	if beside {
		lines = pad(lines, height-1)
		for i, line := range pad(lastLines(screen, height-1), height-1) {
			lines[i] = fit(lines[i], cells) + faint.Render(" │ ") + line
		}
	}
	return append([]string{rule(title, d.width)}, lines...)
}

// lastLines is the end of a screen, with each run of blank lines cut to one.
func lastLines(screen []string, n int) []string {
	lines := slices.CompactFunc(slices.Clone(screen), func(a, b string) bool { return a == "" && b == "" })
	return lines[max(0, len(lines)-n):]
}

func (d *dashboard) factLines(row model.Session, cells int) []string {
	lines := hang(label("owner"), statusStyle(row.Status).Render(row.Status.Label())+": "+row.Reason, cells)
	add := func(word string, parts ...string) {
		if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) > 0 {
			lines = append(lines, hang(label(word), strings.Join(parts, ", "), cells)...)
		}
	}
	if row.Has(model.Unreachable) {
		peer, _ := peerOf(d.snapshot, row.Via)
		lines = hang(label("host"), row.Via+" is "+d.silence(peer), cells)
		add("was", lastState(row)+" when last seen", row.Doing)
	} else if !row.Lock {
		state := stateStyle(row.State).Render(string(row.State))
		if !row.Since.IsZero() {
			state += " since " + stamp(row.Since.Time, d.now())
		}
		add("state", state, row.Cause)
		add(model.Either(row.Status == model.Live, "doing", "was on"), row.Doing)
	}
	var flags []string
	for _, flag := range row.Flags {
		flags = append(flags, string(flag))
	}
	add("flags", flags...)
	add("where", row.Cwd, prefixed("branch ", row.Branch), prefixed("pane ", paneOf(row)), prefixed("as ", model.Either(row.Via != "", row.User, "")), prefixed("on ", d.otherHost(row)))
	if len(row.SharesCheckout) > 0 {
		add("warning", caution.Render("shares its checkout")+" with "+strings.Join(d.sharers(row), ", "))
	}
	if row.Tokens > 0 {
		add("model", row.Model, fmt.Sprintf("%dk tokens in context", (row.Tokens+500)/1000))
	}
	return lines
}

func (d *dashboard) otherHost(row model.Session) string {
	if row.Host == d.snapshot.Host {
		return ""
	}
	return row.Host
}

func (d *dashboard) sharers(row model.Session) []string {
	var names []string
	for _, other := range d.snapshot.Sessions {
		if other.Host == row.Host && slices.Contains(row.SharesCheckout, other.ID) {
			names = append(names, other.Name+" ("+other.Agent+")")
		}
	}
	return names
}

func claimLines(row model.Session, cells int) []string {
	var lines []string
	for i, c := range row.Claims[:min(len(row.Claims), shownClaims)] {
		lines = append(lines, hang(label("claim"), cmp.Or(c.Path, "no file")+" "+faint.Render("("+c.Kind+")"), cells)...)
		if i > 0 {
			lines = append(lines, hang(label(""), statusStyle(c.Status).Render(c.Status.Label())+": "+c.Reason, cells)...)
		}
		for _, fact := range c.Evidence {
			lines = append(lines, styled(faint, hang(strings.Repeat(" ", 11), fact, cells))...)
		}
	}
	if more := len(row.Claims) - shownClaims; more > 0 {
		lines = append(lines, label("")+faint.Render(fmt.Sprintf("and %d more: see agentwall check", more)))
	}
	return lines
}

// processLines draws the tree. Members come in the order of a walk, so a parent is always above its children.
func processLines(row model.Session, cells int) []string {
	var lines []string
	depth := map[int]int{}
	for i, m := range row.Processes {
		indent := ""
		if above, ok := depth[m.PPID]; ok && !m.Owner {
			depth[m.PID], indent = above+1, strings.Repeat("  ", min(above, 6))+faint.Render("└ ")
		} else {
			depth[m.PID] = 0
		}
		note := ports(m.Ports)
		if m.Leftover {
			note = strings.TrimSpace(note + " " + caution.Render("leftover"))
		} else if indent == "" {
			note = strings.TrimSpace(note + " " + faint.Render(m.Whereabouts()))
		}
		name := fit(fmt.Sprintf("%s%d %s", indent, m.PID, m.Name), max(14, min(32, cells-32)))
		lines = append(lines, fmt.Sprintf("%s%s %5s %3.0f%%  %s", label(model.Either(i == 0, "tree", "")), name, units.Size(m.RSS), m.CPU, note))
	}
	for _, m := range row.Spared {
		lines = append(lines, hang(label("spared"), fmt.Sprintf("%d %s: %s", m.PID, m.Name, m.Why), cells)...)
	}
	return lines
}

func (d *dashboard) rowEvents(row model.Session, cells int) []string {
	var lines []string
	for _, event := range slices.Backward(d.events) {
		// An alert only repeats what happened.
		if len(lines) < recentEvents && event.Kind != model.EventAlert && slices.ContainsFunc(event.Sessions, func(s model.EventSession) bool { return s.Ref() == row.Ref() }) {
			lines = append(lines, clip(label(model.Either(len(lines) == 0, "events", ""))+faint.Render(stamp(event.Time.Time, d.now()))+" "+event.Message, cells))
		}
	}
	return lines
}
