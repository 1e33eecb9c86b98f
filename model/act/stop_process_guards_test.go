package act

import (
	"os"
	"testing"

	"agentwall/model"
	"agentwall/proc"
)

func TestASessionCannotGoOnWithoutItsOwnerOrWhatThatRunsUnder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Start("sleep", "600")
	wrapper, _ := proc.Lookup(os.Getpid())
	a := &stopProcessAction{stopPlanner: &stopPlanner{draft: f.draw(stop())}}
	row := Row{Session: model.Session{Agent: "claude"}, Owners: []proc.Identity{dead(0), owner.Identity}}
	for what, c := range map[string]struct {
		member model.Member
		needed bool
	}{
		"an owner of any program":    {model.Member{Identity: owner.Identity, Owner: true}, true},
		"what the owner runs under":  {model.Member{Identity: wrapper.Identity}, true},
		"one that the scan has lost": {model.Member{Identity: dead(1)}, true},
		"any other process":          {model.Member{Identity: f.Bystander.Identity}, false},
	} {
		if a.isAgent(c.member, row) != c.needed {
			t.Errorf("%s: got %v", what, !c.needed)
		}
	}
}
