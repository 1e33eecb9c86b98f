package screen

import (
	"strings"
	"testing"
)

func TestRowsSpellOnlyTheirOwnText(t *testing.T) {
	const text = "rm -r  a b\n\tls"
	for rows, want := range map[string]bool{
		" rm -r a b|   ls": true, "r|m -r| a b||ls": true,
		"rm -r ab|ls": false, "rm - r a b|ls": false, "rm -r a b ls": false, "rm -r a b": false, "rm -r a b|ls|x": false, "": false,
	} {
		if got := Spells(strings.Split(rows, "|"), text); got != want {
			t.Errorf("%q: got %v", rows, got)
		}
	}
}
