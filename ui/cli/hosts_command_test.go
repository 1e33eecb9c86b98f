package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

func TestAHostIsReachedByItsCommandInPlaceOfSSH(t *testing.T) {
	t.Parallel()
	h, far := newHome(t), newHome(t)
	session := far.Claude(proctest.Claude{Name: "far-away"})
	enter := h.script("enter", fmt.Sprintf(`printf '%%s|' "$@" >%s; shift 2; exec %s --home %s "$@"`, h.Path("words"), proctest.Bin("agentwall"), far.Dir))
	h.Write(".config/agentwall/config.toml", fmt.Sprintf("[[host]]\nname = 'dev'\ncommand = [%q, %q]\n", enter, nastyName))

	if listed := h.finish(h.command("ls")); !strings.Contains(listed.stdout, "far-away") || !strings.Contains(listed.stdout, "@dev") {
		t.Fatalf("%+v", listed)
	}
	if words := h.Read("words"); !strings.HasPrefix(words, nastyName+"|agentwall|") {
		t.Errorf("the command was given %q", words)
	}
	if stopped := h.ssh("stop", session.ID, "--host", "dev", "--yes"); stopped.code != 0 {
		t.Fatalf("%+v", stopped)
	}
	proctest.Eventually(t, "the session has ended", func() bool { return !session.Running() })
}
