package fleet

import (
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestRootReadsNoChangesForAnotherUsersSession(t *testing.T) {
	proctest.NeedRoot(t)
	_, err := new(Local).Changes(model.Session{Cwd: t.TempDir(), User: "dev", Status: model.Live})
	if model.CodeOf(err) != model.CodeOtherUser {
		t.Errorf("the error is %v", err)
	}
}
