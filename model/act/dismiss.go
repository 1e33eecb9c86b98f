package act

import "agentwall/model"

// dismissAction takes a dead row out of sight, and leaves its files.
type dismissAction struct{}

func init() { register(model.Dismiss, func() action { return dismissAction{} }) }

func (dismissAction) Traits(model.Request) Traits { return Traits{Past: "dismissed", NoQuestion: true} }

func (dismissAction) Available(_ model.Request, row model.Session) *model.Refusal {
	if row.Status.Gone() {
		return nil
	}
	code := model.CodeInconclusive
	if row.Status == model.Live {
		code = model.CodeLive
	}
	return refusal(code, "only a session whose owner is gone can be dismissed", row.Name+" is "+row.Status.Label()+": "+row.Reason)
}
