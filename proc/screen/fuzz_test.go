package screen

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzSpells checks that rows which spell a text have all of its characters, in order, and no others.
func FuzzSpells(f *testing.F) {
	f.Add("rm -r bu\nild", "rm -r build")
	f.Add("a\u00a0b\n\n c", "a b\tc")
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	f.Fuzz(func(t *testing.T, picture, text string) {
		if !utf8.ValidString(picture) {
			t.Skip("tmux gives only UTF-8")
		}
		if Spells(strings.Split(picture, "\n"), text) && squeezed(picture) != squeezed(text) {
			t.Errorf("%q passes for %q", picture, text)
		}
	})
}
