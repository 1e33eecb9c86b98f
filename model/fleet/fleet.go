// Package fleet puts this machine, other users and other hosts behind one
// interface. A peer is agentwall itself, run through ssh or as another user and
// speaking JSON lines, so every plan is made and applied by the core where its target lives.
package fleet

import (
	"context"
	"errors"
	"os"
	"os/user"
	"slices"
	"strings"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// mergeEvery keeps many peers' updates from each costing a frame.
const mergeEvery = 100 * time.Millisecond

// Reach is who is on the wall besides the caller.
type Reach struct {
	Hosts    []string
	AllUsers bool
	// User is the one other user that root may act for: here, or if UserIsRemote on the hosts.
	User         string
	UserIsRemote bool
	// Flags are passed on to User's agentwall.
	Flags []string
	// Away keeps an action that names no peer off our own scope: the caller asked for others.
	Away bool
}

// Fleet is the local scope with its peers. It is safe for concurrent use.
type Fleet struct {
	*Local
	reach   Reach
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	change  model.Nudge

	mu    sync.Mutex
	peers []*peer
	// lastReap is where an undo goes.
	lastReap []string
}

// Connect starts calling every peer, and waits for none.
func Connect(local *Local, reach Reach) (*Fleet, error) {
	f := &Fleet{Local: local, reach: reach, change: model.NewNudge()}
	f.ctx, f.stop = context.WithCancel(context.Background())
	var flags []string
	if reach.AllUsers {
		flags = append(flags, "--all-users")
	}
	switch {
	case reach.User == "":
	case reach.UserIsRemote:
		flags = append(flags, "--user="+reach.User)
	default:
		if err := f.actFor(reach.User); err != nil {
			return nil, err
		}
	}
	for _, host := range reach.Hosts {
		f.join(f.hostPeer(host, flags))
	}
	f.census()
	return f, nil
}

func (f *Fleet) actFor(name string) error {
	account, err := user.Lookup(name)
	switch {
	case err != nil:
		return &model.Refusal{Code: model.CodeNotFound, Reason: "there is no user " + safetext.Clean(name), Hint: "`agentwall ls --all-users --json` shows each session's user"}
	case number(account.Uid) == os.Getuid():
		f.reach.Away = false
	case os.Getuid() != 0:
		return &model.Refusal{Code: model.CodeOtherUser, Reason: "only root may act for " + account.Username, Hint: "run agentwall as that user, or with sudo"}
	default:
		f.join(f.userPeer(account, true, f.reach.Flags))
	}
	return nil
}

func (f *Fleet) census() {
	if f.reach.AllUsers {
		for _, account := range f.otherUsers() {
			f.join(f.userPeer(account, false, nil))
		}
	}
}

func (f *Fleet) join(p *peer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.ContainsFunc(f.peers, func(other *peer) bool { return other.via == p.via }) {
		f.peers = append(f.peers, p)
		f.running.Go(func() { p.run(f.ctx) })
	}
}

func (f *Fleet) allPeers() []*peer {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.peers)
}

// peerOf splits the way to a row into our peer, nil for our own scope, and the way on from there.
func (f *Fleet) peerOf(via string) (p *peer, onward string) {
	first, onward, _ := strings.Cut(via, "/")
	for _, p := range f.allPeers() {
		if p.via == first {
			return p, onward
		}
	}
	return nil, ""
}

// Close ends every peer's process.
func (f *Fleet) Close() {
	f.stop()
	f.running.Wait()
}

func (f *Fleet) merge(wall model.Snapshot) model.Snapshot {
	peers := f.allPeers()
	if len(peers) == 0 {
		return wall
	}
	wall.Time, wall.Sessions, wall.Problems = model.At(time.Now()), slices.Clone(wall.Sessions), slices.Clone(wall.Problems)
	for _, p := range peers {
		p.addTo(&wall)
	}
	model.MarkSharedCheckouts(wall.Sessions)
	model.SortByUrgency(wall.Sessions, wall.Time.Time)
	return wall
}

// Snapshot waits until each peer has answered or failed.
func (f *Fleet) Snapshot() model.Snapshot {
	own := f.Local.Snapshot()
	for _, p := range f.allPeers() {
		<-p.settled
	}
	return f.merge(own)
}

// Watch publishes the whole wall until ctx ends.
func (f *Fleet) Watch(ctx context.Context, kind history.WatcherKind, publish func(model.Snapshot)) {
	if len(f.allPeers()) == 0 && !f.reach.AllUsers {
		f.Local.Watch(ctx, kind, publish)
		return
	}
	latest, census := model.NewLatest(), time.NewTicker(censusEvery)
	defer census.Stop()
	var local sync.WaitGroup
	defer local.Wait()
	local.Go(func() { f.Local.Watch(ctx, kind, latest.Put) })
	var own model.Snapshot
	// Until our own first snapshot, and for a moment after each merge, peers' changes wait.
	for change, rested := model.Nudge(nil), (<-chan time.Time)(nil); ; {
		select {
		case <-ctx.Done():
			return
		case <-census.C:
			f.census()
			continue
		case <-rested:
			change = f.change
			continue
		case own = <-latest:
		case <-change:
		}
		publish(f.merge(own))
		change, rested = nil, time.After(mergeEvery)
	}
}

// Refresh makes everyone look again now.
func (f *Fleet) Refresh() {
	f.Local.Refresh()
	for _, p := range f.allPeers() {
		go func() { _, _ = p.inquire(question{Refresh: true}) }() // a silent one shows as such by itself
	}
}

// Events are the latest of every history, oldest first.
func (f *Fleet) Events() []model.Event {
	events, peers := f.Local.Events(), f.allPeers()
	if len(peers) == 0 {
		return events
	}
	events = slices.Clone(events)
	for _, p := range peers {
		p.mu.Lock()
		events = append(events, p.events...)
		p.mu.Unlock()
	}
	slices.SortStableFunc(events, func(a, b model.Event) int { return a.Time.Compare(b.Time.Time) })
	return events
}

// Screen is what a session's pane shows.
func (f *Fleet) Screen(row model.Session) ([]string, error) {
	p, onward := f.peerOf(row.Via)
	if p == nil {
		return f.Local.Screen(row)
	}
	m, err := p.inquire(question{Screen: &model.Session{Via: onward, Pane: row.Pane}})
	return m.Screen, err
}

// Jump shows a session's pane, or returns the command that attaches to it.
func (f *Fleet) Jump(row model.Session) (*proc.Command, error) {
	switch p, onward := f.peerOf(row.Via); {
	case p == nil:
		return f.Local.Jump(row)
	case row.Pane == nil:
		return nil, ErrNoPane
	case p.host == "" || onward != "":
		// A tmux server can make its client run commands.
		return nil, errors.New("it is in " + row.User + "'s tmux: attach to it as that user")
	default:
		return attachTo(p.host, row.Pane)
	}
}
