package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestListAlignsWideNames(t *testing.T) {
	h := newHome(t)
	h.dead("請求書の再試行", 1)
	h.dead("plain", 2)
	for line := range strings.Lines(h.run("ls").exits(0).prints("請求書").stdout) {
		if at := regexp.MustCompile("AGENT|claude").FindStringIndex(line); at == nil || ansi.StringWidth(line[:at[0]]) != 16 {
			t.Errorf("the second column of %q is not at 16", line)
		}
	}
}

func TestALongTargetIsWholeAndCostsNoOtherRowItsNote(t *testing.T) {
	h := newHome(t)
	h.dead("billing", 1)
	h.Write("run/with-a-very-long-name-indeed/daemon.pid", "")
	h.Terminal("shell", "agentwall --home ~ ls --dir ~/run/with*", 80, 24).See(`^billing .* died without`)
	if screen := h.Tmux("capture-pane", "-p", "-J", "-t", "=shell:"); !strings.Contains(screen, " ~/run/with-a-very-long-name-indeed/daemon.pid ") {
		t.Error(screen)
	}
}
