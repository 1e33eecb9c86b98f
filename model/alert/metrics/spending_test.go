package metrics

import (
	"testing"
	"time"

	"agentwall/model"
)

func TestSpendingIsPerHostAndTheFullestQuotaStandsForAll(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	spending := func(agent string, usd, percent float64) *model.Spending {
		resets := model.At(now.Add(time.Duration(percent) * time.Second))
		return &model.Spending{
			ByAgent: map[string]model.Usage{agent: {CostUSD: usd, CacheReadTokens: 7, UnpricedTokens: 2}}, BurnUSDPerHour: 3,
			Quotas: []model.Quota{{Agent: agent, WindowMinutes: 300, UsedPercent: percent, ResetsAt: resets, ObservedAt: model.At(now)}},
		}
	}
	g := gauges{}
	g.addSpending(&model.Snapshot{Host: "box", Time: model.At(now), Spending: spending("codex", 1, 25), Peers: []model.Peer{
		{Via: "user:ann", Reachable: true, Spending: spending("codex", 2, 75)},
		{Via: "far", Reachable: true, Spending: spending("unheard-of", 4, 50)},
		{Via: "lost", Spending: spending("codex", 8, 50)}, {Via: "old", Reachable: true},
	}}, []string{"codex"})
	g.addHostSpending("novel", model.Spending{ByAgent: map[string]model.Usage{"codex": {TotalTokens: 5, UnpricedTokens: 5}}}, nil)
	if _, found := g[series{todayCost, "novel\nother"}]; found {
		t.Error("unpriced tokens are given as a cost of 0")
	}
	for key, want := range map[series]float64{
		{todayCost, "box\ncodex"}: 3, {todayTokens, "box\ncodex\ncache_read"}: 14, {todayUnpriced, "box\ncodex"}: 4, {burn, "box"}: 6,
		{quotaUsed, "box\ncodex\n5h"}: 0.75, {quotaReset, "box\ncodex\n5h"}: 1_800_000_075, {quotaObserved, "box\ncodex\n5h"}: 1_800_000_000,
		{todayCost, "far\nother"}: 4, {burn, "lost"}: 0,
	} {
		if g[key] != want {
			t.Errorf("%v %q is %v, want %v", key.desc, key.labels, g[key], want)
		}
	}
}
