package cli_test

import (
	"testing"

	"agentwall/proc/proctest"
)

func TestTheWallSumsTheSpendingOfItsHosts(t *testing.T) {
	h := newHome(t)
	far := h.remotes("far")[0]
	h.spend(proctest.ClaudeCall{Session: proctest.UUID(), Cwd: "/work/api", Input: 100_000})
	far.spend(proctest.ClaudeCall{Session: proctest.UUID(), Cwd: "/work/web", Model: "novel", Input: 1_000_000})
	far.Write(configFile, "[[price]]\nmodel = 'novel'\ninput = 2\noutput = 0\ncache_read = 0\ncache_write = 0")
	term := h.Terminal("wall", "PATH=~/bin:$PATH agentwall --home ~ --host far", 80, 24)
	term.See(`today \$2\.31`)
	term.Press("$")
	term.See(`(?s)By day: \$2\.31 in 7 days.*By project.*far:web +\$2\.00 .*api +\$0\.31 `)
}

func TestTheDemoShowsSpending(t *testing.T) {
	h := newHome(t)
	term := h.Terminal("demo", "agentwall demo", 120, 30)
	term.See(`(?s)claude 5h 100% .*at API prices.*COST.*deps-bump[^\n]* unpriced `)
	term.Press("$")
	term.See(`(?s)By day.*By project.*billing +\$\d+\.\d\d.*Unpriced: house-model`)
	term.Press("q", "q")
	h.awaitNoDemo()
}
