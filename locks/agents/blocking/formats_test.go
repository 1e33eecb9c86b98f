package blocking

import (
	"testing"

	"agentwall/locks"
)

func TestOnlyANoveltyThatBearsOnTheOwnerKeepsAFile(t *testing.T) {
	const marker, noPID = "session marker", "pid is missing or is no number (written by version 9.1)"
	const unquoted = "status is something else, which is not known"
	for _, c := range []struct {
		agent, kind, text, unfamiliar string
		newer                         bool
	}{
		{"qwen", marker, `{"pid":42,"schemaVersion":1,"qwenVersion":"9.1"}`, "", false},
		{"qwen", marker, `{"pid":42,"schemaVersion":2}`, "schemaVersion is 2, and the newest known is 1", true},
		{"qwen", marker, `{"pid":42,"schemaVersion":"one"}`, "schemaVersion is one, and the newest known is 1", true},
		{"qwen", marker, `{"pid":42,"status":"dozing"}`, "", false},
		{"claude", marker, `{"version":"9.1"}`, noPID, true},
		{"claude", marker, `{"version":"9.1","pid":{"host":42}}`, noPID, true},
		{"claude", marker, `{"version":"9.1","pid":[42]}`, noPID, true},
		{"claude", marker, `{}`, "", false},
		{"claude", marker, `{"version":"9.1","pi`, "", false},
		{"claude", marker, `{"pid":42,"procStart":"at dawn"}`, "procStart is in an unknown form", false},
		{"claude", "version lock", `{"pid":42,"procStart":"at dawn"}`, "", false},
		{"claude", marker, `{"pid":42,"status":"idle"}`, "", false},
		{"claude", marker, `{"pid":42,"status":"dozing"}`, "status is dozing, which is not known", false},
		// A value that could be a secret is not quoted.
		{"claude", marker, `{"pid":42,"status":"Key/1"}`, unquoted, false},
		{"claude", marker, `{"pid":42,"status":"0123456789abcdef0123456789abcdef"}`, unquoted, false},
		{"claude", marker, `{"pid":42,"status":""}`, unquoted, false},
		{"claude", "a lock of no known format", `{"":"9.1"}`, "", false},
	} {
		parse := func(content locks.Content) []locks.Claim { return []locks.Claim{jsonOwner(content)} }
		claim := annotated(c.agent, locks.Place{Kind: c.kind, Parse: parse}).Parse(onDisk(t, "file", "", c.text))[0]
		if claim.Unfamiliar != c.unfamiliar || claim.Newer != c.newer || (claim.Removal.Never != "") != c.newer {
			t.Errorf("%s: unfamiliar %q, newer %v, kept for %q", c.text, claim.Unfamiliar, claim.Newer, claim.Removal.Never)
		}
	}
}

func TestAPlaceWithNoParserIsLeftToTheUsualOne(t *testing.T) {
	if annotated("claude", locks.Place{Kind: "session marker"}).Parse != nil {
		t.Error("it was given a parser")
	}
}
