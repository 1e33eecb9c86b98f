package act

import (
	"cmp"
	"context"
	"fmt"

	"agentwall/model"
	"agentwall/proc/units"
)

// reapAction removes the claims whose owner is gone, and keeps a copy for undo.
type reapAction struct{ planner *reapPlanner }

func init() { register(model.Reap, func() action { return &reapAction{} }) }

func (*reapAction) Traits(model.Request) Traits { return Traits{Past: "reaped", Undoable: true} }

func (*reapAction) Available(request model.Request, row model.Session) *model.Refusal {
	var first *model.Refusal
	for _, claim := range row.Claims {
		if claim.Path == "" {
			continue
		}
		objection := termsOf(request).whyKept(claim)
		if objection == nil {
			return nil
		}
		first = cmp.Or(first, objection)
	}
	switch {
	case first != nil:
		return refusal(first.Code, first.Hint, row.Name+" is "+first.Reason)
	case row.Status == model.Live:
		return refusal(model.CodeLive, "stop it first", row.Name+" is live: "+row.Reason)
	case row.State == model.Down:
		return nil
	}
	return refusal(model.CodeNothingToDo, "`agentwall dismiss` hides a dead row", row.Name+" left no file")
}

func (a *reapAction) Plan(d *draft) error {
	a.planner = &reapPlanner{draft: d}
	if d.Request.All {
		a.planner.planAll()
		return nil
	}
	return a.planner.planTargets()
}

func (a *reapAction) Apply(_ context.Context, fresh *draft, approved model.Plan, _ *Terminal) model.Result {
	p := a.planner
	lost := p.keepToApproved(approved)
	if len(lost) > 0 && !p.Request.All {
		return Refused(changed(lost[0].What + " is not the file that was judged"))
	}
	result := p.runReaps("", fresh.rows)
	result.Steps = append(result.Steps, lost...)
	if len(lost) > 0 {
		result.Summary += fmt.Sprintf("; %d changed meanwhile and stayed", len(lost))
	}
	if kept := p.keptOfNamed(); len(kept) > 0 && result.Outcome == model.Done {
		result.Outcome, result.Hint = model.Failed, "`agentwall check` shows each file's owner"
		result.Summary += fmt.Sprintf("; %s stayed: %s (%s)", units.Count(len(kept), "file"), kept[0].What, kept[0].Why)
	}
	return result
}

func termsOf(request model.Request) terms {
	return terms{named: !request.All, expired: request.Expired, force: request.Force && !request.All}
}

// takesInconclusive reports that the reap may remove a claim whose owner is not proven gone.
func (t terms) takesInconclusive(expired bool) bool {
	return t.force || expired && (t.named || t.expired)
}

// whyKept says why a claim must stay, as far as its public facts tell, or returns nil.
func (t terms) whyKept(c model.Claim) *model.Refusal {
	inDoubt := c.Status == model.Inconclusive && !t.takesInconclusive(c.Expired)
	switch {
	case c.Status == model.Live:
		return refusal(model.CodeLive, "a live claim is never removed, under any flag; stop its owner first", "live: "+c.Reason)
	case c.NeverRemoved != "":
		return refusal(model.CodeNeverRemoved, "leave it to its own program; `agentwall dismiss` hides a dead row",
			"never removed: "+c.NeverRemoved)
	case inDoubt && c.Expired:
		return refusal(model.CodeInconclusive, "name it, or add --expired", "inconclusive, and expired: "+c.Reason)
	case inDoubt:
		return refusal(model.CodeInconclusive, forceHint(c.Path), "inconclusive: "+c.Reason)
	}
	return nil
}
