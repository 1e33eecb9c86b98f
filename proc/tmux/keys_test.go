package tmux_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"agentwall/proc/proctest"
	"agentwall/proc/tmux"
)

func TestAKeyGoesOnlyToTheScreenThatWasRead(t *testing.T) {
	h, s := private(t)
	h.Write("shown", `a '#(touch x)' #{pane_id}, [b] \ ^$ (c|d)*+? "é─日" ;`+"\nsame\nsame\nrm a.b\n")
	pane := strings.TrimSpace(h.Tmux("new-window", "-d", "-P", "-F", "#{pane_id}", "sh", "-c", "stty -echo -icanon; cat ~/shown; cat >~/typed"))
	var rows []string
	proctest.Eventually(t, "the text is shown", func() bool {
		shown, _ := s.Read(pane)
		rows = shown.Lines
		return slices.Contains(rows, "rm a.b")
	})
	passes, objection := func() error { return nil }, errors.New("an objection")
	for _, other := range []string{"rm a", "m a.b", "rm a.c", "rm ..b", "same2", "rm\x00a.c", "rm\xffa.c"} {
		changed := slices.Replace(slices.Clone(rows), 3, 4, other)
		if err := s.Press(pane, tmux.Condition{Rows: changed, Check: passes}, "n"); !errors.Is(err, tmux.ErrMoved) {
			t.Errorf("%q was taken for the row on the screen: %v", other, err)
		}
	}
	if err := s.Paste(pane, tmux.Condition{Rows: rows[1:], Check: passes}, "n"); !errors.Is(err, tmux.ErrMoved) {
		t.Errorf("a screen that has scrolled was taken for the same: %v", err)
	}
	if err := s.Press(pane, tmux.Condition{Rows: rows, Check: func() error { return objection }}, "n"); !errors.Is(err, objection) {
		t.Errorf("the last check gave %v", err)
	}
	h.Tmux("copy-mode", "-t", pane)
	if err := s.Press(pane, tmux.Condition{Check: passes}, "n"); !errors.Is(err, tmux.ErrMoved) {
		t.Errorf("copy mode gave %v", err)
	}
	h.Tmux("send-keys", "-X", "-t", pane, "cancel")
	proctest.Must(t, s.Press(pane, tmux.Condition{Rows: rows, Check: passes}, "y"))
	// What tmux cannot be given stands for any one character, and does not break the script.
	for _, odd := range []string{"rm\ta.b", "rm\xffa.b"} {
		proctest.Must(t, s.Press(pane, tmux.Condition{Rows: slices.Replace(slices.Clone(rows), 3, 4, odd), Check: passes}, "y"))
	}
	proctest.Eventually(t, "the keys have arrived", func() bool { return len(h.Read("typed")) >= 3 })
	if typed, buffers := h.Read("typed"), h.Tmux("list-buffers"); typed != "yyy" || buffers != "" {
		t.Errorf("the program got %q, and tmux keeps %q", typed, buffers)
	}
}
