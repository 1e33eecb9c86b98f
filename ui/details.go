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
	labelWidth   = 8
	// fewestScreenLines is how much of the pane open details show even if they then have to scroll.
	fewestScreenLines = 10
)

func label(word string) string { return " " + faint.Render(fit(word, labelWidth)) }

// labelled lists the parts that are not empty after a label. With none, there is no line.
func labelled(word string, cells int, parts ...string) []string {
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
		return nil
	}
	return hang(label(word), strings.Join(parts, ", "), cells)
}

// heightForRequest is how much of the screen the details need to show all of a row's request. It is 0 if there is none.
func heightForRequest(row model.Session, cells int) int {
	if row.Request == nil {
		return 0
	}
	if cells >= twoColumns {
		cells /= 2
	}
	return 1 + len(requestLines(row, cells))
}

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
	lines, evidence := leadLines(row, snapshot, cells), claimLines(row, cells)
	if verdictLeads(row) {
		lines = append(verdictLines(row, cells), lines...)
	} else {
		evidence = append(verdictLines(row, cells), evidence...)
	}
	lines = append(lines, placeLines(row, snapshot, cells)...)
	now, tree := snapshot.Time.Time, treeLines(row, cells)
	rest := slices.Concat(tree, stateLines(row, now, cells), rowEventLines(row, events, now, cells), evidence)
	// The title and the line that counts the rest are not the screen's, and neither is the top of the tree.
	room := height - 2 - len(lines) - min(len(tree), 2)
	if d.open {
		room = max(height-1-len(lines)-len(rest), fewestScreenLines)
	}
	if !beside && room >= 2 {
		for i, line := range lastLines(screen, room) {
			lines = append(lines, " "+faint.Render(fit(textIf(i == 0, "screen"), labelWidth-2)+"│ ")+line)
		}
	}
	lines = append(lines, rest...)
	// A request that just fits keeps its last line, in place of the count of the lines after it.
	if !d.open && len(requestLines(row, cells)) == height-1 {
		lines = lines[:height-1]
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

// factLines sum a row up for a tile that has no screen to show.
func factLines(row model.Session, snapshot model.Snapshot, cells int) []string {
	return slices.Concat(
		leadLines(row, snapshot, cells), verdictLines(row, cells), stateLines(row, snapshot.Time.Time, cells), placeLines(row, snapshot, cells),
	)
}

// placeLines say where the row works, which a decision may depend on.
func placeLines(row model.Session, snapshot model.Snapshot, cells int) []string {
	lines := labelled("where", cells, row.Cwd, prefixed("branch ", row.Branch), row.Place(), prefixed("in the container ", row.Container),
		prefixed("as ", textIf(row.Via != "", row.User)), prefixed("on ", otherHost(row, snapshot)))
	if len(row.SharesCheckout) > 0 {
		sharers := strings.Join(checkoutSharers(row, snapshot), ", ")
		lines = append(lines, labelled("warning", cells, caution.Render("shares its checkout")+" with "+sharers)...)
	}
	return lines
}

func stateLines(row model.Session, now time.Time, cells int) []string {
	var lines, flags []string
	if !row.Has(model.Unreachable) && !row.Lock {
		since := textIf(!row.Since.IsZero(), " since "+timeOfDay(row.Since.Time, now))
		lines = labelled("state", cells, stateStyle(row.State).Render(string(row.State))+since)
	}
	for _, flag := range row.Flags {
		flags = append(flags, string(flag))
	}
	lines = append(lines, labelled("flags", cells, flags...)...)
	if !row.Has(model.StraySignal) {
		lines = append(lines, fenceLines(row, now, cells)...)
	}
	if row.Tokens > 0 {
		lines = append(lines, labelled("model", cells, row.Model, fmt.Sprintf("%dk tokens in context", (row.Tokens+500)/1000))...)
	}
	return append(lines, costLines(row, cells)...)
}

func verdictLines(row model.Session, cells int) []string {
	if row.Has(model.Unreachable) {
		return nil
	}
	return labelled("owner", cells, statusStyle(row.Status).Render(row.Status.Label())+": "+row.Reason)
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
		if c.Blocks != "" {
			lines = append(lines, hang(label("blocks"), c.Blocks, cells)...)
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
