package act

import (
	"context"

	"agentwall/model"
	"agentwall/model/ledger"
)

// pinAction makes even a quiet exit of a session count as down, and unpinAction takes that back.
type (
	pinAction   struct{}
	unpinAction struct{ pinAction }
)

func init() {
	register(model.Pin, func() action { return pinAction{} })
	register(model.Unpin, func() action { return unpinAction{} })
}

func (pinAction) Traits(model.Request) Traits   { return Traits{Past: "pinned", NoQuestion: true} }
func (unpinAction) Traits(model.Request) Traits { return Traits{Past: "unpinned", NoQuestion: true} }

func (pinAction) Available(_ model.Request, row model.Session) *model.Refusal {
	if row.Lock {
		return refusal(model.CodeNoConversation, "to be told when a command dies, start it with `agentwall run`",
			row.Name+" is a lock, and no conversation")
	}
	return nil
}

func (pinAction) Plan(d *draft) error {
	return d.planLedgerChange("even a quiet exit will count as down")
}

func (unpinAction) Plan(d *draft) error {
	return d.planLedgerChange("a quiet end will no longer count as down")
}

func (pinAction) Apply(_ context.Context, fresh *draft, _ model.Plan, _ *Terminal) model.Result {
	return fresh.applyLedgerChange(func(s ledger.Session) ledger.Transition { return ledger.Pinned{Session: s} })
}

func (unpinAction) Apply(_ context.Context, fresh *draft, _ model.Plan, _ *Terminal) model.Result {
	return fresh.applyLedgerChange(func(s ledger.Session) ledger.Transition { return ledger.Unpinned{Session: s} })
}
