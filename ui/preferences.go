package ui

import (
	"cmp"
	"slices"
	"sync"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/model/history"
)

const preferencesFile = "dashboard.json"

// arrangement is the stored form of the list's order and grouping. An empty or unknown name stands for the default.
type arrangement struct {
	Sort  string `json:"sort,omitempty"`
	Group string `json:"group,omitempty"`
}

// over fills in what a does not say from an older arrangement.
func (a arrangement) over(older arrangement) arrangement {
	return arrangement{cmp.Or(a.Sort, older.Sort), cmp.Or(a.Group, older.Group)}
}

// preferences carry the arrangement to the next dashboard. They are a convenience, so no failure is reported.
// Only what a person changes is written, so that two dashboards do not undo each other's choices.
type preferences struct {
	// store is nil if nothing is to be written.
	store *history.Store
	// saving keeps writes in order. The screen never waits for it.
	saving sync.Mutex

	mu      sync.Mutex
	unsaved arrangement
}

func (d *dashboard) loadPreferences() {
	if d.options.State == nil {
		return
	}
	stored, _ := history.Read[arrangement](d.options.State, preferencesFile)
	d.list.order = max(0, slices.IndexFunc(orders, func(o order) bool { return o.name == stored.Sort }))
	d.list.grouping = max(0, slices.IndexFunc(groupings, func(g grouping) bool { return g.name == stored.Group }))
	if !d.options.ReadOnly {
		d.preferences.store = d.options.State
	}
}

func (d *dashboard) nextOrder() tea.Cmd {
	d.rearrange(d.list.nextOrder())
	return tea.Batch(d.fetch(), d.preferences.change(arrangement{Sort: orders[d.list.order].name}))
}

func (d *dashboard) nextGrouping() tea.Cmd {
	d.rearrange(d.list.nextGrouping())
	return tea.Batch(d.fetch(), d.preferences.change(arrangement{Group: groupings[d.list.grouping].name}))
}

func (p *preferences) change(to arrangement) tea.Cmd {
	if p.store == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unsaved = to.over(p.unsaved)
	return func() tea.Msg {
		p.save()
		return nil
	}
}

func (p *preferences) save() {
	p.saving.Lock()
	defer p.saving.Unlock()
	p.mu.Lock()
	unsaved := p.unsaved
	p.unsaved = arrangement{}
	p.mu.Unlock()
	if unsaved != (arrangement{}) {
		_ = history.Amend(p.store, preferencesFile, func(stored *arrangement) []model.Event {
			*stored = unsaved.over(*stored)
			return nil
		})
	}
}
