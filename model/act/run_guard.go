package act

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/tether"
)

const (
	// firstLook is when a guardian notes its agent, once, in case nobody is watching.
	firstLook = 4 * time.Second
	// notePatience is how long a busy state folder may hold up the end of a tree.
	notePatience = 300 * time.Millisecond
)

// Guard is the life of a run's guardian, which was handed this descriptor.
func (c *Core) Guard(fd int) error {
	g, err := tether.Attend(fd)
	if err != nil {
		return err
	}
	if !agents.ValidRunName(g.Name) {
		return errors.New("the run has no valid name")
	}
	t := c.newTethered(g.Order)
	name, trouble := c.takeName(g.Name)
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
	t.command, t.guardian, t.adopter = g.Command, g.Self, g.Self
	if name != nil {
		trouble = name.publish(agents.RunLock{Identity: g.Command, Run: g.Front, Guardian: g.Self, Program: t.program, Cwd: t.cwd})
	}
	exit, why, result := t.attend(g)
	var warnings []string
	if result.Outcome == model.Failed {
		warnings = append(warnings, result.Summary)
	}
	if trouble = cmp.Or(trouble, t.record(exit, why, result)); trouble != nil {
		warnings = append(warnings, "the run could not be recorded: "+trouble.Error())
	}
	release()
	g.Finish(*cmp.Or(exit, &proc.Exit{Code: 1}), strings.Join(warnings, "; "))
	if result.Outcome == "" && !g.Launcher.IsZero() {
		t.linger(g)
	}
	return nil
}

// attend waits for the command's end, or for a reason to bring that about. The result is empty if no tree was ended.
func (t *tethered) attend(g *tether.Guardian) (exit *proc.Exit, why string, result model.Result) {
	for look := time.After(firstLook); exit == nil && why == ""; {
		select {
		case <-look:
			t.note()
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
	result = t.endTree()
	if exit == nil {
		select {
		case status := <-g.Exited:
			exit = &status
		case <-time.After(time.Second): // it has survived
		}
	}
	return exit, why, result
}

// note puts a living agent in the ledger, where alone it is remembered once TERM has made it remove its marker.
func (t *tethered) note() {
	t.scanner.Scan(scan.Query{Depth: scan.Full, Bare: true})
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = t.scanner.Remember() // a state folder in trouble is reported at the end
	}()
	select {
	case <-done:
	case <-time.After(notePatience):
	}
}

func (t *tethered) tree() (members, spared []model.Member) {
	return t.scanner.RunTree(t.command, t.guardian, t.adopter)
}

func (t *tethered) endTree() model.Result {
	t.note()
	t.cut = time.Now()
	k := newKiller(t.Core, nil)
	k.more = t.tree
	k.admit(t.tree())
	k.run(context.Background(), model.DefaultGrace)
	return k.result()
}

// linger keeps the tether on what a finished command left running, for as long as any of it runs.
func (t *tethered) linger(g *tether.Guardian) {
	for !tether.Childless() {
		t.scanner.Scan(scan.Query{Depth: scan.Full, Bare: true})
		left := newKiller(t.Core, nil).unneeded(t.tree())
		if len(left) == 0 {
			return
		}
		select {
		case <-tether.Gone(left[0].Identity):
		case why := <-g.Cut:
			result := t.endTree()
			_ = t.store.Append(t.event(nil, "what "+t.name+" left running was ended: "+why, result)) // nobody is left to tell
			return
		}
	}
}
