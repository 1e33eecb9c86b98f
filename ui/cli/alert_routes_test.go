package cli_test

import (
	"strings"
	"testing"

	"agentwall/model"
)

func TestATmuxAlertThatNobodyCanSeeIsNotDelivered(t *testing.T) {
	h := newHome(t)
	h.server("default")
	h.run("watch", "--tmux", "--test-alert").exits(1).prints(`^failed tmux: no tmux client is attached`)
}

func TestAnAlertNamesProjectBranchAndPane(t *testing.T) {
	h, k := newHome(t), newHook(t)
	h.Write("proj/.git/HEAD", "ref: refs/heads/mend-login\n")
	h.server("one")
	h.inPane("one", "ant", "waiting")
	h.watch("out", "--webhook", k.URL, "--waiting-after", "1s")
	s := k.await(t, model.AlertWaiting)[0].Sessions[0]
	if s.Project != "proj" || s.Branch != "mend-login" || !strings.Contains(s.Pane, ":") {
		t.Errorf("%+v", s)
	}
}
