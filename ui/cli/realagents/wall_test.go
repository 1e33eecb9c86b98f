//go:build realagents

package realagents

import (
	"encoding/json"
	"slices"

	"agentwall/model"
	"agentwall/proc"
)

// rows are one agent's sessions in `ls --json`. A lock, such as a daemon's, is no session.
func (b *box) rows(k kind) []model.Session {
	b.Helper()
	var wall model.Snapshot
	b.must(json.Unmarshal([]byte(b.run("agentwall", "ls", "--json")), &wall))
	if len(wall.Problems) > 0 {
		b.Fatalf("the wall has problems: %v", wall.Problems)
	}
	return slices.DeleteFunc(wall.Sessions, func(s model.Session) bool { return s.Lock || s.Agent != k.name })
}

// row waits until an agent has exactly one row in a folder, and that reads as
// wanted: its status, its state and then its flags, as in "stale down leftovers".
func (b *box) row(k kind, dir, want string) (row model.Session) {
	b.Helper()
	var got []string
	if !within(patience, func() bool {
		got = nil
		for _, s := range b.rows(k) {
			if s.Cwd == dir || s.Cwd == "" {
				row, got = s, append(got, reading(s))
			}
		}
		return slices.Equal(got, []string{want})
	}) {
		b.Fatalf("want one %s row in %s that reads %q, got %q", k.name, dir, want, got)
	}
	return row
}

// act runs one of agentwall's actions, which must succeed.
func (b *box) act(args ...string) {
	b.Helper()
	b.run(slices.Concat([]string{"agentwall"}, args, []string{"--yes"})...)
}

// refused runs an action that a guard must refuse.
func (b *box) refused(args ...string) {
	b.Helper()
	if stdout, stderr, code := b.try(slices.Concat([]string{"agentwall"}, args, []string{"--yes"})...); code != 3 {
		b.Fatalf("%q exited %d, and was not refused:\n%s%s", args, code, stdout, stderr)
	}
}

// lists checks that these processes are among a row's members.
func (b *box) lists(members []model.Member, ids ...proc.Identity) {
	b.Helper()
	for _, id := range ids {
		if !slices.ContainsFunc(members, func(m model.Member) bool { return m.PID == id.PID }) {
			b.Fatalf("pid %d is not among %+v", id.PID, members)
		}
	}
}
