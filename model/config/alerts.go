package config

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"agentwall/model"
)

// DefaultDownAfter is how long a session is down before a notice is sent.
const DefaultDownAfter = 10 * time.Minute

// Alerts is the [alerts] table: when `watch` tells someone, and how.
type Alerts struct {
	DownAfter Duration `toml:"down_after"`
	// WaitingAfter is 0 for no alert about sessions that wait for a person.
	WaitingAfter Duration `toml:"waiting_after"`
	Webhooks     []string `toml:"webhooks"`
	Command      string   `toml:"command"`
	Desktop      bool     `toml:"desktop"`
	Bell         bool     `toml:"bell"`
	Tmux         bool     `toml:"tmux"`
	Heartbeat    string   `toml:"heartbeat"`
	// Flags is nil for the default: see AlertingFlags.
	Flags *[]model.Flag `toml:"flags"`
	// Commands lets whole commands and titles, still masked, go to webhooks and to Command.
	Commands bool `toml:"commands"`
	// The budgets are in US dollars. Each of these three is 0 for no alert.
	DayBudget     float64 `toml:"day_budget"`
	SessionBudget float64 `toml:"session_budget"`
	QuotaPercent  float64 `toml:"quota_percent"`
}

// WebhookForm is the shape of a webhook's request.
type WebhookForm string

// The forms.
const (
	PlainJSON WebhookForm = "json"
	Ntfy      WebhookForm = "ntfy"
	Slack     WebhookForm = "slack"
	Discord   WebhookForm = "discord"
)

// ParseURL reads a webhook or heartbeat address. The form is named before a
// plus sign, or goes by the host. The error never repeats the address, which is a secret.
func ParseURL(text string) (*url.URL, WebhookForm, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Host == "" {
		return nil, "", errors.New("want an address that starts with http:// or https://")
	}
	form := PlainJSON
	switch named, scheme, ok := strings.Cut(address.Scheme, "+"); {
	case ok:
		form, address.Scheme = WebhookForm(named), scheme
	case address.Hostname() == "hooks.slack.com":
		form = Slack
	case address.Hostname() == "discord.com", address.Hostname() == "discordapp.com":
		form = Discord
	case strings.HasPrefix(address.Hostname(), "ntfy."):
		form = Ntfy
	}
	if address.Scheme != "http" && address.Scheme != "https" || !slices.Contains([]WebhookForm{PlainJSON, Ntfy, Slack, Discord}, form) {
		return nil, "", errors.New("want http:// or https://, with json+, ntfy+, slack+ or discord+ before it to choose a form")
	}
	return address, form, nil
}

func (c *checker) alerts(a Alerts) {
	c.alertFlags(a)
	c.dollars("alerts.day_budget", &a.DayBudget)
	c.dollars("alerts.session_budget", &a.SessionBudget)
	c.require(a.QuotaPercent == 0 || a.QuotaPercent >= 1 && a.QuotaPercent <= 100, "alerts.quota_percent", "want 1 to 100, such as 90")
	address := func(key, text string) {
		if _, _, err := ParseURL(text); err != nil {
			c.require(false, key, err.Error())
		}
	}
	for _, webhook := range a.Webhooks {
		address("alerts.webhooks", webhook)
	}
	if a.Heartbeat != "" {
		address("alerts.heartbeat", a.Heartbeat)
	}
}
