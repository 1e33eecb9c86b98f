package act

import (
	"cmp"
	"context"

	"agentwall/locks"
	"agentwall/model"
)

// resumeAction brings a conversation back, in its folder and with its flags.
type resumeAction struct {
	planner *resumePlanner
	// launched is set once Apply has started the agent.
	launched Launched
}

func init() { register(model.Resume, func() action { return &resumeAction{} }) }

func (*resumeAction) Traits(request model.Request) Traits {
	return Traits{Past: "resumed", TakesTerminal: true, CatchUp: request.All}
}

func (*resumeAction) Available(request model.Request, row model.Session) *model.Refusal {
	switch {
	case row.Lock:
		return refusal(model.CodeNoConversation, "reap removes a dead one", row.Name+" is a lock, with no conversation to resume")
	case row.NoResume:
		return cannotResume(model.CodeUnsupported, "start it again yourself", row.Name, row.Agent+" has no way to resume a session")
	case row.SessionID == "":
		hint := "name its session id: `agentwall resume ID`"
		if row.LikelySessionID != "" {
			hint = "going by its folder and times, it is `agentwall resume " + row.LikelySessionID + "`"
		}
		return refusal(model.CodeUnknownSession, hint, "nothing says which conversation "+row.Name+" had")
	}
	for _, claim := range row.Claims {
		if objection := whyStillOwned(request, row, claim); objection != nil {
			return cmp.Or(whyNotOnHost(row), objection)
		}
	}
	return whyNotOnHost(row)
}

func (a *resumeAction) Plan(d *draft) error {
	a.planner = newResumePlanner(d)
	plan := a.planner.planTargets
	if d.Request.All {
		plan = a.planner.planAllDown
	}
	if err := plan(); err != nil {
		return err
	}
	a.planner.stopping.settle()
	return nil
}

// Apply brings back the one session of a fresh draft.
func (a *resumeAction) Apply(ctx context.Context, _ *draft, approved model.Plan, terminal *Terminal) (result model.Result) {
	result, a.launched = a.planner.resume(ctx, approved, terminal)
	return result
}

// whyStillOwned refuses a resume for a claim that may have an owner, unless the request replaces a live one.
func whyStillOwned(request model.Request, row model.Session, c model.Claim) *model.Refusal {
	switch {
	case c.Status == model.Inconclusive:
		return refusal(model.CodeInconclusive, forceHint(c.Path), row.Name+" may still have an owner: "+c.Reason)
	case request.Replace:
		return nil
	case c.Kind == model.LaunchClaim:
		return refusal(model.CodeLive, "wait for it, or add --replace to stop it and start again", row.Name+" is live: "+c.Reason)
	case c.Status == model.Live:
		hint := "two agents on one conversation corrupt it; `agentwall resume " + asTarget(row.ID) + " --replace` stops this one first"
		return refusal(model.CodeLive, hint, row.Name+" is live: "+c.Reason)
	}
	return nil
}

// resumability says whether a row that leaves the wall could still be resumed, and if not, why.
func (d *draft) resumability(row Row) string {
	if row.SessionID == "" {
		return "nothing says which conversation it had"
	}
	if _, err := d.Agents.Named(row.Agent).Resume(row.Conversation, d.Scope.Home, &locks.Reader{}); err != nil {
		return "cannot be resumed: " + AsRefusal(err).Reason
	}
	return "stays resumable"
}

func cannotResume(code model.Code, hint, name, cause string) *model.Refusal {
	return &model.Refusal{Code: code, Reason: name + " cannot be resumed: " + cause, Hint: hint, Cause: cause}
}
