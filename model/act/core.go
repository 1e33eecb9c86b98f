// Package act is the one core behind every action. Plan says what would be
// touched and spared, or refuses; Apply looks again, refuses if the target has
// changed, acts, verifies and records. The dashboard, the commands and remote
// callers all come through here, so they cannot differ.
package act

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"os"
	"time"

	"agentwall/model"
	"agentwall/model/watch"
	"agentwall/proc"
)

// Core plans and applies actions within one engine's scope. It is safe for concurrent use.
type Core struct {
	*watch.Engine
	// Detached starts a resumed agent away from the caller's terminal.
	Detached Launcher
	// Starter is the command that calls starter.Main with the argument that is added to it. Empty, it is our own program.
	Starter []string
	// ownProgram finds the file that we run from.
	ownProgram func() (string, error)
}

// New returns a core that resumes in tmux.
func New(engine *watch.Engine) *Core {
	return &Core{Engine: engine, Detached: tmuxLauncher{}, ownProgram: os.Executable}
}

// Terminal is the caller's terminal, for a resume that takes it over.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
}

// Plan works out what a request would do. It changes nothing.
func (c *Core) Plan(request model.Request) model.Plan { return cleanPlan(c.draw(request).Plan) }

// draw scans once, and has the request's action make its plan from that scan.
func (c *Core) draw(request model.Request) *draft {
	d := &draft{Core: c, Plan: model.Plan{Request: request, Title: string(request.Action)}}
	d.view = c.Look(queryFor(request))
	create, known := actions[request.Action]
	if !known {
		d.Refusal = unknownAction(request.Action)
		return d
	}
	d.action = create()
	if err := d.action.Plan(d); err != nil {
		d.Refusal, d.Steps = AsRefusal(err), nil
	}
	logPlan(d.Plan)
	return d
}

// Apply carries out a plan. The terminal is needed only by an action that takes it, and is not detached.
func (c *Core) Apply(ctx context.Context, approved model.Plan, terminal *Terminal) model.Result {
	if approved.Refusal != nil {
		return Refused(approved.Refusal)
	}
	if create, known := actions[approved.Request.Action]; known {
		if slow, ok := create().(inTurns); ok {
			return cleanResult(slow.applyInTurns(ctx, c, approved, terminal))
		}
	}
	fresh := c.draw(approved.Request)
	return cleanResult(fresh.record(fresh.apply(ctx, approved, terminal)))
}

func (d *draft) apply(ctx context.Context, approved model.Plan, terminal *Terminal) model.Result {
	if d.Refusal != nil {
		return Refused(changed(d.Refusal.Reason))
	}
	return d.action.Apply(ctx, d, approved, terminal)
}

func changed(how string) *model.Refusal {
	return refusal(model.CodeChanged, "nothing was touched; ask again for a new plan", "things changed after the plan was made: "+how)
}

// Refused is the result of an action that a guard stopped.
func Refused(refusal *model.Refusal) model.Result {
	return cleanResult(model.Result{Outcome: model.Refused, Code: refusal.Code, Summary: refusal.Reason, Hint: refusal.Hint})
}

func (c *Core) now() model.Moment { return model.At(c.Kernel.Now()) }

func (c *Core) running(id proc.Identity) bool { return proc.IsRunning(c.Kernel, id) }

// waitWhile polls until a condition no longer holds, the time is up or ctx ends.
func (c *Core) waitWhile(ctx context.Context, patience time.Duration, holds func() bool) {
	deadline := c.Kernel.Now().Add(patience)
	for holds() && c.Kernel.Now().Before(deadline) {
		if !pause(ctx, stopPoll) {
			return
		}
	}
}

// pause sleeps, and reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// logPlan puts a plan into the debug log.
func logPlan(plan model.Plan) {
	if !slog.Default().Enabled(context.Background(), slog.LevelDebug) {
		return
	}
	plan = cleanPlan(plan)
	refusal := cmp.Or(plan.Refusal, &model.Refusal{})
	slog.Debug("plan", "title", plan.Title, "steps", len(plan.Steps), "code", string(refusal.Code), "refusal", refusal.Reason)
	for _, step := range plan.Steps[:min(len(plan.Steps), maxLogged)] {
		slog.Debug("step", "verb", string(step.Verb), "what", step.What, "why", step.Why, "session", step.Session)
	}
}
