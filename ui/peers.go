package ui

import (
	"slices"
	"time"

	"agentwall/model"
	"agentwall/proc/units"
)

func peerOf(snapshot model.Snapshot, via string) (model.Peer, bool) {
	if i := slices.IndexFunc(snapshot.Peers, func(p model.Peer) bool { return p.Via == via }); i >= 0 {
		return snapshot.Peers[i], true
	}
	return model.Peer{}, false
}

func unreachablePeers(snapshot model.Snapshot) []model.Peer {
	return slices.DeleteFunc(slices.Clone(snapshot.Peers), func(p model.Peer) bool { return p.Reachable })
}

// otherProblems leaves out the problems that only repeat that a peer is unreachable.
func otherProblems(snapshot model.Snapshot) []model.Problem {
	lost := unreachablePeers(snapshot)
	return slices.DeleteFunc(slices.Clone(snapshot.Problems), func(problem model.Problem) bool {
		return slices.ContainsFunc(lost, func(p model.Peer) bool { return problem == p.Problem() })
	})
}

// outage says for how long a peer has been unreachable, and why.
func outage(peer model.Peer, now time.Time) string {
	if peer.Reason == model.Connecting {
		return peer.Reason
	}
	text := "unreachable"
	if !peer.Since.IsZero() {
		text += " for " + units.Span(now.Sub(peer.Since.Time))
	}
	return text + prefixed(": ", peer.Reason)
}

// otherHost is a row's host, or "" if that is this machine.
func otherHost(row model.Session, snapshot model.Snapshot) string {
	return textIf(row.Host != snapshot.Host, row.Host)
}
