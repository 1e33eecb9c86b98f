package tree_test

import (
	"testing"

	"agentwall/model/scan"
)

// On macOS nobody can read the environment of /bin/sleep, so neither its marks nor its home are known.
func TestAProgramThatHidesItsEnvironmentIsFollowedWithoutIt(t *testing.T) {
	apples := spec{Exe: "/bin/sleep"}
	scenarios(t, map[string]func(*machine){
		"having been seen": func(m *machine) {
			owner := m.claude(m.shell, first)
			p := owner.Spawn(apples)
			m.record()
			kill(owner)
			m.expect(p, first)
		},
		"by a kernel session that was seen": func(m *machine) {
			owner := m.claude(m.shell, first)
			shell := owner.Spawn(spec{Exe: "/bin/zsh", NewSession: true})
			m.look()
			p := detach(shell, apples)
			kill(owner)
			m.expect(p, first)
		},
		"to the home of its nearest ancestor that shows one": func(m *machine) {
			for home, want := range map[string]bool{m.home: true, "/elsewhere": false} {
				p := m.shell.Spawn(sleep(env{"HOME": home})).Spawn(spec{Exe: "/bin/zsh"}).Spawn(apples)
				if got, _ := scan.NewScope(m.home, true).OwnershipOf(m, m.look().Get(p.PID)); got.InScope != want {
					m.t.Errorf("with HOME=%s it is %+v", home, got)
				}
			}
		},
	})
}
