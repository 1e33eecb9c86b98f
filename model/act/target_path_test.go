package act_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
	"agentwall/proc/redact"
)

func TestAPathNamesOneFile(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"each of two with the same name": func(m *machine) {
			for _, path := range []string{m.write("aaa/app.pid", "4000"), m.write("run/app.pid", "4000"), m.write("zzz/app.pid", "4000")} {
				if steps := m.plan(request(model.Reap, path)).Steps; len(steps) != 1 || steps[0].Path != path {
					m.t.Errorf("a reap of %s would do %+v", path, steps)
				}
			}
		},
		"one whose name holds a secret, which stays out of the plan": func(m *machine) {
			const secret = "0123456789abcdef"
			m.claude(first) // its folder is searched for gjc's files
			path := m.write(".gjc/state/sdk/"+second+".lifecycle.failure."+secret+".json", `{"pid":4000}`)
			plan := m.plan(request(model.Reap, path))
			if shown := fmt.Sprint(plan); strings.Contains(shown, secret) || !strings.Contains(shown, redact.Mask) {
				m.t.Errorf("the plan is %s", shown)
			}
			m.apply(plan, model.Done)
			m.expectFile(path, false)
		},
		"one whose name has a control character, which is shown without it": func(m *machine) {
			path := m.write("other/a\ab.pid", "4000")
			plan := m.plan(request(model.Reap, path))
			if !slices.Equal(plan.Request.Targets, []string{path}) {
				m.t.Errorf("the targets are %q", plan.Request.Targets)
			}
			m.apply(plan, model.Done)
			m.expectFile(path, false)
		},
	})
}

func TestAPathThatIsNoClaimGetsTheHintThatHelps(t *testing.T) {
	hintFor := func(m *machine, path string, code model.Code) string {
		m.t.Helper()
		refusal := m.core.Plan(request(model.Reap, path)).Refusal
		if refusal == nil || refusal.Code != code {
			m.t.Fatalf("got %+v, want a refusal with the code %s", refusal, code)
		}
		return refusal.Hint
	}
	scenarios(t, map[string]func(*machine){
		"a folder that is not read yet": func(m *machine) {
			m.expectText(hintFor(m, filepath.Dir(m.write("other/app.pid", "4000")), model.CodeNotFound), "--dir")
		},
		"a folder that is read already, and a file": func(m *machine) {
			for _, path := range []string{filepath.Dir(m.write("run/app.pid", "4000")), m.write("notes.txt", "no pid here")} {
				m.expectText(hintFor(m, path, model.CodeNotFound), "`agentwall ls`")
			}
		},
		"a file behind a link that leads out of the home": func(m *machine) {
			elsewhere, link := m.t.TempDir(), filepath.Join(m.home, "link")
			proctest.Must(m.t, os.WriteFile(filepath.Join(elsewhere, "app.pid"), []byte("4000"), 0o600))
			proctest.Must(m.t, os.Symlink(elsewhere, link))
			m.expectText(hintFor(m, filepath.Join(link, "app.pid"), model.CodeUnseen), "real path")
		},
	})
}
