package fleet

import "testing"

func TestAPeersHintSaysWhereItsCommandRuns(t *testing.T) {
	for via, want := range map[string]string{"build1": "on build1: `agentwall stop --pid 7`", "user:alice": "as alice: `agentwall stop --pid 7`"} {
		if p := newPeer(via, nil); p.there("`agentwall stop --pid 7`") != want || p.there("try again") != "try again" {
			t.Errorf("%s gave %q", via, p.there("`agentwall stop --pid 7`"))
		}
	}
}
