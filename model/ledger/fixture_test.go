package ledger

import (
	"testing"

	"agentwall/model/history"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

func TestAStoredLedgerOpensWhole(t *testing.T) {
	proctest.OpensWhole[map[string]storedRecord](t, fileName, func(dir string) {
		_, err := Open(history.Open(dir), fakekernel.New()).Write(Pinned{Session: Session{ID: "claude:another"}})
		proctest.Must(t, err)
	})
}
