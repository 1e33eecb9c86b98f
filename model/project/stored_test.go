package project

import (
	"testing"

	"agentwall/model/history"
	"agentwall/proc/proctest"
)

func TestStoredWorktreesOpenWhole(t *testing.T) {
	proctest.OpensWhole[[]worktree](t, worktreesFile, func(dir string) {
		finder := NewFinder(history.Open(dir))
		if got := finder.Find("/home/dev/gone/billing-fix/src").Project.Root; got != "/home/dev/billing" {
			t.Errorf("the removed worktree belongs to %q", got)
		}
		finder.note(worktree{"/home/dev/web-fix", "/home/dev/web"})
		finder.Save()
	})
}
