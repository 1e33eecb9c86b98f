package act

import "agentwall/model"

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
