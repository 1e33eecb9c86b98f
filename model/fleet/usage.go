package fleet

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/model/usage"
	"agentwall/proc/safetext"
)

// usagePatience allows for a peer's first pass over its transcripts.
const usagePatience = 5 * time.Minute

// usageQuestion has the caller's time zone, so that every host counts the same days.
type usageQuestion struct {
	model.UsageQuery
	Zone usage.Zone `json:"zone"`
}

// Usage reports on the model calls of this scope. The first time it reads every transcript, which can take seconds.
func (l *Local) Usage(ctx context.Context, query model.UsageQuery) model.UsageReport {
	return l.UsageReport(ctx, query, usage.ZoneOf(time.Now()), nil)
}

// Usage adds the calls of every peer. A peer that gives none is named among the problems.
func (f *Fleet) Usage(ctx context.Context, query model.UsageQuery) model.UsageReport {
	report, _ := f.UsageWithProgress(ctx, query, nil)
	return report
}

// UsageWithProgress is Usage with the progress of this host's pass. It also reports whether every peer has answered.
func (f *Fleet) UsageWithProgress(ctx context.Context, query model.UsageQuery, progress *usage.Progress) (model.UsageReport, bool) {
	return f.usage(ctx, usageQuestion{query, usage.ZoneOf(time.Now())}, progress)
}

func (f *Fleet) usage(ctx context.Context, q usageQuestion, progress *usage.Progress) (report model.UsageReport, complete bool) {
	peers := f.allPeers()
	parts, failures := make([]model.UsageReport, len(peers)), make([]error, len(peers))
	var asking sync.WaitGroup
	for i, p := range peers {
		asking.Go(func() {
			if parts[i], failures[i] = p.usage(ctx, q); failures[i] != nil {
				parts[i].Problems = []model.Problem{{Message: "the usage of " + p.via + " is missing: " + safetext.Clean(failures[i].Error())}}
			}
		})
	}
	report = f.UsageReport(ctx, q.UsageQuery, q.Zone, progress)
	asking.Wait()
	usage.Merge(&report, parts...)
	return report, errors.Join(failures...) == nil
}

func (p *peer) usage(ctx context.Context, q usageQuestion) (model.UsageReport, error) {
	ctx, cancel := context.WithTimeout(ctx, usagePatience)
	defer cancel()
	m, err := p.ask(ctx, question{Usage: &q})
	if m.Refusal != nil {
		err = errors.New(m.Refusal.Reason + "; " + m.Refusal.Hint)
	}
	if err != nil || m.Usage == nil {
		return model.UsageReport{}, p.whyNoReport(err)
	}
	report := *m.Usage
	if slices.Contains([]model.UsageGrouping{model.BySession, model.ByProject}, q.By) {
		for i := range report.Rows {
			report.Rows[i].Via = p.under(report.Rows[i].Via)
		}
	}
	for i := range report.Quotas {
		report.Quotas[i].Via = p.under(report.Quotas[i].Via)
	}
	for i, problem := range report.Problems {
		report.Problems[i] = model.Problem{Message: p.via + ": " + problem.String()}
	}
	return report, nil
}
