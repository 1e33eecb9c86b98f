package cli_test

import (
	"syscall"
	"testing"

	"agentwall/proc/proctest"
)

func TestUndoTakesBackTheLaterOfAReapAndADismissal(t *testing.T) {
	h := newHome(t)
	id, marker := h.dead("billing", 1)
	stale := h.stalePIDFile()
	h.run("pin", id).exits(0)
	h.run("reap", stale, "--yes").exits(0)
	h.run("dismiss", id).exits(0)
	h.run("dismiss", id).exits(0)
	h.run("reap", id, "--yes").exits(0)

	h.run("undo", "--yes").exits(0).prints("put back 1 file")
	h.run("check", id, "--json").prints(`"state":"ended"`)
	h.run("undo", "--dry-run").exits(0).prints(`undo the dismissal of billing(?s:.*)with its pin`)
	h.run("undo", "--yes").exits(0).prints("put billing back on the wall")
	h.run("check", id, "--json").prints(`"state":"down","flags":\["pinned"\]`)
	if !proctest.Exists(marker) || proctest.Exists(stale) {
		t.Error("two undos should have restored the marker, and not yet the pid file")
	}
	h.run("undo", "--yes").exits(0).prints("put back 1 file")
	h.run("undo", "--yes").exits(0).prints("Nothing to do")
}

func TestReapAllNamesTheCrashedSessionsThatItTakes(t *testing.T) {
	h := newHome(t)
	h.dead("billing", 1)
	dismissed, _ := h.dead("search", 2)
	h.stalePIDFile()
	h.run("dismiss", dismissed).exits(0)
	h.run("reap", "--all", "--dry-run").prints(`\APlan: .*\n +warn +billing will no longer count as down .*resume --down.*\n +remove`)
}

func TestDirIsSuggestedOnlyForAFolderThatIsNotRead(t *testing.T) {
	h := newHome(t)
	h.stalePIDFile()
	for path, hint := range map[string]string{
		h.Write("other/Cargo.lock", "[[package]]\n"): "agentwall ls", h.Path("run"): "agentwall ls", h.Path("other"): "use --dir",
	} {
		refused := h.run("check", path).exits(13)
		refused.match("stderr", refused.stderr, "^hint: .*"+hint)
	}
}

func TestTheReapOfADownRowWithNoFileIsUndone(t *testing.T) {
	h := newHome(t)
	session := h.Claude(proctest.Claude{Name: "api"})
	h.endTurn(session.ID, h.Path("proj"), "")
	h.run("pin", session.ID).exits(0)
	session.Signal(syscall.SIGTERM)
	session.Wait()
	h.run("reap", session.ID, "--yes").exits(0).prints("left no file")
	h.run("status", "--json").prints(`"down":0`)
	h.run("undo", "--yes").exits(0).prints("put api back on the wall")
	h.run("status", "--json").prints(`"down":1`)
}
