package act

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"agentwall/locks"
	"agentwall/model"
)

// action is one thing that agentwall can do. Each has its own file, which registers it.
type action interface {
	Traits(model.Request) Traits
	// Available judges by the public row alone, so that a dashboard can ask it about the rows of any host.
	Available(model.Request, model.Session) *model.Refusal
	// Plan gives the draft its title and steps, and keeps in the action what Apply will need. It changes nothing.
	// The draft's targets method asks Available about each target.
	Plan(*draft) error
	// Apply is called on a fresh draft that was not refused. It must touch nothing that the approved plan did not name.
	Apply(ctx context.Context, fresh *draft, approved model.Plan, terminal *Terminal) model.Result
}

// inTurns is an action that takes so long over each session that each is planned afresh in its own turn.
type inTurns interface {
	applyInTurns(ctx context.Context, c *Core, approved model.Plan, terminal *Terminal) model.Result
}

// Traits are what the dashboard, the commands and the fleet need to know of an action.
type Traits struct {
	// NoQuestion is set if the action touches only agentwall's own state, and so is not confirmed first.
	NoQuestion bool
	// Unlogged is set if the action is too slight for the history.
	Unlogged bool
	// TakesTerminal is set if the action runs a program in the caller's terminal, unless the request says Detach.
	TakesTerminal bool
	// Undoable is set if an undo can take the action back. An action with Undoes goes to the hosts of the last such one.
	Undoable, Undoes bool
	// CatchUp is set if the deaths that nobody watched must be recorded before the plan is made.
	CatchUp bool
	// Past is the action's verb in the past tense.
	Past string
	// Progress follows the plan's title while the action runs, and Waiting is printed once it has taken a second.
	// Both may be empty.
	Progress, Waiting string
}

// actions makes a new value of each action, since a value keeps the work of one plan.
var actions = map[model.Action]func() action{}

func register(name model.Action, create func() action) { actions[name] = create }

// Names lists the actions that there are, in order.
func Names() []model.Action { return slices.Sorted(maps.Keys(actions)) }

// TraitsOf describes a request's action. An unknown action has no traits.
func TraitsOf(request model.Request) Traits {
	if create, ok := actions[request.Action]; ok {
		return create().Traits(request)
	}
	return Traits{}
}

// Available says why an action with no options cannot be taken on a row, or returns nil.
// A plan may still refuse for a reason that the row does not show.
func Available(name model.Action, row model.Session) *model.Refusal {
	return AvailableWith(model.Request{Action: name}, row)
}

// AvailableWith is Available for a request whose options, such as Force or Replace, may lift a refusal.
func AvailableWith(request model.Request, row model.Session) *model.Refusal {
	create, ok := actions[request.Action]
	if !ok {
		return unknownAction(request.Action)
	}
	if row.Has(model.Unreachable) {
		return Unreachable(row.Via + " is unreachable")
	}
	return create().Available(request, row)
}

// Unreachable refuses to act on a host that has fallen silent.
func Unreachable(reason string) *model.Refusal {
	return refusal(model.CodeUnreachable, "nothing is done on what was last seen; try again when it is back", reason)
}

func unknownAction(name model.Action) *model.Refusal {
	return refusal(model.CodeUnknownAction, "upgrade agentwall on this host", fmt.Sprintf("there is no action %q", name))
}

func refusal(code model.Code, hint, reason string) *model.Refusal {
	return &model.Refusal{Code: code, Reason: reason, Hint: hint}
}

// refuse is refusal for a function that returns an error.
func refuse(code model.Code, hint, reason string) error { return refusal(code, hint, reason) }

// codeFor is the code of a refusal whose reason is the verdict on an owner.
func codeFor(status model.Status) model.Code {
	switch status {
	case model.Live:
		return model.CodeLive
	case model.Reused:
		return model.CodeReused
	case model.Stale:
		return model.CodeNotRunning
	default:
		return model.CodeInconclusive
	}
}

// publicFacts lets a plan judge a claim by the very rules that Available uses.
func publicFacts(c locks.Claim) model.Claim {
	return model.Claim{
		Path: c.Path, PID: c.PID, Kind: c.Kind, Status: c.Status, Reason: c.Reason, Expired: c.Expired,
		Role: c.Role, NeverRemoved: c.Removal.Never, NoSignal: c.NoSignal,
	}
}
