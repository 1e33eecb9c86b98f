package ui

import (
	"charm.land/lipgloss/v2"

	"agentwall/model"
)

// The colours are mid-tones that read on both a light and a dark background,
// so the terminal is never asked which it has. Nothing is shown by colour alone.
var (
	plain    = lipgloss.NewStyle()
	bold     = plain.Bold(true)
	selected = bold.Reverse(true)
	faint    = tone("244")
	bad      = tone("167").Bold(true)
	caution  = tone("166")
	good     = tone("29")
	active   = tone("32")
	doubt    = tone("133")

	finishedStyle = good.Bold(true)
)

func tone(color string) lipgloss.Style { return plain.Foreground(lipgloss.Color(color)) }

func statusStyle(status model.Status) lipgloss.Style {
	switch status {
	case model.Live:
		return good
	case model.Inconclusive:
		return doubt
	case model.Reused:
		return caution
	default:
		return bad.Bold(false)
	}
}

func stateStyle(state model.State) lipgloss.Style {
	switch state {
	case model.Down:
		return bad
	case model.Waiting:
		return caution.Bold(true)
	case model.Working:
		return active
	case model.Suspended:
		return doubt
	case model.Idle:
		return plain
	default:
		return faint
	}
}

// glyph is a row's sign, and the style that the row is known by.
func glyph(row model.Session) (string, lipgloss.Style) {
	switch {
	case row.Has(model.Unreachable):
		return "~", faint
	case row.State == model.Down:
		return "✕", bad
	case row.Has(model.Duplicate) || row.Has(model.Orphan):
		return "!", bad
	case row.Status == model.Inconclusive:
		return "?", doubt
	case row.Status == model.Reused:
		return "≠", caution
	case row.Status == model.Stale:
		return "·", faint
	case row.State == model.Waiting:
		return "◆", stateStyle(row.State)
	case row.State == model.Working:
		return "●", active
	case row.State == model.Suspended:
		return "‖", doubt
	}
	return "○", good
}

// finishedSign is for a row that the dashboard saw finish, which the row itself cannot tell.
const finishedSign = "✓"

// legend explains the glyphs.
var legend = []struct {
	sample  model.Session
	meaning string
}{
	{model.Session{State: model.Down}, "down: it died, and waits to be resumed, reaped or dismissed"},
	{model.Session{Flags: []model.Flag{model.Duplicate}}, "two live owners, or an orphan whose launcher died"},
	{model.Session{State: model.Waiting}, "live, and waiting for you"},
	{model.Session{State: model.Working}, "live, and working"},
	{model.Session{State: model.Idle}, "live: the owner is really there"},
	{model.Session{State: model.Suspended}, "live, and suspended"},
	{model.Session{Status: model.Inconclusive}, "inconclusive: it cannot be told from here, so actions are refused"},
	{model.Session{Status: model.Reused}, "reused PID: the owner is gone, and a stranger has its number"},
	{model.Session{Status: model.Stale}, "stale: the owner is gone"},
	{model.Session{Flags: []model.Flag{model.Unreachable}}, "as last seen: its host is unreachable"},
}
