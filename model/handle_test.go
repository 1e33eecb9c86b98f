package model

import (
	"testing"
)

func TestShortIDsAreStillTargets(t *testing.T) {
	for id, want := range map[string]string{
		"claude:7be1c2d4-5a10-4c6e-9d3b-0f8a2e6b1c01": "claude:7be1c2d4", "codex:01a2add6-3f10-7c6e-9d3b-0f8a2e6b1c01": "codex:01a2add6-3f10",
		"gemini:pid-7": "gemini:pid-7", "run:a-name-of-thirty-six-characterssssss": "run:a-name-of-thirty-six-characterssssss",
	} {
		if got := ShortID(id); got != want || !StartsID(got, id) {
			t.Errorf("%s gave %s, want %s", id, got, want)
		}
	}
	if StartsID("7be", "claude:7be1c2d4") || StartsID("codex:7be1", "claude:7be1c2d4") {
		t.Error("too short a prefix, or another agent's, was taken")
	}
}
