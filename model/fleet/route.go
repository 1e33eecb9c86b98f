package fleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/act"
	"agentwall/proc/safetext"
)

// core is where plans are made and applied: ours, or a peer's.
type core interface {
	Plan(model.Request) model.Plan
	Apply(context.Context, model.Plan, *act.Terminal) model.Result
	Check(target string) (model.Session, error)
	Locate(target string) error
}

func (f *Fleet) coreOf(via string) (core, error) {
	if via == "" {
		return f.Local, nil
	}
	if p, _ := f.peerOf(via); p != nil {
		return p, nil
	}
	return nil, &model.Refusal{
		Code: model.CodeUnreachable, Reason: safetext.Clean(via) + " is not on this wall", Hint: "name it with --host or --user",
	}
}

// candidates are where a target that names no peer may be.
func (f *Fleet) candidates() []string {
	var vias []string
	if !f.reach.Away {
		vias = append(vias, "")
	}
	for _, p := range f.allPeers() {
		// Users that we may not act for are asked too, so that the refusal can say whose it is.
		if named := p.forbidden == nil; named == f.reach.Away {
			vias = append(vias, p.via)
		}
	}
	return vias
}

// locate finds whose a target is, and how it is named there. It must be in just one place.
func (f *Fleet) locate(target string) (via, there string, err error) {
	if ref, ok := strings.CutPrefix(target, "@"); ok && strings.Contains(ref, " ") {
		way, id, _ := strings.Cut(ref, " ")
		via, onward, _ := strings.Cut(way, "/")
		return via, model.Session{ID: id, Via: onward}.Ref(), nil
	}
	// Another user's agentwall does not run in our folder.
	if _, err := locks.Stat(target); err == nil && f.reach.User != "" && !f.reach.UserIsRemote {
		target, _ = filepath.Abs(target)
	}
	vias := f.candidates()
	if len(vias) == 1 {
		return vias[0], target, nil
	}
	var found []string
	for _, via := range vias {
		c, _ := f.coreOf(via)
		switch err := c.Locate(target); {
		case err == nil:
			found = append(found, via)
		// A host that cannot be asked may have it too.
		case model.CodeOf(err) != model.CodeNotFound && !strings.HasPrefix(via, model.UserVia):
			return "", "", err
		}
	}
	// Another user's session of the same name never stands in the way of our own.
	if len(found) == 0 || found[0] == "" {
		return vias[0], target, nil
	}
	if len(found) > 1 {
		return "", "", &model.Refusal{
			Code:   model.CodeAmbiguous,
			Reason: fmt.Sprintf("%q is on %s", target, strings.Join(found, " and ")), Hint: "name one with --host or --user",
		}
	}
	return found[0], target, nil
}

// Check judges one target, wherever it is.
func (f *Fleet) Check(target string) (model.Session, error) {
	via, there, err := f.locate(target)
	if err != nil {
		return model.Session{}, err
	}
	c, err := f.coreOf(via)
	if err != nil {
		return model.Session{}, err
	}
	return c.Check(there)
}

// split makes one request for each place that a request touches.
func (f *Fleet) split(request model.Request) (map[string]model.Request, error) {
	requests := map[string]model.Request{}
	for _, target := range request.Targets {
		via, there, err := f.locate(target)
		if err != nil {
			return nil, err
		}
		own := request
		own.Targets = slices.Concat(requests[via].Targets, []string{there})
		requests[via] = own
	}
	if len(request.Targets) > 0 {
		return requests, nil
	}
	vias := []string{request.Via}
	f.mu.Lock()
	if act.TraitsOf(request).Undoes && f.lastReap != nil {
		vias = f.lastReap
	}
	f.mu.Unlock()
	if f.reach.Away && slices.Equal(vias, []string{""}) {
		vias = f.candidates()
	}
	if request.PID != nil && len(vias) > 1 {
		return nil, &model.Refusal{Code: model.CodeAmbiguous, Reason: "a pid means something on one host only", Hint: "give one --host"}
	}
	if request.Port != nil && len(vias) > 1 {
		return nil, &model.Refusal{Code: model.CodeAmbiguous, Reason: "a port means something on one host only", Hint: "give one --host"}
	}
	for _, way := range vias {
		own := request
		via, onward, _ := strings.Cut(way, "/")
		own.Via = onward
		requests[via] = own
	}
	return requests, nil
}

// Plan has each target's own core make its part. If one refuses, all is refused.
func (f *Fleet) Plan(request model.Request) model.Plan {
	whole := model.Plan{Request: request, Title: string(request.Action), Steps: []model.Step{}}
	requests, err := f.split(request)
	if err != nil {
		whole.Refusal = act.AsRefusal(err)
		return whole
	}
	if own, ok := requests[""]; ok && len(requests) == 1 {
		return f.Local.Plan(own)
	}
	whole.Request.Detach = act.TraitsOf(request).TakesTerminal
	var titles []string
	for _, via := range slices.Sorted(maps.Keys(requests)) {
		c, err := f.coreOf(via)
		if err != nil {
			whole.Refusal = act.AsRefusal(err)
			break
		}
		own := requests[via]
		own.Detach = whole.Request.Detach
		plan := c.Plan(own)
		titles = append(titles, plan.Title+where(via))
		if plan.Refusal != nil {
			whole.Refusal = plan.Refusal
			break
		}
		whole.Parts = append(whole.Parts, model.Part{Via: via, Plan: plan})
		whole.Steps = append(whole.Steps, placed(plan.Steps, via, len(requests))...)
	}
	whole.Title = cmp.Or(strings.Join(titles, "; "), whole.Title)
	if whole.Refusal != nil {
		whole.Parts, whole.Steps = nil, []model.Step{}
	}
	return whole
}

func where(via string) string {
	if name, isUser := strings.CutPrefix(via, model.UserVia); isUser {
		return " as " + name
	}
	if via == "" {
		return " here"
	}
	return " on " + via
}

// placed says where each step is, if the title cannot.
func placed(steps []model.Step, via string, places int) []model.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		if places > 1 {
			steps[i].What += where(via)
		}
	}
	return steps
}

// Apply has each part applied by the core that made it.
func (f *Fleet) Apply(ctx context.Context, plan model.Plan, terminal *act.Terminal) model.Result {
	if plan.Refusal != nil {
		return act.Refused(plan.Refusal)
	}
	if len(plan.Parts) == 0 {
		f.noteUndoable(plan, []string{""})
		return f.Local.Apply(ctx, plan, terminal)
	}
	var results []model.Result
	var vias []string
	for _, part := range plan.Parts {
		c, err := f.coreOf(part.Via)
		if err != nil {
			results = append(results, act.Refused(act.AsRefusal(err)))
		} else if !part.Plan.Empty() {
			result := c.Apply(ctx, part.Plan, nil)
			result.Summary = strings.TrimSpace(where(part.Via)) + ": " + result.Summary
			result.Steps = placed(result.Steps, part.Via, len(plan.Parts))
			results, vias = append(results, result), append(vias, part.Via)
		}
	}
	f.noteUndoable(plan, vias)
	return model.SumResults(results)
}

func (f *Fleet) noteUndoable(plan model.Plan, vias []string) {
	if act.TraitsOf(plan.Request).Undoable {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.lastReap = vias
	}
}
