package cli_test

import (
	"os"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestRecentListsWhatWasDismissedOrReaped(t *testing.T) {
	h := newHome(t)
	h.run("ls", "--recent", "--json").exits(0).prints(`"sessions":\[\]`)
	dismissed, _ := h.dead("billing", 1)
	reaped, _ := h.dead("search", 2)
	h.Claude(proctest.Claude{Name: "alive"})
	h.run("dismiss", dismissed).exits(0)
	h.run("reap", reaped, "--yes").exits(0)
	h.run("ls", "--recent").exits(0).prints(`^billing +proj +claude .*/proj `).prints(`^search +proj +claude .*/proj `)
	if rows := decode[model.Snapshot](h.run("ls", "--recent", "--json")).Sessions; len(rows) != 2 {
		t.Errorf("the recent are %+v", rows)
	}
}

func TestEveryCommandThatScansRecordsTheLiveSessions(t *testing.T) {
	h := newHome(t)
	h.Claude(proctest.Claude{Name: "api"})
	ledger := h.Path(".local/state/agentwall/sessions.json")
	for _, args := range [][]string{
		{"status"}, {"next"}, {"check", "nothing"}, {"doctor"}, {"ls", "--recent"}, {"postmortem"},
		{"reap", "--all"}, {"stop", "nothing"},
	} {
		h.run(args...)
		if err := os.Remove(ledger); err != nil {
			t.Errorf("%q recorded nothing: %v", args, err)
		}
	}
	if h.run("reap", "--all", "--dry-run"); proctest.Exists(ledger) {
		t.Error("a dry run wrote the ledger")
	}
}

func TestRecentReachesOtherHosts(t *testing.T) {
	h := newHome(t)
	far := h.remotes("far")[0]
	id, _ := far.dead("billing", 1)
	far.run("reap", id, "--yes").exits(0)
	h.ssh("ls", "--recent", "--host", "far").exits(0).prints(`^billing +\S+@far +proj +claude `)
}
