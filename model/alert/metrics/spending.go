package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"agentwall/model"
	"agentwall/proc/units"
)

var (
	todayCost     = describe("today_cost_usd", "Cost of the priced model calls since the host's midnight.", "host", "agent")
	todayTokens   = describe("today_tokens", "Tokens since the host's midnight.", "host", "agent", "kind")
	todayUnpriced = describe("today_unpriced_tokens", "Tokens since the host's midnight that have no known price.", "host", "agent")
	burn          = describe("burn_usd_per_hour", "Cost of the last ten minutes, as a rate.", "host")
	counting      = describe("usage_counting", "Whether old transcripts are still being read, so that the figures are too low.", "host")
	quotaUsed     = describe("quota_used_ratio", "Share of a plan's window that is used.", "host", "agent", "window")
	quotaReset    = describe("quota_reset_timestamp_seconds", "When that window resets.", "host", "agent", "window")
	quotaObserved = describe("quota_observed_timestamp_seconds", "When the agent learnt that share.", "host", "agent", "window")

	spendingMetrics = []*prometheus.Desc{todayCost, todayTokens, todayUnpriced, burn, counting, quotaUsed, quotaReset, quotaObserved}
)

// addSpending has series for this host, which include its other users, and for each host that is reachable.
func (g gauges) addSpending(s *model.Snapshot, agents []string) {
	here := model.Snapshot{Time: s.Time, Spending: s.Spending}
	for _, peer := range s.Peers {
		switch {
		case !peer.IsHost():
			here.Peers = append(here.Peers, peer)
		case peer.Reachable && peer.Spending != nil:
			g.addHostSpending(peer.Via, model.Snapshot{Time: s.Time, Spending: peer.Spending}.TotalSpending(), agents)
		}
	}
	if s.Spending != nil {
		g.addHostSpending(s.Host, here.TotalSpending(), agents)
	}
}

func (g gauges) addHostSpending(host string, total model.Spending, agents []string) {
	g.add(burn, total.BurnUSDPerHour, host)
	g.add(counting, count(total.Counting != nil), host)
	for name, usage := range total.ByAgent {
		agent := oneOf(name, agents)
		if !usage.Unpriced() {
			g.add(todayCost, usage.CostUSD, host, agent)
		}
		g.add(todayUnpriced, float64(usage.UnpricedTokens), host, agent)
		g.add(todayTokens, float64(usage.InputTokens), host, agent, "input")
		g.add(todayTokens, float64(usage.OutputTokens), host, agent, "output")
		g.add(todayTokens, float64(usage.CacheReadTokens), host, agent, "cache_read")
		g.add(todayTokens, float64(usage.CacheWriteTokens), host, agent, "cache_write")
	}
	// Of several accounts or limits with the same labels, the fullest comes first and stands for all.
	taken := map[[2]string]bool{}
	for _, quota := range total.Quotas {
		agent, window := oneOf(quota.Agent, agents), units.Span(quota.Length())
		if taken[[2]string{agent, window}] {
			continue
		}
		taken[[2]string{agent, window}] = true
		g.add(quotaUsed, quota.UsedPercent/100, host, agent, window)
		g.add(quotaObserved, float64(quota.ObservedAt.Unix()), host, agent, window)
		if !quota.ResetsAt.IsZero() {
			g.add(quotaReset, float64(quota.ResetsAt.Unix()), host, agent, window)
		}
	}
}
