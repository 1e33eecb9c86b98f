package tree

import (
	"testing"

	"agentwall/model/ledger"
	"agentwall/model/world"
	"agentwall/proc"
)

// These tests call single checks, because in a whole scan a second check stands behind each.

// growerOver is a grower of a world that has only these processes.
func growerOver(running ...proc.Process) *grower {
	byPID := map[int]*world.Process{}
	for _, p := range running {
		byPID[p.PID] = &world.Process{Process: p}
	}
	return newGrower(&Sessions{World: &world.World{Processes: world.NewProcesses(byPID, nil)}}, Origins{})
}

func TestAnEndedMemberIsKeptOnlyForAKernelSessionOfTheTree(t *testing.T) {
	for name, tc := range map[string]struct {
		from origin
		want bool
	}{
		"made in the tree":    {origin{madeInTree: true, kernelSession: 50}, true},
		"inherited":           {origin{kernelSession: 50}, false},
		"that of pid 1":       {origin{madeInTree: true, kernelSession: 1}, false},
		"one that is unknown": {origin{madeInTree: true}, false},
	} {
		if got := growerOver().mayHaveLeftAChild(proc.Identity{PID: 60}, tc.from); got != tc.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAMemberVouchesOnlyForAKernelSessionMadeUnderItsOwner(t *testing.T) {
	member, owner, otherOwner := proc.Identity{PID: 60}, proc.Identity{PID: 40}, proc.Identity{PID: 41}
	made, inherited := origin{owner: owner, madeInTree: true}, origin{owner: owner}
	for name, tc := range map[string]struct {
		now, before   origin
		kernelSession int
		ended, want   bool
	}{
		"made in the tree":                    {now: made, kernelSession: 50, want: true},
		"known as that from an earlier scan":  {now: inherited, before: made, kernelSession: 50, want: true},
		"but under another owner":             {now: inherited, before: origin{owner: otherOwner, madeInTree: true}, kernelSession: 50},
		"that of pid 1":                       {now: made, kernelSession: 1},
		"made in the tree, by one that ended": {now: made, kernelSession: 50, ended: true, want: true},
		"inherited, by one that ended":        {now: inherited, kernelSession: 50, ended: true},
	} {
		g := growerOver(proc.Process{Identity: member, Session: tc.kernelSession, Zombie: tc.ended})
		tc.now.kernelSession = tc.kernelSession
		g.Origins[member], g.earlier[member] = tc.now, tc.before
		if _, got := g.kernelSessionsMadeInTrees()[tc.kernelSession]; got != tc.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestALivingMemberSpeaksForItsKernelSessionBeforeAnEndedOne(t *testing.T) {
	living := proc.Process{Identity: proc.Identity{PID: 60}, Session: 50}
	// Members are met in no order, so one try could be right by chance.
	for range 100 {
		g := growerOver(living)
		for pid := range 10 {
			g.Origins[proc.Identity{PID: 61 + pid}] = origin{sessionID: "ended", madeInTree: true, kernelSession: 50}
		}
		g.Origins[living.Identity] = origin{sessionID: "living", madeInTree: true, kernelSession: 50}
		if got := g.kernelSessionsMadeInTrees()[50].sessionID; got != "living" {
			t.Fatalf("it went to %q", got)
		}
	}
}

func TestOnlyTheLedgersChildrenThatStillRunAreRecalled(t *testing.T) {
	running, gone := proc.Identity{PID: 60}, proc.Identity{PID: 61}
	g := growerOver(proc.Process{Identity: running})
	g.records = ledger.Records{"a": {Owners: []proc.Identity{{PID: 40}}, Children: []proc.Identity{running, gone}}}
	if g.recallChildren(); len(g.earlier) != 1 || g.earlier[running].sessionID != "a" {
		t.Errorf("recalled %+v", g.earlier)
	}
}

func TestTheSamePaneOfAnotherServerIsAnotherTerminal(t *testing.T) {
	in := func(server string) *world.Process {
		return &world.Process{Program: proc.Program{Env: map[string]string{"TMUX_PANE": "%1", "TMUX": server}}}
	}
	if same, differs := compareTerminals(in("one"), in("other")); same || !differs {
		t.Errorf("same is %v, and differs is %v", same, differs)
	}
}
