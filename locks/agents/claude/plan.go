package claude

import (
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks/agents"
)

// maxAccountFile allows for a file that has grown with every project.
const maxAccountFile = 32 << 20

// planWindows are the windows of a subscription, by their names in the account file.
var planWindows = []struct {
	name, limit string
	length      time.Duration
}{
	{"five_hour", "", 5 * time.Hour}, {"seven_day", "", 7 * 24 * time.Hour},
	{"seven_day_opus", "opus", 7 * 24 * time.Hour}, {"seven_day_sonnet", "sonnet", 7 * 24 * time.Hour},
}

// readPlan reads the account file. Claude keeps its quota there only when it has fetched it, as for /usage.
func readPlan(root, _ string) (account agents.Account) {
	path := accountFile(root)
	if file, err := os.Stat(path); err != nil || !file.Mode().IsRegular() || file.Size() > maxAccountFile {
		return account
	}
	content, _ := os.ReadFile(path) // an account that cannot be read has no known plan
	values := gjson.GetManyBytes(content, "oauthAccount.billingType", "cachedUsageUtilization")
	billing, cached := values[0].Str, values[1]
	for _, window := range planWindows {
		used := cached.Get("utilization." + window.name)
		if percent := used.Get("utilization"); percent.Type == gjson.Number {
			resets, _ := time.Parse(time.RFC3339, used.Get("resets_at").Str) // a window that has not begun has no end
			account.Quotas = append(account.Quotas, agents.Quota{
				Limit: window.limit, Window: window.length, UsedPercent: percent.Num,
				ResetsAt: resets, ObservedAt: time.UnixMilli(cached.Get("fetchedAtMs").Int()),
			})
		}
	}
	account.Subscription = strings.Contains(billing, "subscription") || len(account.Quotas) > 0
	return account
}
