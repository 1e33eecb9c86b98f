package ui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"agentwall/proc/proctest"
)

func TestOnlyChangedLinesArePainted(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	proctest.Must(t, err)
	defer out.Close()
	screen, read := &display{out: out, colours: colorprofile.TrueColor, before: &term.State{}}, 0
	// In what is wanted, ^ stands for the start of an escape sequence.
	for _, step := range []struct{ what, frame, want string }{
		{"the first frame", "one\ntwo", "^H^Kone^m^2;1H^Ktwo^m^3;1H^K^m"},
		{"the same frame", "one\ntwo", ""},
		{"one new line", "one\n2", "^2;1H^K2^m"},
		{"a style that runs on", "^1mone\n2^m", "^H^K^1mone^m^2;1H^K^1m2^m^m"},
		{"a change of that style alone", "^4mone\n2^m", "^H^K^4mone^m^2;1H^K^4m2^m^m"},
		{"a shorter frame", "one", "^H^Kone^m^2;1H^K^m"},
	} {
		screen.paint(strings.ReplaceAll(step.frame, "^", "\x1b["), 3)
		written, err := os.ReadFile(out.Name())
		proctest.Must(t, err)
		got := strings.NewReplacer(beginFrame, "", endFrame, "", "\x1b[", "^").Replace(string(written[read:]))
		if got != step.want || step.want == "" && len(written) > read {
			t.Errorf("for %s it wrote %q, want %q", step.what, written[read:], step.want)
		}
		read = len(written)
	}
}
