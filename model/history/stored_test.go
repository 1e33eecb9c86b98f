package history

import (
	"testing"

	"agentwall/proc/proctest"
)

func TestAStoredReapOpensWhole(t *testing.T) {
	proctest.OpensWhole[Batch](t, "reaped/01798212553214257522.json", func(dir string) {
		store := Open(dir)
		for batch, err := range store.Undoable() {
			proctest.Must(t, err)
			proctest.Must(t, store.Commit(batch))
		}
	})
}
