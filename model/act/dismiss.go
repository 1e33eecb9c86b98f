package act

import (
	"context"

	"agentwall/model"
	"agentwall/model/ledger"
)

// dismissAction takes a dead row out of sight, and leaves its files.
type dismissAction struct{}

func init() { register(model.Dismiss, func() action { return dismissAction{} }) }

func (dismissAction) Traits(model.Request) Traits {
	return Traits{Past: "dismissed", NoQuestion: true, Undoable: true}
}

func (dismissAction) Available(_ model.Request, row model.Session) *model.Refusal {
	if row.Status.Gone() {
		return nil
	}
	return refusal(codeFor(row.Status), "only a session whose owner is gone can be dismissed", row.Name+" is "+row.Status.Label()+": "+row.Reason)
}

func (dismissAction) Plan(d *draft) error {
	return d.planLedgerChange("it leaves the wall; its files stay, and so does any way to resume it")
}

func (dismissAction) Apply(_ context.Context, fresh *draft, _ model.Plan, _ *Terminal) model.Result {
	return fresh.applyLedgerChange(func(s ledger.Session) ledger.Transition { return ledger.Dismissed{Session: s} })
}
