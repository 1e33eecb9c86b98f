package usage

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/project"
	"agentwall/model/usage/prices"
	"agentwall/proc/safetext"
)

// unknown stands for a session, model or project that a record does not name.
const unknown = "unknown"

// Request is all that a report is made from, besides the index.
type Request struct {
	model.UsageQuery
	Sources []Source
	Now     time.Time
	// Zone is that of the person who asks.
	Zone Zone
	// ProjectOf finds a folder's project, and Names has the names of the sessions that have one, by their rows' ids.
	ProjectOf func(folder string) project.Project
	Names     map[string]string
	// Progress, if set, follows the reading of what is new.
	Progress *Progress
}

// Report reads what is new in the sources, and sums up the calls.
func (x *Index) Report(ctx context.Context, request Request) model.UsageReport {
	sources := slices.DeleteFunc(slices.Clone(request.Sources), func(s Source) bool { return !request.admits(s.Agent) })
	p := newPass(request.Progress)
	x.mu.Lock()
	x.update(ctx, p, listRecords(sources))
	all, err := x.load(nil)
	x.mu.Unlock()
	if err != nil {
		p.problems = append(p.problems, model.Problem{Message: "the usage index cannot be read: " + locks.Cause(err)})
	}
	all.addAccounts(readAccounts(sources))

	report := model.UsageReport{
		Version: model.SnapshotVersion, Time: model.At(request.Now), UsageQuery: request.UsageQuery, PricesDate: prices.Date(),
		Problems: []model.Problem{},
	}
	for _, problem := range p.problems {
		report.Problems = append(report.Problems, model.Problem{Path: safetext.Clean(problem.Path), Message: safetext.Clean(problem.Message)})
	}
	report.Quotas = slices.DeleteFunc(currentQuotas(all.quotas(), request.Now), func(q model.Quota) bool { return !request.admits(q.Agent) })
	table := newTable(&request)
	all.count(x.prices, table.add)
	report.Rows, report.UnpricedModels = table.finish()
	Merge(&report)
	return report
}

func (r *Request) admits(agent string) bool { return r.Agent == "" || r.Agent == agent }

// table sorts calls into the rows of a report.
type table struct {
	*Request
	rows     map[string]*model.UsageRow
	unpriced map[string]bool
	// projects has the project of each session's or project's row.
	projects map[*model.UsageRow]project.Project
	// row is that of the last call, which had this origin and day.
	row    *model.UsageRow
	origin *origin
	day    int64
}

func newTable(request *Request) *table {
	return &table{
		Request: request, rows: map[string]*model.UsageRow{}, unpriced: map[string]bool{}, projects: map[*model.UsageRow]project.Project{},
	}
}

func (t *table) add(from *origin, unixMilli int64, used *model.Usage) {
	if !t.admits(from.agent) || unixMilli < t.Since.UnixMilli() {
		return
	}
	var day int64
	if t.By == model.ByDay {
		day = t.Zone.day(unixMilli)
	}
	if from != t.origin || day != t.day {
		t.row, t.origin, t.day = t.rowOf(from, day), from, day
	}
	t.row.Add(*used)
	if unixMilli > t.row.LastCall.UnixMilli() {
		t.row.LastCall = model.At(time.UnixMilli(unixMilli))
	}
	if used.UnpricedTokens > 0 {
		t.unpriced[from.model] = true
	}
}

func (t *table) rowOf(from *origin, day int64) *model.UsageRow {
	var key string
	switch t.By {
	case model.BySession:
		key = model.RowID(from.agent, cmp.Or(from.session, unknown))
	case model.ByDay:
		key = dateOf(day)
	case model.ByProject:
		key = t.ProjectOf(from.folder).Root
	case model.ByModel:
		key = from.model
	case model.ByAgent:
		key = from.agent
	}
	key = cmp.Or(safetext.Clean(key), unknown)
	row := t.rows[key]
	if row == nil {
		row = &model.UsageRow{Key: key, Label: key}
		t.rows[key] = row
		if t.By == model.BySession {
			row.Agent, row.Label = from.agent, cmp.Or(t.Names[key], model.TrimAgent(model.ShortID(key), from.agent))
		}
	}
	if (t.By == model.BySession || t.By == model.ByProject) && t.projects[row].Root == "" {
		t.projects[row] = t.ProjectOf(from.folder)
	}
	return row
}

func (t *table) finish() (rows []model.UsageRow, unpriced []string) {
	labels := project.Labels(slices.Collect(maps.Values(t.projects)))
	for _, row := range t.rows {
		if label := safetext.Clean(labels[t.projects[row]]); t.By == model.ByProject {
			row.Label = cmp.Or(label, unknown)
		} else {
			row.Project = label
		}
		rows = append(rows, *row)
	}
	for name := range t.unpriced {
		unpriced = append(unpriced, cmp.Or(safetext.Clean(name), unknown))
	}
	return rows, unpriced
}

// Merge adds other hosts' reports to a report, orders its rows and works out its totals. Rows of one key and Via become one.
func Merge(report *model.UsageReport, others ...model.UsageReport) {
	rows := report.Rows
	for _, other := range others {
		rows, report.UnpricedModels = append(rows, other.Rows...), append(report.UnpricedModels, other.UnpricedModels...)
		report.Quotas, report.Problems = append(report.Quotas, other.Quotas...), append(report.Problems, other.Problems...)
	}
	report.UnpricedModels = slices.Compact(slices.Sorted(slices.Values(report.UnpricedModels)))
	report.Rows, report.Totals = []model.UsageRow{}, model.Usage{}
	places := map[string]int{}
	for _, row := range rows {
		report.Totals.Add(row.Usage)
		ref := model.Ref(row.Via, row.Key)
		if i, known := places[ref]; !known {
			places[ref], report.Rows = len(report.Rows), append(report.Rows, row)
		} else if report.Rows[i].Add(row.Usage); row.LastCall.After(report.Rows[i].LastCall.Time) {
			report.Rows[i].LastCall = row.LastCall
		}
	}
	report.Totals.CostUSD = roundCost(report.Totals.CostUSD)
	for i := range report.Rows {
		report.Rows[i].CostUSD = roundCost(report.Rows[i].CostUSD)
	}
	slices.SortFunc(report.Rows, func(a, b model.UsageRow) int {
		if report.By == model.ByDay {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(b.CostUSD, a.CostUSD), cmp.Compare(b.TotalTokens, a.TotalTokens), cmp.Compare(a.Key, b.Key),
			cmp.Compare(a.Via, b.Via))
	})
}

// roundCost takes off the noise of adding in one order or another.
func roundCost(usd float64) float64 { return math.Round(usd*1e8) / 1e8 }
