package ui

import (
	"strings"
	"testing"
	"unicode/utf8"

	"agentwall/model"
)

func FuzzFilter(f *testing.F) {
	for _, seed := range []string{"Billing retry", "claude down", "a:3000 (", " :0", "İ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		named := model.Session{Agent: "codex", Name: text}
		hasPort := strings.Contains(" "+strings.Join(strings.Fields(text), " "), " :")
		if found := parseQuery(text, []model.Session{named}).matches(named, ""); !found && !hasPort && utf8.ValidString(text) {
			t.Error("a row is not found by its own name")
		}
	})
}
