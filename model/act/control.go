package act

// What approve, deny, interrupt and send share: the way to a live session, and its checks.

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/proc"
)

const (
	// recordPatience is how long an agent has to record what it was told, and recordPoll how often that is looked for.
	recordPatience = 10 * time.Second
	recordPoll     = 100 * time.Millisecond
	// channelPatience bounds one exchange over an agent's own channel.
	channelPatience = 20 * time.Second
)

// jumpHint is the way on from every doubt.
const jumpHint = "do it in the agent's own terminal: Enter on its row in the dashboard jumps there"

// contact is the way to one live session. It has a channel or a keyboard, and never both.
type contact struct {
	*Core
	row      Row
	owner    proc.Identity
	control  agents.Control
	channel  agents.Channel
	keyboard *paneKeyboard
}

// whyNoContact refuses a row that can be told nothing, whatever it is doing.
func whyNoContact(row model.Session) *model.Refusal {
	switch {
	case row.Lock:
		return refusal(model.CodeNoConversation, "`agentwall ls` shows the sessions", row.Name+" is a lock, and no conversation")
	case row.Status != model.Live:
		return refusal(codeFor(row.Status), "`agentwall check` shows the evidence", row.Name+" has no live owner: "+row.Reason)
	case row.Has(model.Duplicate):
		return refusal(model.CodeAmbiguous, "stop one of them first; `agentwall check` shows where each runs",
			row.Name+" has more than one live owner")
	case row.State == model.Suspended:
		return refusal(model.CodeNotReady, "bring it back with `fg` in its terminal", row.Name+" is suspended")
	case row.NoControl:
		return refusal(model.CodeUnsupported, jumpHint, "agentwall knows no safe way to answer or prompt "+row.Agent)
	}
	return nil
}

// oneTarget is for an action whose request or text is meant for one session.
func (d *draft) oneTarget() (target, error) {
	if len(d.Request.Targets) > 1 {
		return target{}, refuse(model.CodeAmbiguous, "do one at a time", string(d.Request.Action)+" takes one session")
	}
	targets, err := d.targets(resolve)
	if err != nil {
		return target{}, err
	}
	return targets[0], nil
}

// contactFor finds the way to a target, and adds its row to the plan.
func (d *draft) contactFor(t target) (*contact, error) {
	row := t.row
	owner, err := chooseOwner(t, 0)
	if err != nil {
		return nil, err
	}
	if err := checkMayContact(row.Name, d.view.Inspect(owner.PID)); err != nil {
		return nil, err
	}
	d.rows = append(d.rows, row)
	c := &contact{Core: d.Core, row: row, owner: owner, control: d.Agents.Named(row.Agent).Control()}
	if c.control.Channel != nil {
		daemon := 0
		if row.Shared {
			daemon = owner.PID
		}
		if c.channel = c.control.Channel(row.Conversation, daemon); c.channel != nil {
			return c, nil
		}
	}
	if c.control.Keyboard == nil {
		return nil, refuse(model.CodeUnsupported, jumpHint, row.Name+" has no channel that takes an answer or a prompt")
	}
	c.keyboard, err = findKeyboard(d.view, row, owner)
	return c, err
}

func checkMayContact(name string, owner rows.Inspected) error {
	switch {
	case !owner.Ours:
		return refuse(model.CodeOtherUser, "run agentwall as its user, or as root with --user", name+" is another user's")
	case owner.Ancestor:
		return refuse(model.CodeProtected, "run the command from another terminal",
			"agentwall runs under "+name+", and an agent may not answer or prompt itself")
	}
	return nil
}

// step is the one step of a plan that goes through this contact. Its key names the owner.
func (c *contact) step(verb model.Verb, what, why string) model.Step {
	way := "through " + c.row.Agent + "'s own channel"
	if c.keyboard != nil {
		way = "in pane " + c.keyboard.pane.Label
	}
	return model.Step{
		Verb: verb, What: what, Why: why + ", " + way, Session: c.row.ID, PID: c.owner.PID,
		Key: model.StepKey{Kind: model.OwnerKey, Subject: fmt.Sprintf("%d@%d %s", c.owner.PID, c.owner.Start, c.row.ID)},
	}
}

// checkApproved refuses a step that the approved plan does not have, with the same owner and the same text.
func checkApproved(step model.Step, approved model.Plan) error {
	isSame := func(s model.Step) bool { return s.Verb == step.Verb && s.Key == step.Key && s.Text == step.Text }
	if !slices.ContainsFunc(approved.Steps, isSame) {
		return changed("the session's owner, its state or the text is not the one that was shown")
	}
	return nil
}

// carryOut does a step while no other agentwall speaks to the session. The work returns the result's summary.
func (c *contact) carryOut(step model.Step, approved model.Plan, work func() (string, error)) model.Result {
	if err := checkApproved(step, approved); err != nil {
		return Refused(AsRefusal(err))
	}
	unlock, err := c.Store.Lock(fmt.Sprintf("control-%.8x", sha256.Sum256([]byte(c.row.ID))), 0)
	if errors.Is(err, history.ErrBusy) {
		return Refused(refusal(model.CodeBusy, "look again in a moment", "another agentwall is speaking to "+c.row.Name))
	} else if err != nil {
		return Refused(refusal(model.CodeStateFolder, "make the state folder writable", err.Error()))
	}
	defer unlock()
	summary, err := work()
	// A result is kept in the history, where a prompt has no place.
	step.Text = ""
	_, isObstacle := errors.AsType[*agents.Obstacle](err)
	switch {
	case err == nil:
		return model.Result{Outcome: model.Done, Summary: summary, Steps: []model.Step{step}}
	case isObstacle || model.CodeOf(err) != "":
		return Refused(AsRefusal(c.doubt(err)))
	}
	step.Error = mask(err.Error())
	return model.Result{
		Outcome: model.Failed, Summary: c.row.Name + ": " + step.Error, Steps: []model.Step{step},
		Hint: "look at its terminal before you try again: Enter on its row in the dashboard jumps there",
	}
}

// doubt turns the reason why nothing was sent into a refusal that offers the jump.
func (c *contact) doubt(err error) error {
	if err == nil || model.CodeOf(err) != "" {
		return err
	}
	hint := jumpHint
	if obstacle, ok := errors.AsType[*agents.Obstacle](err); ok && obstacle.Hint != "" {
		hint = mask(obstacle.Hint)
	}
	return refuse(model.CodeInDoubt, hint, c.row.Name+": "+mask(err.Error()))
}

// lookAgain is the session as it is now, if it still has the same one owner. Its id may have changed, as at a first prompt.
func (c *contact) lookAgain() (now Row, found bool) {
	for _, row := range c.Look(scan.Query{}).Rows {
		if row.Status != model.Live || row.Lock || !slices.Equal(row.Owners, []proc.Identity{c.owner}) {
			continue
		}
		if row.ID == c.row.ID {
			return row, true
		}
		if c.row.SessionID == "" && !row.Shared {
			now, found = row, true
		}
	}
	return now, found
}

// checkStill refuses unless the session is in the same state as in the plan, with the same request or none.
func (c *contact) checkStill() error {
	now, found := c.lookAgain()
	if !found || now.State != c.row.State || now.Activity.Request != c.row.Activity.Request {
		return changed(c.row.Name + " has moved on")
	}
	return nil
}

// await polls until the agent's record shows something, and reports whether it did in time.
func (c *contact) await(ctx context.Context, recorded func() bool) bool {
	for deadline := time.Now().Add(recordPatience); !recorded(); {
		if time.Now().After(deadline) || !pause(ctx, recordPoll) {
			return false
		}
	}
	return true
}
