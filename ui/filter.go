package ui

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

// filter is the line on which a person types words to narrow the list.
type filter struct{ input textinput.Model }

func newFilter() filter {
	input := textinput.New()
	input.Prompt = "/"
	input.SetStyles(textinput.Styles{})
	return filter{input}
}

func (f *filter) text() string { return f.input.Value() }

func (f *filter) editing() bool { return f.input.Focused() }

func (f *filter) start() tea.Cmd { return f.input.Focus() }

func (f *filter) clear() { f.input.Reset() }

// edit takes a key or a paste.
func (f *filter) edit(msg tea.Msg) (cmd tea.Cmd) {
	pressed, _ := msg.(tea.KeyPressMsg)
	switch pressed.String() {
	case "esc":
		f.clear()
		f.input.Blur()
	case "enter":
		f.input.Blur()
	default:
		f.input, cmd = f.input.Update(msg)
	}
	return cmd
}

func (f *filter) footer(cells int) string {
	return spread(f.input.View(), hint("enter", "keep")+"  "+hint("esc", "clear"), cells)
}
