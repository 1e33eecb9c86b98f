package usage

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc/safetext"
)

// mergeAccounts keeps the latest figure for each limit and window.
func mergeAccounts(known, news agents.Account) agents.Account {
	known.Subscription = known.Subscription || news.Subscription
	for _, quota := range news.Quotas {
		if !(quota.UsedPercent >= 0 && quota.UsedPercent <= 1000) || len(quota.Limit) > maxName || quota.ResetsAt.After(latestCall) {
			continue
		}
		quota.Limit = strings.Clone(quota.Limit)
		i := slices.IndexFunc(known.Quotas, func(q agents.Quota) bool { return q.Limit == quota.Limit && q.Window == quota.Window })
		if i < 0 && len(known.Quotas) < maxQuotas {
			known.Quotas = append(known.Quotas, quota)
		} else if i >= 0 && !quota.ObservedAt.Before(known.Quotas[i].ObservedAt) {
			known.Quotas[i] = quota
		}
	}
	return known
}

// readAccounts reads what the agents keep about their plans outside their records.
func readAccounts(sources []Source) map[profile]agents.Account {
	accounts := map[profile]agents.Account{}
	for i := range sources {
		if s := &sources[i]; s.Account != nil {
			accounts[s.profile()] = s.Account(s.Root, s.Home)
		}
	}
	return accounts
}

func (all *contents) addAccounts(accounts map[profile]agents.Account) {
	for of, account := range accounts {
		all.accounts[of] = mergeAccounts(all.accounts[of], account)
	}
}

// quotas lists every account's windows, also those that have reset.
func (all *contents) quotas() (quotas []model.Quota) {
	for of, account := range all.accounts {
		for _, q := range account.Quotas {
			quotas = append(quotas, model.Quota{
				Agent: of.agent, Profile: safetext.Clean(of.root), Limit: safetext.Clean(q.Limit), WindowMinutes: int(q.Window / time.Minute),
				UsedPercent: q.UsedPercent, ResetsAt: model.At(q.ResetsAt), ObservedAt: model.At(q.ObservedAt),
			})
		}
	}
	slices.SortFunc(quotas, func(a, b model.Quota) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Profile, b.Profile), cmp.Compare(a.Limit, b.Limit),
			cmp.Compare(a.WindowMinutes, b.WindowMinutes))
	})
	return quotas
}

// currentQuotas leaves out each window that has reset.
func currentQuotas(quotas []model.Quota, now time.Time) []model.Quota {
	return slices.DeleteFunc(slices.Clone(quotas), func(q model.Quota) bool { return !q.End().After(now) })
}
