//go:build realagents

package realagents

import (
	"slices"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc"
)

func TestNothingOfClaudeOutlivesItsRun(t *testing.T) {
	const promised = 6 * time.Second
	for name, victim := range map[string]string{"launcher": `^sh -c agentwall run `, "run": `^agentwall run `} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(b *box) {
				// The terminal's own shell keeps it open, so that no hang-up does the tether's work.
				a := &agent{b.terminal(project, `sh -c 'agentwall run --name one -- claude; sleep 600'`), claude, project}
				tree := slices.Concat(a.work(), claude.own(), claude.servers())
				a.row("live working")
				b.running("Claude Code, its tool and its server", tree...)
				began := time.Now()
				b.kill(processes(victim)...)
				if !within(promised, func() bool { return !slices.ContainsFunc(tree, proc.Running) }) {
					b.gone("the run's tree", tree...)
				}
				b.Logf("the tree had gone after %s", time.Since(began))
				b.await("the run has ended", func() bool { return len(processes(`^\S*agentwall run`)) == 0 })
				b.act("resume", "--detach", a.row("stale down").ID)
				if row := a.row("live idle"); row.Name != "one" || !slices.ContainsFunc(row.Claims, func(c model.Claim) bool { return c.Kind == "run lock" }) {
					b.Fatalf("it is not back under run: %+v", row)
				}
			})
		})
	}
}
