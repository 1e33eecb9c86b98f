// Package dialog has what the keyboards of several agents share: reading a framed dialog, and the refusals.
package dialog

import (
	"slices"
	"strings"

	"agentwall/locks/agents"
	"agentwall/proc/screen"
)

// AtBottom gives the rows inside the rounded frame that ends the screen, without the frame and without blank rows.
// The frame must start in the first column, where an agent prints nothing that came from a tool or the model.
// If its top is out of sight, the rows are those that are left.
func AtBottom(lines []string) (rows []string) {
	inside := false
	for _, line := range slices.Backward(lines) {
		if !inside {
			if inside = strings.HasPrefix(line, "╰─"); !inside && line != "" {
				return nil
			}
			continue
		}
		if !strings.HasPrefix(line, "│") {
			break
		}
		if row := unframe(line); row != "" {
			rows = append(rows, row)
		}
	}
	slices.Reverse(rows)
	return rows
}

func unframe(row string) string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(row, "│"), "│"))
}

// FirstBox gives the rows of the first frame within a dialog's rows, and the rows below it.
// Both are nil unless that frame is whole.
func FirstBox(rows []string) (box, below []string) {
	top := slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, "╭─") })
	bottom := slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, "╰─") })
	if top < 0 || bottom < top {
		return nil, nil
	}
	for _, row := range rows[top+1 : bottom] {
		box = append(box, unframe(row))
	}
	return box, rows[bottom+1:]
}

// Spells is screen.Spells for a text that may be missing. No rows spell an empty text.
func Spells(rows []string, text string) bool {
	return strings.TrimSpace(text) != "" && screen.Spells(rows, text)
}

// Doubt is the refusal to press a key in a pane, for a reason that the screen gives.
func Doubt(reason string) error {
	return &agents.Obstacle{Reason: reason, Hint: "jump to its pane, and do it there"}
}

// NotShownWhole is the refusal to answer a dialog whose text is not that of the request.
func NotShownWhole(agent string) error {
	return &agents.Obstacle{
		Reason: agent + "'s dialog shows another request, or only a part of this one",
		Hint:   "make its pane larger, or jump to it and answer there",
	}
}
