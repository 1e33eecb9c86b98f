package blocking

import (
	"path"
	"strings"
	"testing"
)

func TestEveryLineOfTheTableIsComplete(t *testing.T) {
	for agent, lines := range table {
		for _, l := range lines {
			if l.in == nil || l.read == nil || l.kind == "" || l.blocks == "" || l.patterns == "" {
				t.Errorf("%s's line %q lacks a field", agent, l.patterns)
			}
			for pattern := range strings.FieldsSeq(l.patterns) {
				if _, err := path.Match(pattern, ""); err != nil {
					t.Errorf("%s's pattern %s: %v", agent, pattern, err)
				}
			}
		}
	}
}
