package ledger_test

import (
	"testing"
	"time"

	"agentwall/proc"
)

func TestAnAgentsTwoProcessesMakeOneDeath(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"when the second outlives the first": func(m *machine) {
			first, second := m.start("a"), m.spawn("a")
			first.owner.Exit(0)
			news := m.seen(second)
			news.Relaunched = true
			news.LastOwnersExit = &proc.Death{Identity: first.owner.Identity, Time: m.Now(), Exit: killed.Exit}
			m.write(news)
			m.expectEvents()
			m.expect(m.record("a").OwnedBy(second.Owners...) && len(m.record("a").Relaunched) == 1, "the second process owns it")
			m.end(second, killed)
			m.settleAfter(time.Minute)
			m.expectEvents("down: a is down")
		},
	})
}
