package watch

import (
	"context"
	"sync"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/project"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/usage"
	"agentwall/model/usage/prices"
)

// CountUsage makes the engine count tokens and cost, at these prices. It touches nothing yet.
func (e *Engine) CountUsage(priceList *prices.List) {
	e.usage = usage.Open(e.Store, e.Scope.Bounds(), priceList)
	e.tracker = usage.NewTracker(e.usage)
}

// usageSources are the profiles of a scan whose agents record their calls.
func (e *Engine) usageSources(result *rows.Result) (sources []usage.Source) {
	for _, agent := range e.Agents {
		counting, counts := agents.UsageOf(agent)
		for _, root := range result.Roots[agent.Name()] {
			if counts && !locks.Overlaps(root, result.Silent) {
				sources = append(sources, usage.Source{Agent: agent.Name(), Root: root, Home: e.Scope.Home, Usage: counting})
			}
		}
	}
	return sources
}

// AddUsage puts tokens and cost on the snapshot of a command that looks once.
func (e *Engine) AddUsage(snapshot *model.Snapshot, result *rows.Result) {
	if e.usage != nil {
		e.usage.Glance(snapshot, e.usageSources(result), time.Now())
	}
}

// trackUsage keeps the index current beside a watch. Fill puts its figures on a snapshot, and wait outlasts ctx.
func (e *Engine) trackUsage(ctx context.Context) (fill func(*model.Snapshot, *rows.Result), wait func()) {
	var running sync.WaitGroup
	if e.tracker == nil {
		return func(*model.Snapshot, *rows.Result) {}, running.Wait
	}
	running.Go(func() { e.tracker.Run(ctx) })
	return func(snapshot *model.Snapshot, result *rows.Result) {
		e.tracker.Fill(snapshot, func() []usage.Source { return e.usageSources(result) }, time.Now())
	}, running.Wait
}

// UsageReport reads all that is new in the agents' records, which takes seconds the first time, and sums up the calls.
// Its days are those of the zone. Progress may be nil.
func (e *Engine) UsageReport(ctx context.Context, query model.UsageQuery, zone usage.Zone, progress *usage.Progress) model.UsageReport {
	// The scan finds the profiles that running and remembered sessions use.
	result := e.Look(scan.Query{Depth: scan.Tick})
	index := e.usage
	if index == nil {
		index = usage.Open(e.Store, e.Scope.Bounds(), prices.New(nil))
	}
	names := map[string]string{}
	for row := range result.EachRow() {
		names[row.ID] = row.Name
	}
	var prober locks.Prober
	projects := map[string]project.Project{"": {}}
	projectOf := func(folder string) project.Project {
		if _, known := projects[folder]; !known {
			if projects[folder] = project.ByPath(folder); prober.Answers(folder) {
				projects[folder] = e.Projects.Find(folder).Project
			}
		}
		return projects[folder]
	}
	report := index.Report(ctx, usage.Request{
		UsageQuery: query, Sources: e.usageSources(result), Now: time.Now(), Zone: zone, ProjectOf: projectOf, Names: names, Progress: progress,
	})
	report.Host = result.Snapshot().Host
	for _, dir := range result.Silent {
		if locks.Overlaps(dir, result.Looked) {
			problem := model.Problem{Path: dir, Message: "its file system does not answer, so new calls there are not counted"}
			report.Problems = append(report.Problems, rows.CleanProblems([]model.Problem{problem})...)
		}
	}
	e.Projects.Save()
	return report
}
