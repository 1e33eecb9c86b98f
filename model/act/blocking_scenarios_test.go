package act_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/scan"
)

func TestALockThatNamesNoOwnerGoesByWhoHasItOpen(t *testing.T) {
	git := spec{Exe: "/usr/bin/git"}
	abandoned := func(m *machine) string {
		defer m.Advance(time.Hour)
		return m.write(".local/share/opencode/snapshot/p/w/index.lock", "")
	}
	scenarios(t, map[string]func(*machine){
		"a git that has it open": func(m *machine) {
			path := abandoned(m)
			m.shell.Spawn(git).Open(path)
			m.refuses(request(model.Reap, path), model.CodeLive)
		},
		"not another git, nor another program": func(m *machine) {
			path := abandoned(m)
			m.shell.Spawn(git)
			m.shell.Spawn(sleep).Open(path)
			m.plan(request(model.Reap, path))
		},
		"a kernel lock counts first": func(m *machine) {
			path := abandoned(m)
			m.shell.Spawn(git).Open(path)
			m.shell.Spawn(sleep).Lock(path)
			if row, _ := m.core.Check(path); row.Status != model.Live || strings.Contains(row.Reason, "is git") {
				m.t.Errorf("it is %s: %s", row.Status, row.Reason)
			}
		},
		"no other lock goes by its opener, even one with no name": func(m *machine) {
			path, nameless := m.dead(first), m.shell.Spawn(spec{Argv: []string{""}})
			nameless.Open(path)
			m.plan(request(model.Reap, path))
		},
		"where openers cannot be seen, it stays while its agent runs": func(m *machine) {
			path, marker := abandoned(m), m.dead(first)
			m.shell.Spawn(spec{Exe: "/usr/local/bin/opencode"})
			m.claude(second)
			if m.plan(request(model.Reap, marker)); m.Machine().OS == "linux" {
				m.plan(request(model.Reap, path))
			} else {
				m.refuses(request(model.Reap, path), model.CodeInUse)
			}
		},
	})
}

func TestALockThatWasJustTakenHasARowOnlyIfItIsNamed(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"beside another": func(m *machine) {
			holder := strconv.Itoa(m.shell.Spawn(sleep).PID)
			named := m.write(".claude/.update.lock", holder)
			m.write(".claude/history.jsonl.lock", holder)
			expectClaims := func(path string, want int) {
				claims := 0
				for range m.core.Look(scan.Query{Depth: scan.Fresh, Paths: []string{path}}).EachClaim() {
					claims++
				}
				if claims != want {
					m.t.Errorf("naming %s shows %d claims, want %d", path, claims, want)
				}
			}
			expectClaims(named, 1)
			expectClaims(named+".gone", 0)
			m.Advance(time.Minute)
			expectClaims(named, 2)
		},
	})
}
