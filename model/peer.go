package model

import (
	"slices"
	"strings"

	"agentwall/proc"
)

const (
	// UserVia starts the Via of a peer that is another user of the same host.
	UserVia = "user:"
	// Connecting is the Reason of a peer that has neither answered nor failed yet.
	Connecting = "connecting"
)

// Peer is another host or user whose sessions are shown beside the local sessions.
type Peer struct {
	// Via names the peer, and starts the Via of each of its rows.
	Via string `json:"via"`
	// Reachable says that its rows are current. Otherwise they are as last seen, and Reason says why.
	Reachable bool   `json:"reachable"`
	Reason    string `json:"reason,omitempty"`
	// Since is when Reachable last changed.
	Since Moment    `json:"since"`
	Load  proc.Load `json:"load,omitzero"`
	// Spending is the peer's own with that of its peers, as last heard. It is nil for a release that counts none.
	Spending *Spending `json:"spending,omitempty"`
}

// CanReach reports whether the rows with this Via are current. Local rows always are.
func (s Snapshot) CanReach(via string) bool {
	return !slices.ContainsFunc(s.Peers, func(p Peer) bool { return p.Carries(via) && !p.Reachable })
}

// IsHost tells another host from another user of this host.
func (p Peer) IsHost() bool { return !strings.HasPrefix(p.Via, UserVia) }

// Problem says that a peer is unreachable, for the list of problems.
func (p Peer) Problem() Problem { return Problem{Message: p.Via + " is unreachable: " + p.Reason} }

// Carries reports that rows with this Via come through the peer.
func (p Peer) Carries(via string) bool { return strings.HasPrefix(via+"/", p.Via+"/") }
