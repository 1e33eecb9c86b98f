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

func flagged(flag model.Flag) model.Session { return model.Session{Flags: []model.Flag{flag}} }

// legend explains the glyphs.
var legend = []struct {
	sample  model.Session
	meaning string
}{
	{model.Session{State: model.Down}, "down: it died, and waits to be resumed, reaped or dismissed"},
	{flagged(model.Duplicate), "two live owners, or an orphan whose launcher died"},
	{flagged(model.TurnFailed), "failed: its last turn ended in an error, such as a lost login"},
	{flagged(model.Limited), "limited: a plan or rate limit holds it until it resets"},
	{flagged(model.Stalled), "stalled: it is retrying, or has done nothing for ten minutes"},
	{flagged(model.Runaway), "runaway: it is idle or dead, yet its processes burn CPU or keep writing"},
	{model.Session{State: model.Waiting}, "live, and waiting for you"},
	{flagged(model.Finished), "finished: its turn ended well; enter, space or m marks it as seen"},
	{model.Session{State: model.Working}, "live, and working"},
	{model.Session{State: model.Idle}, "live: the owner is really there"},
	{model.Session{State: model.Suspended}, "live, and suspended"},
	{model.Session{Status: model.Inconclusive}, "inconclusive: it cannot be told from here, so actions are refused"},
	{model.Session{Status: model.Reused}, "reused PID: the owner is gone, and a stranger has its number"},
	{model.Session{Status: model.Stale}, "stale: the owner is gone"},
	{flagged(model.Unreachable), "as last seen: its host is unreachable"},
}
