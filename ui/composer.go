package ui

import (
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

const (
	// tallestComposer is how many lines of a prompt are in view. A longer one scrolls.
	tallestComposer = 6
	// tabSign stands for a pasted tab while a prompt is edited, since the text area would turn the tab into spaces.
	tabSign = "␉"
)

var pastedText = strings.NewReplacer("\r\n", "\n", "\t", tabSign)

// composer is the box in which a person writes a prompt for one session. It holds that session's identity, so
// nothing that happens to the list can change who gets the prompt.
type composer struct {
	// to is the Ref of the session, and "" while the box is closed.
	to, name string
	input    textarea.Model
	// drafts are the prompts that were written and not delivered, by each session's Ref.
	drafts map[string]string
}

func (c *composer) isOpen() bool { return c.to != "" }

// open starts with the row's draft, if it has one.
func (c *composer) open(row model.Session) {
	c.to, c.name, c.input = row.Ref(), row.Name, textarea.New()
	c.input.Prompt, c.input.ShowLineNumbers, c.input.MaxHeight = "", false, 0
	c.input.SetStyles(textarea.Styles{})
	c.input.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	// That key would run a clipboard program. The terminal's own paste is enough.
	c.input.KeyMap.Paste.SetEnabled(false)
	c.input.SetValue(c.drafts[c.to])
	c.input.Focus()
}

// close keeps what was written as a draft, until delivered is called.
func (c *composer) close() {
	if c.drafts == nil {
		c.drafts = map[string]string{}
	}
	c.drafts[c.to], c.to = c.input.Value(), ""
}

func (c *composer) delivered(ref string) { delete(c.drafts, ref) }

func (c *composer) isEmpty() bool { return strings.TrimSpace(c.input.Value()) == "" }

func (c *composer) request() model.Request {
	return model.Request{Action: model.Send, Targets: []string{c.to}, Text: strings.ReplaceAll(c.input.Value(), tabSign, "\t")}
}

// edit takes a key or a paste.
func (c *composer) edit(msg tea.Msg) {
	if paste, ok := msg.(tea.PasteMsg); ok {
		msg = tea.PasteMsg{Content: pastedText.Replace(paste.Content)}
	}
	c.input, _ = c.input.Update(msg)
}

func (c *composer) draw(area size) []string {
	c.input.SetWidth(max(1, area.width-4))
	c.input.SetHeight(max(1, min(tallestComposer, area.height/3)))
	return boxed(active, "prompt for "+c.name, strings.Split(c.input.View(), "\n"), area.width)
}

func (c *composer) footer() string {
	return hint("enter", "review") + "  " + hint("ctrl+j", "new line") + "  " + hint("esc", "keep as a draft")
}
