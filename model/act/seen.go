package act

import (
	"context"

	"agentwall/model"
	"agentwall/model/ledger"
)

// Seen is the action that clears a session's finished flag, in every dashboard and command.
const Seen model.Action = "seen"

type seenAction struct{}

func init() { register(Seen, func() action { return seenAction{} }) }

func (seenAction) Traits(model.Request) Traits {
	return Traits{Past: "looked at", NoQuestion: true, Unlogged: true}
}

func (seenAction) Available(_ model.Request, row model.Session) *model.Refusal {
	if row.Has(model.Finished) {
		return nil
	}
	return refusal(model.CodeNothingToDo, "", row.Name+" has no finished turn that is unseen")
}

func (seenAction) Plan(d *draft) error {
	return d.planLedgerChange("its last turn will no longer count as finished and unseen")
}

func (seenAction) Apply(_ context.Context, fresh *draft, _ model.Plan, _ *Terminal) model.Result {
	return fresh.applyLedgerChange(func(s ledger.Session) ledger.Transition { return ledger.LookedAt{Session: s} })
}
