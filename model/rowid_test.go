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

func TestIDsAndRefsSplitIntoWhatBuiltThem(t *testing.T) {
	for _, key := range []string{"d8035407", "pid-42", "/srv/a b:c.pid"} {
		for _, via := range []string{"", "ci", "ci/user:ann"} {
			gotVia, id := SplitRef(Ref(via, RowID("lock", key)))
			if agent, gotKey := SplitRowID(id); gotVia != via || agent != "lock" || gotKey != key {
				t.Errorf("%q via %q came back as %q, %q via %q", key, via, agent, gotKey, gotVia)
			}
		}
	}
	if via, id := SplitRef("@home"); via != "" || id != "@home" {
		t.Errorf("a name that starts with @ came back as %q via %q", id, via)
	}
}
