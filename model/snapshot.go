package model

import "agentwall/proc"

// SnapshotVersion is the version of the JSON that `ls --json` prints.
const SnapshotVersion = 1

// Snapshot is the wall at one moment.
type Snapshot struct {
	Version  int       `json:"version"`
	Host     string    `json:"host"`
	Time     Moment    `json:"time"`
	Problems []Problem `json:"problems"`
	Sessions []Session `json:"sessions"`
	Load     proc.Load `json:"load,omitzero"`
	// Spending is this host's alone. It is nil until the agents' records have been looked at.
	Spending *Spending `json:"spending,omitempty"`
	// Watching says that a headless watcher runs on the host.
	Watching bool `json:"watching"`
	// Peers are the other hosts and users on the wall.
	Peers []Peer `json:"peers,omitempty"`
	// Headline is the last mass death, while any of its sessions is still down.
	Headline *Event `json:"headline,omitempty"`
	// Looked names the profile and lock folders that were searched.
	Looked []string `json:"looked,omitempty"`
}
