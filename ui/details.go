package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentwall/model"
	"agentwall/proc/units"
)

const (
	// twoColumns is the width from which the pane's screen stands beside the rest.
	twoColumns = 130
	// shownClaims bounds the evidence of a session with very many files.
	shownClaims  = 12
	recentEvents = 4
	// fewestScreenLines is how much of the pane open details show even if they then have to scroll.
	fewestScreenLines = 10
)

func label(word string) string { return " " + faint.Render(fit(word, 8)) }

// details show all that is known of the selected row, under the list.
type details struct {
	// open gives the details most of the screen, and lets them scroll.
	open   bool
	scroll scroll
}

// draw takes the lines of the row's pane as screen, and the whole history as events.
func (d *details) draw(row model.Session, snapshot model.Snapshot, screen []string, events []model.Event, area size) []string {
	if area.height < 2 {
		return nil
	}
	title := bold.Render(row.Name) + "  " + faint.Render(row.ID)
	height, cells, moreKey := area.height, area.width, "space"
	beside := len(screen) > 0 && area.width >= twoColumns
	if beside {
		cells = area.width / 2
	}
	if d.open {
		moreKey = "J"
	}
	lines := slices.Concat(
		factLines(row, snapshot, cells), claimLines(row, cells), treeLines(row, cells),
		rowEventLines(row, events, snapshot.Time.Time, cells),
	)
	room := height - 2 - len(lines)
	if d.open {
		room = max(room, fewestScreenLines)
	}
	if !beside && len(screen) > 0 && room >= 3 {
		lines = append(lines, label("screen"))
		for _, line := range lastLines(screen, room) {
			lines = append(lines, faint.Render(" │ ")+line)
		}
	}
	lines = d.scroll.window(lines, height-1, moreKey)
	if beside {
		lines = pad(lines, height-1)
		for i, line := range pad(lastLines(screen, height-1), height-1) {
			lines[i] = fit(lines[i], cells) + faint.Render(" │ ") + line
		}
	}
	return append([]string{rule(title, area.width)}, lines...)
}

// lastLines is the end of a screen, with each run of blank lines cut to one.
func lastLines(screen []string, n int) []string {
	lines := slices.CompactFunc(slices.Clone(screen), func(a, b string) bool { return a == "" && b == "" })
	return lines[max(0, len(lines)-n):]
}

// leadLines are what a person must decide on: the open request, else the cause, and then the last prompt and reply.
func leadLines(row model.Session, now time.Time, cells int) (lines []string) {
	add := func(lead, text string) {
		if text != "" {
			lines = append(lines, hang(lead, text, cells)...)
		}
	}
	switch trouble := row.Trouble(); {
	case row.Status == model.Live && row.InTrouble():
		resets := row.Resets(now)
		if left := row.ResetsAt.Sub(now); resets != "" && left > 0 {
			resets += ", in " + units.Span(left)
		}
		add(" "+troubleStyle(trouble).Render(fit(string(trouble), 8)), strings.TrimPrefix(row.Cause+prefixed("; ", resets), "; "))
	case row.State == model.Waiting:
		add(label("asks"), row.Doing)
	case row.Status != model.Live:
		add(label("cause"), row.Cause)
	}
	add(label("prompt"), row.LastPrompt)
	add(label("reply"), row.LastReply)
	return lines
}

func factLines(row model.Session, snapshot model.Snapshot, cells int) []string {
	now := snapshot.Time.Time
	var lines []string
	add := func(word string, parts ...string) {
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		if len(parts) > 0 {
			lines = append(lines, hang(label(word), strings.Join(parts, ", "), cells)...)
		}
	}
	if row.Has(model.Unreachable) {
		peer, _ := peerOf(snapshot, row.Via)
		add("host", row.Via+" is "+outage(peer, now))
		add("was", lastState(row)+" when last seen", row.Doing)
	} else {
		lines = leadLines(row, now, cells)
		add("owner", statusStyle(row.Status).Render(row.Status.Label())+": "+row.Reason)
	}
	if !row.Has(model.Unreachable) && !row.Lock {
		state := stateStyle(row.State).Render(string(row.State))
		if !row.Since.IsZero() {
			state += " since " + timeOfDay(row.Since.Time, now)
		}
		add("state", state)
		switch {
		case row.Status != model.Live:
			add("was on", row.Doing)
		case row.State != model.Waiting || row.InTrouble():
			add("doing", row.Doing)
		}
	}
	var flags []string
	for _, flag := range row.Flags {
		flags = append(flags, string(flag))
	}
	add("flags", flags...)
	add("where", row.Cwd, prefixed("branch ", row.Branch), prefixed("pane ", paneLabel(row.Pane)),
		prefixed("as ", textIf(row.Via != "", row.User)), prefixed("on ", otherHost(row, snapshot)))
	if len(row.SharesCheckout) > 0 {
		add("warning", caution.Render("shares its checkout")+" with "+strings.Join(checkoutSharers(row, snapshot), ", "))
	}
	if row.Tokens > 0 {
		add("model", row.Model, fmt.Sprintf("%dk tokens in context", (row.Tokens+500)/1000))
	}
	return lines
}

func checkoutSharers(row model.Session, snapshot model.Snapshot) []string {
	var names []string
	for _, other := range snapshot.Sessions {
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

// treeLines draws the process tree. Processes come in depth-first order, so a parent is always above its children.
func treeLines(row model.Session, cells int) []string {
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
		lead := label(textIf(i == 0, "tree"))
		lines = append(lines, fmt.Sprintf("%s%s %5s %3.0f%%  %s", lead, name, units.Size(m.RSS), m.CPU, note))
	}
	for _, m := range row.Spared {
		lines = append(lines, hang(label("spared"), fmt.Sprintf("%d %s: %s", m.PID, m.Name, m.Why), cells)...)
	}
	return lines
}

// rowEventLines are the latest events about a row. Alerts are left out, since they only repeat other events.
func rowEventLines(row model.Session, events []model.Event, now time.Time, cells int) []string {
	var lines []string
	isRow := func(s model.EventSession) bool { return s.ID == row.ID && s.Via == row.Via }
	for _, event := range slices.Backward(events) {
		if len(lines) < recentEvents && event.Kind != model.EventAlert && slices.ContainsFunc(event.Sessions, isRow) {
			lead := label(textIf(len(lines) == 0, "events")) + faint.Render(timeOfDay(event.Time.Time, now))
			lines = append(lines, clip(lead+" "+event.Message, cells))
		}
	}
	return lines
}
