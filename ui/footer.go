package ui

import (
	"slices"
	"strings"

	"agentwall/model"
	"agentwall/proc/units"
)

func when(word string, fits func(model.Session) bool) func(*dashboard, model.Session) string {
	return func(_ *dashboard, row model.Session) string {
		if fits(row) {
			return word
		}
		return ""
	}
}

func resumable(row model.Session) bool {
	return row.Status.Gone() && !row.Lock && row.SessionID != "" || likelySession(row) != ""
}

func reapable(row model.Session) bool {
	return row.State == model.Down || slices.ContainsFunc(row.Claims, func(c model.Claim) bool { return c.Status.Gone() || c.Expired })
}

func offerStop(_ *dashboard, row model.Session) string {
	switch {
	case row.Status == model.Live && row.Role != model.Editor && row.Role != model.Guard:
		return "stop"
	case row.Has(model.Leftovers):
		return "stop leftovers"
	}
	return ""
}

func offerDetails(d *dashboard, row model.Session) string {
	switch {
	case d.expanded:
		return "back"
	case row.Status != model.Live:
		return "why"
	}
	return "details"
}

func offerWall(d *dashboard, row model.Session) string {
	switch {
	case d.onWall():
		return "list"
	case row.Pane != nil:
		return "wall"
	}
	return ""
}

func offerNext(d *dashboard, _ model.Session) string {
	if slices.ContainsFunc(d.list.rows, func(row model.Session) bool { return d.list.needs(row, d.now()) && row.Ref() != d.list.cursor }) {
		return "next"
	}
	return ""
}

func hint(key, word string) string { return bold.Render(key) + " " + faint.Render(word) }

// footer offers what fits the selected row. Offers give way from the right, and help never does.
func (d *dashboard) footer() string {
	switch {
	case d.dialog != nil:
		return d.dialog.footer()
	case d.filter.Focused():
		return spread(d.filter.View(), hint("enter", "keep")+"  "+hint("esc", "clear"), d.width)
	case d.page != listPage:
		return hint("j k", "scroll") + "  " + hint("esc", "back")
	}
	var offers []string
	if filter := d.filter.Value(); filter != "" {
		offers = append(offers, caution.Render("/"+clip(filter, 16)))
	}
	if n := len(d.list.marks); n > 0 {
		offers = append(offers, caution.Render(units.Count(n, "mark")))
	}
	row, ok := d.list.selected()
	for _, b := range bindings() {
		// Only the keys that look fit a row that is as last seen.
		if ok && (!b.acts || !row.Has(model.Unreachable)) && b.offer != nil && (!b.acts || !d.options.ReadOnly) {
			if word := b.offer(d, row); word != "" {
				offers = append(offers, hint(b.shown, word))
			}
		}
	}
	for ; ; offers = offers[:len(offers)-1] {
		line := strings.Join(append(slices.Clone(offers), hint("?", "help")), "  ")
		if quit := line + "  " + hint("q", "quit"); width(quit) <= d.width {
			return quit
		}
		if width(line) <= d.width || len(offers) == 0 {
			return line
		}
	}
}

// offerResumeAll is for a mass death, which is when one key for all is worth its room.
func offerResumeAll(d *dashboard, row model.Session) string {
	return model.Either(d.snapshot.Headline != nil && row.State == model.Down, "all", "")
}
