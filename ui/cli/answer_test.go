package cli_test

import (
	"strconv"
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

// asker starts a stand-in in a pane, and returns its session id. The mode goes through a shell.
func (h home) asker(mode string) string {
	h.t.Helper()
	session := proctest.UUID()
	h.Terminal(session, proctest.Bin("asker")+" "+session+" "+mode, 80, 24).See("─$")
	proctest.Eventually(h.t, "the stand-in is live", func() bool { return h.run("check", session).code == 0 })
	return session
}

func (h home) recorded(session, prompt string) bool {
	return strings.Contains(h.Read(proctest.Transcript(".claude", h.Path("proj"), session)), strconv.Quote(prompt))
}

func TestSendReadsAFileAsItWasSavedAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	session := h.asker("idle")
	for code, args := range map[int][]string{2: {"approve", session, "--request", ""}, 3: {"send", session, "a\x1bb"}} {
		if got := h.run(append(args, "--yes")...); got.code != code {
			t.Errorf("%q: %+v", args, got)
		}
	}
	cmd := h.command("send", session, "-", "--yes", "--json")
	cmd.Stdin = strings.NewReader("\ufeffuse API_TOKEN=hunter2hunter2\r\nand go\r\n")
	if got := h.finish(cmd); got.code != 0 || strings.Contains(got.stdout, "hunter2") {
		t.Fatalf("%+v", got)
	}
	if !h.recorded(session, "use API_TOKEN=hunter2hunter2\nand go") {
		t.Error("the prompt did not arrive whole")
	}
}

func TestAnswersAndPromptsKeepTheirLinesOverSSH(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	far := h.remotes("far")[0]
	asking, idle := far.asker(`"$(printf 'make one\nmake two')"`), far.asker("idle")
	if got := h.ssh("approve", asking, "--host", "far", "--yes"); got.code != 0 || !strings.Contains(got.stdout, "| make one\n        | make two\n") {
		t.Fatalf("%+v", got)
	}
	if got := h.ssh("approve", asking, "--host", "far", "--request", "toolu_1", "--yes"); got.code != 3 {
		t.Errorf("%+v", got)
	}
	if got := far.Read("answers-" + asking); got != "allowed toolu_1\n" {
		t.Errorf("the agent got %q", got)
	}
	const text = `"it's" $(id) #{pane_id} API_TOKEN=hunter2hunter2;` + "\nsecond line;"
	if got := h.ssh("send", idle, text, "--host", "far", "--yes"); got.code != 0 || !far.recorded(idle, text) {
		t.Errorf("the prompt did not arrive whole: %+v", got)
	}
}
