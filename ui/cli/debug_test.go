package cli_test

import (
	"os"
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

func TestTheDebugLogHasScansTransitionsAndPlansAndNoSecret(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	session := h.Claude(proctest.Claude{Name: "my password is hunter22"})
	h.run("stop", session.RowID, "--yes", "--debug", h.Path("debug.log")).exits(0)
	log := h.Read("debug.log")
	for _, want := range []string{"msg=scan depth=fresh", "msg=row id=" + session.RowID, "ledger.StopBegan", "msg=plan", "msg=step"} {
		if !strings.Contains(log, want) {
			t.Errorf("it lacks %q:\n%s", want, log)
		}
	}
	if info, _ := os.Stat(h.Path("debug.log")); strings.Contains(log, "hunter22") || info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v:\n%s", info.Mode(), log)
	}
	if said := h.run("ls", "--debug", h.Path("missing/debug.log")).exits(2).stderr; !strings.Contains(said, "hint:") {
		t.Error(said)
	}
}
