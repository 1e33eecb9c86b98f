// Package rows derives the sessions of a machine from what was observed and what the ledger remembers. It does no I/O.
package rows

import (
	"slices"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
)

// Row is a session as the engine knows it. Only its Session leaves the engine.
type Row struct {
	model.Session
	// Claims have all that was read of them, in the same order as the Session's.
	Claims []locks.Claim
	// Owners are the living owners that can be seen.
	Owners []proc.Identity
	// Withheld are those of the spared that would be leftovers if nothing depended on them.
	Withheld []model.Member
	// Shared says that the owner is a daemon, which is no part of this session's tree.
	Shared bool
	// Outside says that the session is evidence only: it is not shown, and not acted on.
	Outside bool
	// Conversation and Activity hold text as the agent wrote it.
	Conversation locks.Conversation
	Activity     locks.Activity
}

// Filed reports that a file, and not just a process, shows a living owner.
func (r Row) Filed() bool {
	return slices.ContainsFunc(r.Claims, func(c locks.Claim) bool { return c.IsFile() && c.Status == locks.Live && c.Role == "" })
}

// OnlyLaunched reports a row that is live only because the process that a resume started is running.
func (r Row) OnlyLaunched() bool { return len(r.Claims) > 0 && r.Claims[0].Kind == model.LaunchClaim }
