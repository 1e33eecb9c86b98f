package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// endTurn writes the transcript of a turn that has just ended. Fields are added to its last line.
func (h home) endTurn(sessionID, cwd, fields string) {
	h.Write(proctest.Transcript(".claude", cwd, sessionID), fmt.Sprintf(
		`{"type":"assistant","timestamp":%q,%s"message":{"stop_reason":"end_turn","content":[{"type":"text","text":"All done."}]}}`+"\n",
		time.Now().Format(time.RFC3339Nano), fields))
}

func TestNextMarksAFinishedTurnAsSeenAndLogsNothing(t *testing.T) {
	h := newHome(t)
	h.server("one")
	h.inPane("one", "ant", "idle")
	ant := decode[model.Snapshot](h.run("ls", "--json")).Sessions[0]
	h.endTurn(ant.SessionID, ant.Cwd, "")
	h.run("ls").prints(`^ant +\S+ +claude +live +finished .*✓ "All done."`)
	h.run("status", "--plain").prints(`^1 finished → ant$`)
	term := h.client("one")
	term.Press("C-b", "N")
	term.See("^screen of ant")
	proctest.Eventually(t, "the turn counts as seen", func() bool { return h.run("status", "--plain").stdout == "1 session\n" })
	if log := h.run("log").stdout; strings.Contains(log, "action") {
		t.Errorf("looking was logged:\n%s", log)
	}
}

func TestAFailedTurnIsCountedAndAlerted(t *testing.T) {
	h, port := newHome(t), freePort(t)
	api := h.Claude(proctest.Claude{Name: "api", Dir: h.Dir})
	h.endTurn(api.ID, h.Dir, `"isApiErrorMessage":true,"apiErrorStatus":401,`)
	h.run("status", "--json").prints(`"first":"api",.*"failed":1,`)
	h.watch("out", "--metrics", port)
	proctest.Eventually(t, "the failure is an alert and a metric", func() bool {
		_, labels, _ := strings.Cut(get("http://127.0.0.1:"+port+"/metrics"), `flag="failed"`)
		line, _, _ := strings.Cut(labels, "\n")
		return strings.HasSuffix(line, "} 1") && strings.Contains(h.Read("out"), `"alert":"failed"`)
	})
}

func TestATmuxAlertIsShownWhereAClientCannotBeNamed(t *testing.T) {
	h := newHome(t)
	h.server("default")
	term := h.client("default")
	// This is how tmux 3.2a answers.
	h.script("old/tmux", `case "$*" in *display-message*" -c "*) echo "usage: display-message" >&2; exit 1;; esac
exec `+proctest.Need(t, "tmux")+` "$@"`)
	cmd := h.command("watch", "--tmux", "--test-alert")
	cmd.Env = h.Env("PATH=" + h.Path("old"))
	h.finish(cmd).exits(0)
	term.See("this is a test")
}
