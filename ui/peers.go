package ui

import (
	"slices"

	"agentwall/model"
	"agentwall/proc/units"
)

func peerOf(snapshot model.Snapshot, via string) (model.Peer, bool) {
	if i := slices.IndexFunc(snapshot.Peers, func(p model.Peer) bool { return p.Via == via }); i >= 0 {
		return snapshot.Peers[i], true
	}
	return model.Peer{}, false
}

func (d *dashboard) unheard() []model.Peer {
	return slices.DeleteFunc(slices.Clone(d.snapshot.Peers), func(p model.Peer) bool { return p.Reachable })
}

// problems leaves out those that only repeat that a peer is unreachable.
func (d *dashboard) problems() []model.Problem {
	unheard := d.unheard()
	return slices.DeleteFunc(slices.Clone(d.snapshot.Problems), func(problem model.Problem) bool {
		return slices.ContainsFunc(unheard, func(p model.Peer) bool { return problem == p.Problem() })
	})
}

// silence says for how long a peer has not been heard, and why.
func (d *dashboard) silence(peer model.Peer) string {
	if peer.Reason == model.Connecting {
		return peer.Reason
	}
	text := "unreachable"
	if !peer.Since.IsZero() {
		text += " for " + units.Span(d.now().Sub(peer.Since.Time))
	}
	return text + prefixed(": ", peer.Reason)
}
