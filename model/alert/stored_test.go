package alert

import (
	"testing"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc/proctest"
)

func TestStoredAlertsOpenWhole(t *testing.T) {
	proctest.OpensWhole[state](t, stateFile, func(dir string) {
		proctest.Must(t, history.Amend(history.Open(dir), stateFile, func(*state) []model.Event { return nil }))
	})
}
