package fleet

import (
	"slices"
	"sync"

	"agentwall/model"
	"agentwall/model/figures"
	"agentwall/model/scan"
	"agentwall/proc/safetext"
)

// Recent scans once, and returns a snapshot of the conversations that are over, newest first.
func (l *Local) Recent() model.Snapshot {
	// The first scan of an engine is a full one at any depth, so a tick does for a command and is cheap for a dashboard.
	result := l.Look(scan.Query{Depth: scan.Tick})
	recent := result.Snapshot()
	recent.Sessions, recent.Watching = result.Recent(), l.Store.Watching()
	for i, row := range recent.Sessions {
		figures.SetPlace(&recent.Sessions[i], row.Cwd, l.Projects, result.Silent)
	}
	if err := l.Record(result); err != nil {
		recent.Problems = append(recent.Problems, model.Problem{Message: "nothing is being recorded: " + safetext.Clean(err.Error())})
	}
	return recent
}

// Recent asks every peer too, and waits until each has answered or failed.
func (f *Fleet) Recent() model.Snapshot {
	recent := f.Local.Recent()
	peers := f.allPeers()
	parts := make([]model.Snapshot, len(peers))
	var asking sync.WaitGroup
	for i, p := range peers {
		asking.Go(func() { parts[i] = p.recent() })
	}
	asking.Wait()
	for _, part := range parts {
		recent.Sessions, recent.Problems = append(recent.Sessions, part.Sessions...), append(recent.Problems, part.Problems...)
		recent.Peers = append(recent.Peers, part.Peers...)
	}
	slices.SortStableFunc(recent.Sessions, func(a, b model.Session) int { return b.Since.Compare(a.Since.Time) })
	return recent
}

// recent is the peer's share of Fleet.Recent.
func (p *peer) recent() model.Snapshot {
	m, err := p.inquire(question{Recent: true})
	p.mu.Lock()
	defer p.mu.Unlock()
	part := model.Snapshot{Peers: []model.Peer{p.status}}
	if err != nil {
		part.Problems = []model.Problem{{Message: "the recent sessions of " + p.via + " are missing: " + safetext.Clean(err.Error())}}
	}
	for _, row := range m.Recent {
		part.Sessions = append(part.Sessions, p.adopt(row))
	}
	return part
}
