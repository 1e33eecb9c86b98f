package model

// Usage is the tokens and the cost of some model calls. No token is in two of the four kinds.
type Usage struct {
	Calls            int64 `json:"calls"`
	InputTokens      int64 `json:"input_tokens"`
	OutputTokens     int64 `json:"output_tokens"`
	CacheReadTokens  int64 `json:"cache_read_tokens"`
	CacheWriteTokens int64 `json:"cache_write_tokens"`
	TotalTokens      int64 `json:"total_tokens"`
	// CostUSD leaves out the UnpricedTokens, which are those of models with no known price.
	CostUSD        float64 `json:"cost_usd"`
	UnpricedTokens int64   `json:"unpriced_tokens,omitempty"`
	// AtAPIPrices says that a subscription pays for some of the calls, so that the cost is not a bill.
	AtAPIPrices bool `json:"at_api_prices,omitempty"`
}

// Add adds other calls.
func (u *Usage) Add(other Usage) {
	u.Calls += other.Calls
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.CacheReadTokens += other.CacheReadTokens
	u.CacheWriteTokens += other.CacheWriteTokens
	u.TotalTokens += other.TotalTokens
	u.CostUSD += other.CostUSD
	u.UnpricedTokens += other.UnpricedTokens
	u.AtAPIPrices = u.AtAPIPrices || other.AtAPIPrices
}

// Unpriced reports that there are tokens, and that none of them has a price.
func (u Usage) Unpriced() bool { return u.TotalTokens > 0 && u.UnpricedTokens == u.TotalTokens }

// SessionUsage is all that a session has used, with its subagents.
type SessionUsage struct {
	Usage
	// BurnUSDPerHour is the cost of the last ten minutes, as a rate.
	BurnUSDPerHour float64 `json:"burn_usd_per_hour,omitempty"`
}

// Spending is what a host's agents have used today, in its local time, and what is left of their plans.
type Spending struct {
	// Day is today's date, as 2006-01-02.
	Day   string `json:"day"`
	Today Usage  `json:"today"`
	// ByAgent splits Today by the agents' names.
	ByAgent map[string]Usage `json:"by_agent,omitempty"`
	// BurnUSDPerHour is the cost of the last ten minutes, as a rate.
	BurnUSDPerHour float64 `json:"burn_usd_per_hour"`
	Quotas         []Quota `json:"quotas,omitempty"`
	// Counting is set while much is still to be read, so that all figures may be too low.
	Counting *UsageProgress `json:"counting,omitempty"`
}

// UsageProgress is how many bytes of the agents' records a pass has read, and has to read in all.
type UsageProgress struct {
	Read  int64 `json:"read_bytes"`
	Total int64 `json:"total_bytes"`
}

// Percent is the share that has been read.
func (p UsageProgress) Percent() int { return int(min(100, 100*p.Read/max(1, p.Total))) }

// Quota is how much of one window of a plan is used. A window that has reset since is left out.
type Quota struct {
	Agent string `json:"agent"`
	// Profile is the agent's profile folder, which tells two accounts apart.
	Profile string `json:"profile"`
	// Limit tells apart an account's limits that have windows of one length. It is "" for the main one.
	Limit         string  `json:"limit,omitempty"`
	WindowMinutes int     `json:"window_minutes"`
	UsedPercent   float64 `json:"used_percent"`
	ResetsAt      Moment  `json:"resets_at,omitzero"`
	// ObservedAt is when the agent learnt the figure.
	ObservedAt Moment `json:"observed_at"`
	// Via is the host or user that the figure was fetched from, and "" for our own.
	Via string `json:"via,omitempty"`
}

// UsageGrouping is what the rows of a usage report stand for.
type UsageGrouping string

// The groupings.
const (
	BySession UsageGrouping = "session"
	ByDay     UsageGrouping = "day"
	ByProject UsageGrouping = "project"
	ByModel   UsageGrouping = "model"
	ByAgent   UsageGrouping = "agent"
)

// UsageGroupings are all the groupings.
var UsageGroupings = []UsageGrouping{BySession, ByDay, ByProject, ByModel, ByAgent}

// UsageQuery asks for a usage report.
type UsageQuery struct {
	By UsageGrouping `json:"by"`
	// Since leaves out earlier calls, and Agent those of other agents. Either may be empty.
	Since Moment `json:"since,omitzero"`
	Agent string `json:"agent,omitempty"`
}

// UsageRow is one session, day, project, model or agent.
type UsageRow struct {
	// Key is a row's id, a date as 2006-01-02, a project's root, or the name of a model or an agent.
	Key string `json:"key"`
	// Label is what a person calls it.
	Label string `json:"label"`
	// Agent and Project are set for a session.
	Agent   string `json:"agent,omitempty"`
	Project string `json:"project,omitempty"`
	// Via is the host or user that a session or a project was fetched from, and "" for our own.
	Via      string `json:"via,omitempty"`
	LastCall Moment `json:"last_call"`
	Usage
}

// UsageReport is what `usage --json` prints. Days are in order, and other rows have the dearest first.
type UsageReport struct {
	Version int    `json:"version"`
	Host    string `json:"host"`
	Time    Moment `json:"time"`
	UsageQuery
	Rows   []UsageRow `json:"rows"`
	Totals Usage      `json:"totals"`
	// UnpricedModels are the models of the totals' unpriced tokens.
	UnpricedModels []string `json:"unpriced_models,omitempty"`
	// PricesDate is the day on which the price table was made.
	PricesDate string    `json:"prices_date,omitempty"`
	Quotas     []Quota   `json:"quotas,omitempty"`
	Problems   []Problem `json:"problems"`
}
