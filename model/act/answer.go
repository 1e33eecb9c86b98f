package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc/safetext"
	"agentwall/proc/screen"
	"agentwall/proc/tmux"
)

// answerAction allows one request once, or refuses it.
type answerAction struct {
	allow bool
	*contact
	// key is what the last check of the screen said to press.
	key string
}

func init() {
	register(model.Approve, func() action { return &answerAction{allow: true} })
	register(model.Deny, func() action { return &answerAction{} })
}

func (a *answerAction) Traits(model.Request) Traits {
	if a.allow {
		return Traits{Past: "approved"}
	}
	return Traits{Past: "denied"}
}

func (*answerAction) Available(request model.Request, row model.Session) *model.Refusal {
	if objection := whyNoContact(row); objection != nil {
		return objection
	}
	switch {
	case row.State != model.Waiting:
		return refusal(model.CodeNoRequest, "`agentwall ls` shows who is waiting", row.Name+" asks for nothing")
	case row.Request == nil:
		return refusal(model.CodeNoRequest, jumpHint, row.Name+" waits, but not for one call that can be told and allowed once")
	case request.RequestID != "" && request.RequestID != row.Request.ID:
		return refusal(model.CodeOtherRequest, "read the new request before you answer it",
			fmt.Sprintf("request %s is not open: %s now asks %s", request.RequestID, row.Name, row.Request.ID))
	}
	return nil
}

func (a *answerAction) Plan(d *draft) error {
	t, err := d.oneTarget()
	if err != nil {
		return err
	}
	if a.contact, err = d.contactFor(t); err != nil {
		return err
	}
	open := t.row.Request
	step := a.step(model.Refuse, "request "+open.ID, "it will not run")
	if a.allow {
		step = a.step(model.Allow, "request "+open.ID, "this once")
		if err := checkShownWhole(t.row.Activity.Request.Text, open.Text); err != nil {
			return a.doubt(err)
		}
	}
	if a.keyboard != nil {
		if _, err := a.checkScreen(a.findKey); err != nil {
			return err
		}
	}
	step.Text = open.Text
	d.Request.RequestID, d.Title = open.ID, fmt.Sprintf("%s the request of %s", d.Request.Action, t.row.Name)
	d.add(step)
	return nil
}

// checkShownWhole refuses a request of which cleaning or masking hides more than a secret.
func checkShownWhole(raw, shown string) error {
	if safetext.HasControls(raw) {
		return errors.New("the request has control characters, so it cannot be shown as it is")
	}
	isHidden := func(syntax string) bool { return strings.Count(shown, syntax) < strings.Count(raw, syntax) }
	if slices.ContainsFunc([]string{"$(", "`", ";", "|", "&&", "<(", ">"}, isHidden) {
		return errors.New("a part of the request is masked as a secret, and could hold a command")
	}
	return nil
}

func (a *answerAction) findKey(shown screen.Screen) (err error) {
	if a.control.Keyboard.AnswerKey == nil {
		return errors.New("no key is known to answer it")
	}
	a.key, err = a.control.Keyboard.AnswerKey(shown, a.row.Activity.Request, a.allow)
	return err
}

func (a *answerAction) Apply(ctx context.Context, fresh *draft, approved model.Plan, _ *Terminal) model.Result {
	return a.carryOut(fresh.Steps[0], approved, func() (string, error) {
		if err := a.deliver(ctx); err != nil {
			return "", err
		}
		// The later lines can be a file's whole content, which has no place in the history.
		first, _, hasMore := strings.Cut(strings.TrimSpace(a.row.Request.Text), "\n")
		if hasMore {
			first += " …"
		}
		return fmt.Sprintf("%s for %s: %s", a.Traits(fresh.Request).Past, a.row.Name, safetext.Summary(first)), a.confirm(ctx)
	})
}

func (a *answerAction) deliver(ctx context.Context) error {
	if a.keyboard != nil {
		return a.typeWhenSteady(ctx, a.findKey, func(when tmux.Condition) error { return a.keyboard.press(when, a.key) })
	}
	ctx, cancel := context.WithTimeout(ctx, channelPatience)
	defer cancel()
	return a.channel.Answer(ctx, a.row.Activity.Request, a.allow)
}

// confirm waits for the agent's record to show the answer. A record that keeps no outcomes must show that the request has closed.
func (a *answerAction) confirm(ctx context.Context) error {
	request, wanted := a.row.Activity.Request, agents.Denied
	if a.allow {
		wanted = agents.Allowed
	}
	outcome := agents.StillOpen
	isRecorded := func() bool {
		if a.control.Outcome != nil {
			outcome = a.control.Outcome(a.row.Conversation, request, &locks.Reader{})
		} else if now, found := a.lookAgain(); found && now.Activity.Request.ID != request.ID {
			outcome = wanted
		}
		if outcome == agents.StillOpen && a.allow && a.control.RecordsAllowedLate {
			if now, found := a.lookAgain(); found && now.Activity.OpenTurn && now.Activity.Request.ID != request.ID {
				outcome = cmp.Or(a.control.Outcome(a.row.Conversation, request, &locks.Reader{}), agents.Allowed)
			}
		}
		return outcome != agents.StillOpen
	}
	switch {
	case !a.await(ctx, isRecorded):
		return errors.New("the answer was sent, but its record does not show that this request got it")
	case outcome != wanted:
		return errors.New("the answer was sent, but its record shows the opposite: someone else answered first")
	}
	return nil
}
