// Package fleet puts this machine, other users and other hosts behind one
// interface. A peer is agentwall itself, run through ssh or as another user and
// speaking JSON lines, so every plan is made and applied by the core where its target lives.
package fleet

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/accounts"
	"agentwall/proc/safetext"
)

// mergeEvery is the least time between two merges for peers' updates, so that many peers do not cost a frame each.
const mergeEvery = 100 * time.Millisecond

// Reach says which other hosts and users are watched.
type Reach struct {
	Hosts []string
	// Commands has the argv that takes the place of ssh for some hosts.
	Commands map[string][]string
	AllUsers bool
	// User is the one other user that root may act for: here, or if UserIsRemote on the hosts.
	User         string
	UserIsRemote bool
	// Flags are passed on to User's agentwall.
	Flags []string
	// Away is set if the caller named hosts or a user to act on. An action then leaves the local sessions alone.
	Away bool
}

// Fleet is the local sessions together with those of the peers. It is safe for concurrent use.
type Fleet struct {
	*Local
	reach   Reach
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	// change is sent whenever a peer has news.
	change model.Nudge

	mu    sync.Mutex
	peers []*peer
	// lastReap is where an undo goes.
	lastReap []string
}

// Connect starts connecting to every peer, and does not wait for answers.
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
		f.addPeer(f.hostPeer(host, flags))
	}
	f.addNewUsers()
	return f, nil
}

// actFor makes a peer of the user whom root wants to act for.
func (f *Fleet) actFor(name string) error {
	account := accounts.Named(name)
	switch {
	case account == nil:
		return &model.Refusal{
			Code: model.CodeNotFound, Reason: "there is no user " + safetext.Clean(name),
			Hint: "`agentwall ls --all-users --json` shows each session's user",
		}
	case parseID(account.Uid) == os.Getuid():
		f.reach.Away = false
	case os.Getuid() != 0:
		return &model.Refusal{
			Code: model.CodeOtherUser, Reason: "only root may act for " + account.Username,
			Hint: "run agentwall as that user, or with sudo",
		}
	default:
		f.addPeer(f.userPeer(account, true, f.reach.Flags))
	}
	return nil
}

// addNewUsers makes a read-only peer of each user who may have agents and is not a peer yet.
func (f *Fleet) addNewUsers() {
	if f.reach.AllUsers {
		for _, account := range f.otherUsers() {
			f.addPeer(f.userPeer(account, false, nil))
		}
	}
}

// addPeer starts a peer, unless the fleet has it already.
func (f *Fleet) addPeer(p *peer) {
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

// peerOf splits a row's Via, such as "host/user:ann", into the first peer and the rest. For a local row the peer is nil.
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
	model.RunOrAbandon(f.ctx, f.running.Wait)
}

// merge adds every peer's rows and problems to the local snapshot.
func (f *Fleet) merge(merged model.Snapshot) model.Snapshot {
	peers := f.allPeers()
	if len(peers) == 0 {
		return merged
	}
	merged.Time, merged.Sessions, merged.Problems = model.At(time.Now()), slices.Clone(merged.Sessions), slices.Clone(merged.Problems)
	for _, p := range peers {
		p.addTo(&merged)
	}
	model.MarkSharedCheckouts(merged.Sessions)
	model.SortByUrgency(merged.Sessions, merged.Time.Time)
	return merged
}

// Snapshot waits until each peer has answered or failed.
func (f *Fleet) Snapshot() model.Snapshot {
	own := f.Local.Snapshot()
	for _, p := range f.allPeers() {
		<-p.settled
	}
	return f.merge(own)
}

// Watch publishes merged snapshots until ctx ends.
func (f *Fleet) Watch(ctx context.Context, kind history.WatcherKind, publish func(model.Snapshot)) {
	if len(f.allPeers()) == 0 && !f.reach.AllUsers {
		f.Local.Watch(ctx, kind, publish)
		return
	}
	latest, userSearch := model.NewLatest(), time.NewTicker(userSearchEvery)
	defer userSearch.Stop()
	var local sync.WaitGroup
	defer local.Wait()
	local.Go(func() { f.Local.Watch(ctx, kind, latest.Put) })
	var own model.Snapshot
	// Peers' news waits while change is nil: until the first local snapshot, and for mergeEvery after each merge.
	for change, pauseOver := model.Nudge(nil), (<-chan time.Time)(nil); ; {
		select {
		case <-ctx.Done():
			return
		case <-userSearch.C:
			f.addNewUsers()
			continue
		case <-pauseOver:
			change = f.change
			continue
		case own = <-latest:
		case <-change:
		}
		publish(f.merge(own))
		change, pauseOver = nil, time.After(mergeEvery)
	}
}

// Refresh makes this machine and every peer scan again now.
func (f *Fleet) Refresh() {
	f.Local.Refresh()
	for _, p := range f.allPeers() {
		go func() { _, _ = p.inquire(question{Refresh: true}) }() // a peer that does not answer is marked unreachable anyway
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

// Screen is what a session's window shows.
func (f *Fleet) Screen(row model.Session) ([]string, error) {
	p, onward := f.peerOf(row.Via)
	if p == nil {
		return f.Local.Screen(row)
	}
	m, err := p.inquire(question{Screen: &model.Session{Via: onward, Pane: row.Pane, Terminal: row.Terminal}})
	return m.Screen, err
}

// Jump shows a session's window, or returns the command that attaches to it.
func (f *Fleet) Jump(row model.Session) (*proc.Command, error) {
	p, onward := f.peerOf(row.Via)
	if p == nil {
		return f.Local.Jump(row)
	}
	window, err := row.OpenWindow()
	if err != nil {
		return nil, err
	}
	if p.host == "" || onward != "" {
		// A tmux server can make its client run commands.
		return nil, errors.New("it is in " + row.User + "'s " + row.Place() + ": go there as that user")
	}
	if p.ssh == nil {
		return nil, errors.New("it is in " + row.Place() + " of " + p.host + ", whose command gives no terminal: open one there yourself")
	}
	argv, err := window.AttachArgv()
	if err == nil && row.Pane == nil {
		// Only that host can check that the window still has its number, which it does before it reads one.
		_, err = f.Screen(row)
	}
	if err != nil {
		return nil, err
	}
	return p.ssh.attach(argv), nil
}
