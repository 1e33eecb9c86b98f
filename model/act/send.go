package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc/safetext"
	"agentwall/proc/screen"
	"agentwall/proc/tmux"
	"agentwall/proc/units"
)

// MaxPrompt is the most bytes that a send takes.
const MaxPrompt = 32 << 10

// sendAction gives an idle session one prompt.
type sendAction struct {
	*contact
	text string
}

func init() { register(model.Send, func() action { return &sendAction{} }) }

func (*sendAction) Traits(model.Request) Traits { return Traits{Past: "sent"} }

func (*sendAction) Available(_ model.Request, row model.Session) *model.Refusal {
	if objection := whyNoContact(row); objection != nil {
		return objection
	}
	switch row.State {
	case model.Idle:
		return nil
	case model.Working:
		return refusal(model.CodeNotReady, "wait for the turn to end, or interrupt it", row.Name+" is working")
	case model.Waiting:
		return refusal(model.CodeNotReady, "answer that first, or "+jumpHint, row.Name+" shows a dialog")
	default:
		return refusal(model.CodeNotReady, jumpHint, "it cannot be told whether "+row.Name+" is idle")
	}
}

// CheckPrompt refuses a text that could not arrive as it is, whatever the agent.
func CheckPrompt(text string) *model.Refusal {
	switch {
	case len(text) > MaxPrompt:
		return refusal(model.CodeBadText, "put it in a file, and send the file's name", fmt.Sprintf("the text is over %d KiB", MaxPrompt>>10))
	case strings.TrimSpace(text) == "":
		return refusal(model.CodeBadText, "an unset variable, perhaps?", "the text is empty")
	case !utf8.ValidString(text):
		return refusal(model.CodeBadText, "convert it to UTF-8", "the text is not UTF-8")
	case safetext.HasControls(text):
		return refusal(model.CodeBadText, "take them out; line breaks and tabs may stay",
			"the text has control characters, which a terminal would take for keys")
	}
	return nil
}

func (a *sendAction) Plan(d *draft) error {
	a.text = d.Request.Text
	if objection := CheckPrompt(a.text); objection != nil {
		return objection
	}
	t, err := d.oneTarget()
	if err != nil {
		return err
	}
	if a.contact, err = d.contactFor(t); err != nil {
		return err
	}
	if a.keyboard != nil {
		if err := a.checkTypable(); err != nil {
			return err
		}
	}
	step := a.step(model.Prompt, a.size()+" to "+t.row.Name, "as one prompt")
	step.Text, d.Title = safetext.Lines(a.text), "send a prompt to "+t.row.Name
	d.add(step)
	return nil
}

func (a *sendAction) size() string { return units.Count(utf8.RuneCountInString(a.text), "character") }

func (a *sendAction) checkTypable() error {
	keys := a.control.Keyboard
	if keys.CheckInputEmpty == nil {
		return refuse(model.CodeUnsupported, jumpHint, "agentwall cannot read the input box of "+a.row.Agent)
	}
	if keys.CheckPrompt != nil {
		if err := keys.CheckPrompt(a.text); err != nil {
			objection := AsRefusal(a.doubt(err))
			objection.Code = model.CodeBadText
			return objection
		}
	}
	_, err := a.checkScreen(keys.CheckInputEmpty)
	return err
}

func (a *sendAction) Apply(ctx context.Context, fresh *draft, approved model.Plan, _ *Terminal) model.Result {
	return a.carryOut(fresh.Steps[0], approved, func() (string, error) {
		// Some records keep whole seconds, so earlier prompts are told from ours by their count.
		since := time.Now().Truncate(time.Second)
		before := len(a.prompts(a.row, since))
		if err := a.deliver(ctx); err != nil {
			return "", err
		}
		return "sent " + a.size() + " to " + a.row.Name, a.confirm(ctx, since, before)
	})
}

func (a *sendAction) deliver(ctx context.Context) error {
	if a.keyboard == nil {
		ctx, cancel := context.WithTimeout(ctx, channelPatience)
		defer cancel()
		return a.channel.Send(ctx, a.text)
	}
	paste := func(when tmux.Condition) error { return a.keyboard.server.Paste(a.keyboard.pane.ID, when, a.text) }
	if err := a.typeWhenSteady(ctx, a.control.Keyboard.CheckInputEmpty, paste); err != nil {
		return err
	}
	// Enter would answer a dialog that has opened meanwhile, so it has checks of its own. They give the reason if this wait fails.
	a.await(ctx, func() bool {
		_, err := a.checkScreen(a.checkPasted)
		return err == nil
	})
	enter := func(when tmux.Condition) error { return a.keyboard.press(when, "Enter") }
	if err := a.typeWhenSteady(ctx, a.checkPasted, enter); err != nil {
		// The paste has changed something, so this is no refusal any more.
		return errors.New("the text was pasted, but not entered: " + strings.TrimPrefix(err.Error(), a.row.Name+": "))
	}
	return nil
}

func (a *sendAction) checkPasted(shown screen.Screen) error {
	keys := a.control.Keyboard
	if keys.CheckInputHolds != nil {
		return keys.CheckInputHolds(shown, a.text)
	}
	if keys.CheckInputEmpty(shown) == nil {
		return errors.New("its input box is still empty")
	}
	return nil
}

func (a *sendAction) prompts(row Row, since time.Time) []string {
	if a.control.Prompts == nil {
		return nil
	}
	return a.control.Prompts(row.Conversation, since, &locks.Reader{})
}

// confirm waits for the prompt in the agent's record. A record that keeps no prompts must show a new turn.
func (a *sendAction) confirm(ctx context.Context, since time.Time, before int) error {
	var arrived []string
	isText := func(prompt string) bool { return strings.TrimSpace(prompt) == strings.TrimSpace(a.text) }
	isRecorded := func() bool {
		now, found := a.lookAgain()
		if a.control.Prompts == nil {
			return found && (now.State != model.Idle || now.Activity.LastWrite.After(a.row.Activity.LastWrite))
		}
		all := a.prompts(now, since)
		arrived = all[min(before, len(all)):]
		return slices.ContainsFunc(arrived, isText)
	}
	switch {
	case a.await(ctx, isRecorded):
		return nil
	case len(arrived) > 0:
		return errors.New("a prompt arrived, but its record has another text than the one that was sent")
	}
	return errors.New("the text was sent, but its record does not show the prompt")
}
