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

func troubleStyle(trouble model.Flag) lipgloss.Style {
	switch trouble {
	case model.Finished:
		return good.Bold(true)
	case model.Limited, model.Stalled:
		return caution.Bold(true)
	default:
		return bad
	}
}

// TroubleSign is the glyph of a flag of trouble.
func TroubleSign(trouble model.Flag) string {
	if trouble == model.Finished {
		return "✓"
	}
	return "!"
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
	case row.Trouble() != "":
		return TroubleSign(row.Trouble()), troubleStyle(row.Trouble())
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
