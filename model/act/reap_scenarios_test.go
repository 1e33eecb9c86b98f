package act_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestATargetIsOneThingInThisHome(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"an exact id counts before a longer one and a file": func(m *machine) {
			const short = "session-1"
			owner := m.claude(short)
			m.claude(short + "0")
			m.t.Chdir(filepath.Dir(m.write(short, strconv.Itoa(m.shell.Spawn(sleep).PID))))
			for _, text := range []string{short, "claude:" + short} {
				plan := m.plan(request(model.Stop, text, text))
				m.expectSteps(plan, model.Signal, owner)
				if len(plan.Request.Targets) != 1 {
					m.t.Errorf("the targets are %q", plan.Request.Targets)
				}
			}
		},
		"a path is that file, and no other of its name or inode": func(m *machine) {
			named, namesake := m.write("other/a.pid", "4000"), m.write("run/a.pid", "4000")
			link := filepath.Join(m.home, "run/0.pid")
			proctest.Must(m.t, os.Link(named, link))
			m.do(request(model.Reap, named))
			m.expectFile(named, false)
			m.expectFile(namesake, true)
			m.expectFile(link, true)
			m.refuses(request(model.Reap, m.write("notes.txt", "no pid here")), model.CodeNotFound)
		},
		"a dead session of another home is out of reach": func(m *machine) {
			elsewhere := m.t.TempDir()
			m.shell.Spawn(spec{Exe: "/usr/bin/claude", Env: map[string]string{"HOME": elsewhere}})
			marker := filepath.Join(elsewhere, ".claude/sessions/4000.json")
			proctest.Must(m.t, os.MkdirAll(filepath.Dir(marker), 0o700))
			proctest.Must(m.t, os.WriteFile(marker, fmt.Appendf(nil, `{"pid":4000,"sessionId":%q}`, first), 0o600))
			m.refuses(request(model.Reap, marker), model.CodeOutsideHome)
		},
		"the living are pinned, and the dead dismissed": func(m *machine) {
			m.claude(first)
			m.dead(second)
			m.do(request(model.Pin, first))
			m.do(request(model.Dismiss, second))
		},
	})
}

func TestAKernelLockKeepsAClaimWhosePidIsGone(t *testing.T) {
	keeps := func(m *machine, claim, locked string) {
		holder := m.shell.Spawn(sleep)
		m.plan(request(model.Reap, claim))
		holder.Lock(locked)
		m.refuses(request(model.Reap, claim), model.CodeLive)
	}
	scenarios(t, map[string]func(*machine){
		"on the file": func(m *machine) {
			marker := m.dead(first)
			keeps(m, marker, marker)
		},
		"on the file beside it that its agent holds, or on the claim itself": func(m *machine) {
			const folder = ".copilot/session-state/" + first
			keeps(m, m.write(folder+"/inuse.4000.lock", "4000"), m.write(folder+"/inuse.4000.hold", ""))
			claim := m.write(".copilot/session-state/"+second+"/inuse.4001.lock", "4001")
			m.write(".copilot/session-state/"+second+"/inuse.4001.hold", "")
			keeps(m, claim, claim)
		},
	})
}

func TestAReapTakesOnlyWhatItsPlanNamed(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"a sweep passes over what changed or came since": func(m *machine) {
			same, changed := m.write("run/same.pid", "4000"), m.write("run/changed.pid", "4000")
			plan := m.plan(model.Request{Action: model.Reap, All: true})
			m.write("run/changed.pid", "4001")
			came := m.write("run/came.pid", "4000")
			m.expectText(m.apply(plan, model.Done).Summary, "1 changed meanwhile")
			m.expectFile(same, false)
			m.expectFile(changed, true)
			m.expectFile(came, true)
			m.do(request(model.Undo))
			m.expectFile(same, true)
			m.do(request(model.Undo))
		},
		"a dead owner's marker goes beside a living one's": func(m *machine) {
			marker := m.dead(first)
			m.claude(first)
			m.do(model.Request{Action: model.Reap, All: true})
			m.expectFile(marker, false)
		},
		"a session that left no file has nothing to reap": func(m *machine) {
			m.dead(first)
			m.do(request(model.Reap, first))
			m.expectSteps(m.plan(request(model.Reap, first)), model.Remove)
		},
	})
}
