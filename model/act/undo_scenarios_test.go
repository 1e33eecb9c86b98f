package act_test

import (
	"regexp"
	"strings"
	"testing"

	"agentwall/model"
)

func TestAnUndoSaysWhatItTakesBack(t *testing.T) {
	undo := request(model.Undo)
	expectTitle := func(m *machine, pattern string) {
		m.t.Helper()
		if title := m.plan(undo).Title; !regexp.MustCompile("^" + pattern + "$").MatchString(title) {
			m.t.Errorf("the title is %q, want %q", title, pattern)
		}
	}
	reapOne := func(m *machine, name string) { m.do(request(model.Reap, m.write(name, "4000"))) }
	scenarios(t, map[string]func(*machine){
		"nothing": func(m *machine) {
			m.expectText(m.do(undo).Summary, "there is no reap to undo")
		},
		"the last reap, or an earlier one if that cannot go back": func(m *machine) {
			reapOne(m, "run/a.pid")
			reapOne(m, "run/b.pid")
			expectTitle(m, `undo the last reap, of \w+ ago`)
			m.write("run/b.pid", "4001")
			expectTitle(m, `undo an earlier reap, of \w+ ago`)
		},
		"a damaged reap, whose time is not known": func(m *machine) {
			m.write("state/reaped/1.json", "{")
			expectTitle(m, "undo the last reap")
		},
		"the reap that made way for a resume": func(m *machine) {
			m.dead(first)
			m.apply(m.plan(request(model.Resume, first)), model.Failed)
			expectTitle(m, `undo the last reap, of \w+ ago, which was part of resuming .+`)
		},
		"a dismissal, and not the reap before it": func(m *machine) {
			path := m.write("run/app.pid", "4000")
			m.do(request(model.Reap, path))
			m.dead(first)
			m.do(request(model.Dismiss, first))
			expectTitle(m, `undo the dismissal of [^,]+, \w+ ago`)
			if steps := m.plan(undo).Steps; len(steps) != 1 || !strings.HasPrefix(steps[0].What, "the row of ") {
				m.t.Errorf("the undo would do %+v", steps)
			}
			m.expectText(m.do(undo).Summary, "back on the wall")
			m.expectFile(path, false)
		},
	})
}
