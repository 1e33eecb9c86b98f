package run

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/tree"
	"agentwall/proc"
	"agentwall/proc/tether"
)

const (
	// recordAfter is when a guardian records its agent, in case nobody is watching.
	recordAfter = 4 * time.Second
	// recordFencedEvery is how often it does so again under a fence, so that a conversation that began later is fenced at its resume.
	recordFencedEvery = 15 * time.Second
	// ledgerPatience is how long a busy state folder may hold up the end of a tree.
	ledgerPatience = 300 * time.Millisecond
)

// Guard is the main function of the guardian. The descriptor is its connection to the front.
func (r *Runner) Guard(fd int) error {
	g, err := tether.Attend(fd)
	if err != nil {
		return err
	}
	if !agents.ValidRunName(g.Name) {
		return errors.New("the run has no valid name")
	}
	a := r.newActiveRun(g.Order)
	name, trouble := r.takeName(g.Name)
	if refusal, refused := errors.AsType[*model.Refusal](trouble); refused {
		g.Fail(&tether.Failure{Refused: true, Reason: refusal.Reason, Hint: refusal.Hint})
		return nil
	}
	// Without a name to keep, a state folder that cannot be written is no reason not to run.
	if trouble != nil && g.Named {
		g.Fail(&tether.Failure{Reason: "the name cannot be locked: " + trouble.Error(), Hint: "make the state folder writable, or leave out --name"})
		return nil
	}
	release := func() {}
	if name != nil {
		release = name.release
	}
	if failure := g.Start(agents.RunVariable, g.Self.String()); failure != nil {
		release()
		g.Fail(failure)
		return nil
	}
	a.command, a.guardian, a.adopter = g.Command, g.Self, g.Self
	if name != nil {
		trouble = name.publish(agents.RunLock{Identity: g.Command, Run: g.Front, Guardian: g.Self, Program: a.program, Cwd: a.cwd, Fenced: g.Fenced})
	}
	exit, why, result := a.awaitEnd(g)
	var warnings []string
	if result.Outcome == model.Failed {
		warnings = append(warnings, result.Summary)
	}
	trouble = cmp.Or(trouble, a.record(exit, why, result))
	if trouble != nil {
		warnings = append(warnings, "the run could not be recorded: "+trouble.Error())
	}
	release()
	g.Finish(*cmp.Or(exit, &proc.Exit{Code: 1}), strings.Join(warnings, "; "))
	if result.Outcome == "" && !g.Launcher.IsZero() {
		a.guardLeftovers(g)
	}
	return nil
}

// awaitEnd waits for the command's end, or for a reason to bring that about. The result is empty if no tree was ended.
func (a *activeRun) awaitEnd(g *tether.Guardian) (exit *proc.Exit, why string, result model.Result) {
	for look, depth := time.After(recordAfter), scan.Full; exit == nil && why == ""; {
		select {
		case <-look:
			a.recordAgent(depth)
			if g.Fenced {
				look, depth = time.After(recordFencedEvery), scan.Tick
			}
		case status := <-g.Exited:
			exit = &status
		case why = <-g.Cut:
		}
	}
	// A command that is killed takes run with it, and so the rest of its tree.
	if exit != nil && !exit.Killed() {
		return exit, "", result
	}
	g.Ending()
	result = a.endTree()
	if exit == nil {
		select {
		case status := <-g.Exited:
			exit = &status
		case <-time.After(time.Second): // it has survived
		}
	}
	return exit, why, result
}

// recordAgent puts a living agent in the ledger, since TERM makes it remove its marker. It returns the scan that it made.
func (a *activeRun) recordAgent(depth scan.Depth) *rows.Result {
	view := a.Look(scan.Query{Depth: depth})
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = a.Record(view) // a state folder in trouble is reported at the end
	}()
	select {
	case <-done:
	case <-time.After(ledgerPatience):
	}
	return view
}

// tree is the run's act.TreeFinder.
func (a *activeRun) tree(view *rows.Result) tree.Tree {
	return view.OfRun(a.command, a.guardian, a.adopter)
}

func (a *activeRun) endTree() model.Result {
	view := a.recordAgent(scan.Full)
	a.endingBegan = a.Kernel.Now()
	return a.EndTree(context.Background(), view, a.tree)
}

// guardLeftovers keeps the tether on what a finished command left running, for as long as any of it runs.
func (a *activeRun) guardLeftovers(g *tether.Guardian) {
	for !tether.Childless() {
		left := a.WouldEnd(a.Look(scan.Query{Depth: scan.Full}), a.tree)
		if len(left) == 0 {
			return
		}
		select {
		case <-tether.Gone(left[0].Identity):
		case why := <-g.Cut:
			result := a.endTree()
			_ = a.Store.Append(a.event(nil, "what "+a.name+" left running was ended: "+why, result)) // nobody is left to tell
			return
		}
	}
}
