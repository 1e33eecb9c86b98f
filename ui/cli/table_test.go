package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestListAlignsWideNames(t *testing.T) {
	h := newHome(t)
	h.dead("請求書の再試行", 1)
	h.dead("plain", 2)
	for line := range strings.Lines(h.run("ls").exits(0).prints("請求書").stdout) {
		if at := regexp.MustCompile("PROJECT|proj").FindStringIndex(line); at == nil || ansi.StringWidth(line[:at[0]]) != 16 {
			t.Errorf("the second column of %q is not at 16", line)
		}
	}
}

func TestALongTargetIsWholeAndCostsNoOtherRowItsNote(t *testing.T) {
	h := newHome(t)
	h.dead("billing", 1)
	h.Write("run/with-a-very-long-name-indeed/daemon.pid", "")
	h.Terminal("shell", "agentwall --home ~ ls --dir ~/run/with*", 80, 24).See(`^billing .* died without`)
	if screen := h.Tmux("capture-pane", "-p", "-J", "-t", "=shell:"); !strings.Contains(screen, " ~/run/with-a-very-long-name-indeed/daemon.pid\n") {
		t.Error(screen)
	}
}

func TestListNamesTheProjectOfAWorktree(t *testing.T) {
	h := newHome(t)
	h.Write("billing/.git/HEAD", "ref: refs/heads/main\n")
	h.Write("billing/.git/objects/info/packs", "")
	h.Write("billing/.git/worktrees/retry/HEAD", "ref: refs/heads/retry\n")
	h.Write("trees/retry/.git", "gitdir: "+h.Path("billing/.git/worktrees/retry")+"\n")
	h.Claude(proctest.Claude{Name: "ant", Dir: h.Path("trees/retry")})
	h.run("ls").exits(0).prints(`^ant +billing +claude +live`)
	row := decode[model.Snapshot](h.run("ls", "--json")).Sessions[0]
	if row.Project != "billing" || row.ProjectRoot != h.Path("billing") || row.Checkout != h.Path("trees/retry") || row.Branch != "retry" {
		t.Errorf("the row is %+v", row)
	}
}
