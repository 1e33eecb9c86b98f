package ui

import (
	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
)

// The colours are mid-tones that read on both a light and a dark background,
// so the terminal is never asked which it has. Nothing is shown by colour alone.
var (
	plain    = textStyle{}
	bold     = plain.Bold(true)
	selected = textStyle{bold: true, reverse: true}
	faint    = textStyle{colour: 244}
	bad      = textStyle{colour: 167, bold: true}
	caution  = textStyle{colour: 166}
	good     = textStyle{colour: 29}
	active   = textStyle{colour: 32}
	doubt    = textStyle{colour: 133}
)

// textStyle is how a text looks. A style of Lip Gloss also lays its text out, which would be half the cost of a frame.
type textStyle struct {
	// colour is 0 for the terminal's own.
	colour        ansi.IndexedColor
	bold, reverse bool
}

// Bold is the same style in another weight.
func (s textStyle) Bold(on bool) textStyle {
	s.bold = on
	return s
}

// Render puts the style's escape sequences around a text.
func (s textStyle) Render(text string) string {
	sequence := make(ansi.Style, 0, 3)
	if s.bold {
		sequence = sequence.Bold()
	}
	if s.reverse {
		sequence = sequence.Reverse(true)
	}
	if s.colour != 0 {
		sequence = sequence.ForegroundColor(s.colour)
	}
	return sequence.Styled(text)
}

func statusStyle(status model.Status) textStyle {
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

func stateStyle(state model.State) textStyle {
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

func troubleStyle(trouble model.Flag) textStyle {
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
func glyph(row model.Session) (string, textStyle) {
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
