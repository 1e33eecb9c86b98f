package tmux

import (
	"strings"
	"testing"

	"agentwall/proc"
	"agentwall/proc/safetext"
)

func FuzzPanes(f *testing.F) {
	f.Add("%1\t42\t0\tmain:0.0\ta \x1b[2Jtitle\twith a tab\n%2\t0\t0\ta\tb\n-x\t7\t0\ta\tb\n%3\t8\t1\tdead\t\n")
	f.Fuzz(func(t *testing.T, out string) {
		for pid, pane := range (Server{}).parsePanes(out) {
			isClean := safetext.Clean(pane.Title) == pane.Title && safetext.Clean(pane.Label) == pane.Label
			if proc.CheckPID(int64(pid)) != nil || !strings.HasPrefix(pane.ID, "%") || strings.Trim(pane.ID[1:], "0123456789") != "" || !isClean {
				t.Errorf("pid %d has %+v", pid, pane)
			}
		}
	})
}

func FuzzScreen(f *testing.F) {
	for _, seed := range []string{"80 2 0 1 1\t\na\nb\n\x1b[1ma\nb\n", "80 1 0 0 0\tis in copy mode\na\na\n", "1 -1 0 0 0\t\n", "1 -9223372036854775808 0 0 0\t\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, out string) {
		if shown, err := parseScreen(out); err == nil && (len(shown.Lines) != len(shown.Styled) || !strings.Contains(out, strings.Join(shown.Lines, "\n"))) {
			t.Errorf("got %+v", shown)
		}
	})
}

func FuzzSocketOf(f *testing.F) {
	f.Add("/tmp/a,b/default")
	f.Fuzz(func(t *testing.T, socket string) {
		if got := SocketOf(socket + ",42,0"); got != socket {
			t.Errorf("got %q", got)
		}
	})
}
