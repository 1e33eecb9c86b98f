package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// editedRepository makes ~/proj a repository with one uncommitted line.
func (h home) editedRepository(line string) {
	h.t.Helper()
	proctest.Need(h.t, "git")
	cmd := h.Command("sh", "-ec", `git init -q; git add .; git -c user.name=dev -c user.email=dev@example.com commit -qm first
		echo "$0" > retry.go`, line)
	if out, err := cmd.CombinedOutput(); err != nil {
		h.t.Fatalf("%v: %s", err, out)
	}
}

func (h home) dashboardOf(host string) proctest.Terminal {
	return h.Terminal("wall", `PATH="$HOME/bin:$PATH" agentwall --home ~ --host `+host, 100, 30)
}

func TestChangesAndPostmortemOfARemoteRow(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	r := h.remotes("a")[0]
	r.editedRepository("const tries = 5")
	s := r.Claude(proctest.Claude{Name: "billing", Status: "busy", Tool: "exec sleep 601"})
	term := h.dashboardOf("a")
	term.See(`billing .* live`)
	term.Press("f")
	term.See(`\?\? retry.go(?s).*\+const tries = 5`)
	term.Press("f")
	term.See(`\d sleep `)
	s.Kill()
	term.See(`billing .* down`)
	term.Press("Enter")
	term.See(`(?s)What happened to billing via a.*1 session died.*sleep, which still runs.*open +exec sleep 601`)
	term.Press("R")
	term.See(`resume billing on a`)
}

func TestAnOlderPeerSaysThatItHasNoReports(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	// This is how the first release answers a question that it does not know.
	h.script("bin/ssh", `echo '{"agentwall":1}'
(while echo '{"update":{"sessions":[{"id":"claude:1","name":"old","cwd":"/p","status":"stale","state":"down"}]}}'; do sleep 1; done) &
while read -r line; do
	echo "${line%%,*}"',"refusal":{"reason":"its agentwall is too old for this","hint":"upgrade agentwall there"}}'
done`)
	term := h.dashboardOf("a")
	term.See(`old .* down`)
	for key, title := range map[string]string{"f": "Changes of old", "Enter": "What happened to old"} {
		term.Press(key)
		term.See(title + ` via a.*\n.*too old for this *\n hint: upgrade agentwall there`)
		term.Press("q")
		term.Lose(title)
	}
}

func TestAFinishedReplyIsWholeWithItsLinesAndMasked(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	s := h.Claude(proctest.Claude{Name: "billing"})
	reply := "Done.\n\n\t- API_KEY=hunter2hunter2\x1b[2J\n" + strings.Repeat("word ", 400) + "\nThe end."
	line := fmt.Sprintf(`{"type":"assistant","timestamp":%q,"message":{"model":"m","stop_reason":"end_turn","content":%s}}`,
		time.Now().Add(2*time.Second).UTC().Format(time.RFC3339), strings.ReplaceAll(fmt.Sprintf("%q", reply), `\x1b`, `\u001b`))
	proctest.Must(t, os.WriteFile(proctest.Transcript(h.Path(".claude"), h.Path("proj"), s.ID), []byte(line+"\n"), 0o600))
	lines := decode[model.Snapshot](h.run("ls", "--json")).Sessions[0].WholeReply
	if len(lines) != 5 || lines[4] != "The end." || !strings.HasPrefix(lines[2], "    - API_KEY=") || strings.ContainsAny(lines[2], "2\x1b") {
		t.Errorf("%q", lines)
	}
}
