package act

import (
	"context"
	"errors"
	"time"

	"agentwall/model"
	"agentwall/proc/screen"
)

// interruptAction ends the turns of some sessions, and leaves the agents running.
type interruptAction struct{ turns []*runningTurn }

type runningTurn struct {
	*contact
	planned model.Step
	keys    []string
}

func init() { register(model.Interrupt, func() action { return &interruptAction{} }) }

func (*interruptAction) Traits(model.Request) Traits { return Traits{Past: "interrupted"} }

func (*interruptAction) Available(_ model.Request, row model.Session) *model.Refusal {
	if objection := whyNoContact(row); objection != nil {
		return objection
	}
	switch row.State {
	case model.Working:
		return nil
	case model.Idle:
		return refusal(model.CodeNothingToDo, "", row.Name+" has no turn under way")
	case model.Waiting:
		return refusal(model.CodeNotReady, "deny its request, or "+jumpHint, row.Name+" waits for an answer")
	default:
		return refusal(model.CodeNotReady, jumpHint, "it cannot be told whether "+row.Name+" has a turn under way")
	}
}

func (a *interruptAction) Plan(d *draft) error {
	targets, err := d.targets(resolve)
	if err != nil {
		return err
	}
	for _, t := range targets {
		// Any other objection has refused the plan already.
		if nothingToDo := a.Available(d.Request, t.session()); nothingToDo != nil {
			d.add(model.Step{Verb: model.Keep, What: t.row.Name, Why: nothingToDo.Reason, Session: t.row.ID})
			continue
		}
		turn := &runningTurn{}
		if turn.contact, err = d.contactFor(t); err != nil {
			return err
		}
		if turn.keyboard != nil {
			if err := turn.checkWorkingScreen(); err != nil {
				return err
			}
		}
		turn.planned = turn.step(model.EndTurn, "the turn of "+t.row.Name, "the agent stays")
		a.turns = append(a.turns, turn)
		d.add(turn.planned)
	}
	if len(a.turns) > 0 {
		d.Title = "interrupt " + d.subject()
	}
	return nil
}

func (a *interruptAction) Apply(ctx context.Context, _ *draft, approved model.Plan, _ *Terminal) model.Result {
	var results []model.Result
	for _, turn := range a.turns {
		results = append(results, turn.carryOut(turn.planned, approved, func() (string, error) {
			if err := turn.interrupt(ctx); err != nil {
				return "", err
			}
			if !turn.await(ctx, turn.isOver) {
				return "", errors.New("it was told to stop, but its record does not show that the turn has ended")
			}
			return "interrupted " + turn.row.Name, nil
		}))
	}
	return model.SumResults(results)
}

func (t *runningTurn) findKeys(shown screen.Screen) (err error) {
	if t.control.Keyboard.InterruptKeys == nil {
		return errors.New("no key is known to interrupt it")
	}
	t.keys, err = t.control.Keyboard.InterruptKeys(shown)
	return err
}

// checkWorkingScreen wants one reading to pass. A working agent's screen never stands still, and may be read half drawn.
func (t *runningTurn) checkWorkingScreen() error {
	for try := 1; ; try++ {
		if _, err := t.checkScreen(t.findKeys); err == nil || try == keyTries {
			return err
		}
		time.Sleep(recordPoll)
	}
}

func (t *runningTurn) interrupt(ctx context.Context) error {
	if t.keyboard == nil {
		ctx, cancel := context.WithTimeout(ctx, channelPatience)
		defer cancel()
		return t.channel.Interrupt(ctx)
	}
	if err := t.checkWorkingScreen(); err != nil {
		return err
	}
	for i, key := range t.keys {
		// Two keys at once would be read as one escape sequence.
		if i > 0 && !pause(ctx, steadyTime) {
			return ctx.Err()
		}
		if err := t.keyboard.press(t.condition(nil), key); err != nil {
			return err
		}
	}
	return nil
}

// isOver also holds if a queued prompt has begun a new turn.
func (t *runningTurn) isOver() bool {
	now, found := t.lookAgain()
	return found && (now.State == model.Idle || now.State == model.Working && now.LastPrompt != t.row.LastPrompt)
}
