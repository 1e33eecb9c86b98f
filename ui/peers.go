package ui

import (
	"slices"

	"agentwall/model"
)

func peerOf(snapshot model.Snapshot, via string) (model.Peer, bool) {
	if i := slices.IndexFunc(snapshot.Peers, func(p model.Peer) bool { return p.Via == via }); i >= 0 {
		return snapshot.Peers[i], true
	}
	return model.Peer{}, false
}

func (d *dashboard) unheard() []model.Peer {
	return slices.DeleteFunc(slices.Clone(d.snapshot.Peers), func(p model.Peer) bool { return p.Heard })
}

// silence says for how long a peer has not been heard, and why.
func (d *dashboard) silence(peer model.Peer) string {
	text := "unreachable"
	if !peer.Since.IsZero() {
		text += " for " + model.Span(d.now().Sub(peer.Since.Time))
	}
	return text + prefixed(": ", peer.Reason)
}
