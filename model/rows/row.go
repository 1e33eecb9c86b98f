// Package rows derives the sessions of a machine from a world and the ledger's records. It does no I/O.
//
// There are three steps. Group gathers claims into sessions with their process trees. NewDraft makes a row of each, and
// asks what must be read of it. Finish takes the answers and gives each row its state.
package rows

import (
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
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
	// Conversation holds text as the agent wrote it, which is not safe to show.
	Conversation locks.Conversation
	Activity     locks.Activity
	// Location is where the session is shown, for an agent whose terminals are clients.
	Location agents.Location
	// Ending is set for a conversation whose owner has gone.
	Ending *ledger.Ending

	whyOrphan string
}

// Filed reports that a file, and not just a process, shows a living owner.
func (r Row) Filed() bool {
	return slices.ContainsFunc(r.Claims, func(c locks.Claim) bool { return c.IsFile() && c.Status == locks.Live && c.Role == "" })
}

// OnlyLaunched reports a row that is live only because the process that a resume started is running.
func (r Row) OnlyLaunched() bool { return len(r.Claims) > 0 && r.Claims[0].Kind == model.LaunchClaim }

// ForLedger is the row as a transition of the ledger takes it.
func (r Row) ForLedger() ledger.Session {
	return ledger.Session{
		ID: r.ID, Name: r.Name, Conversation: r.Conversation, Status: r.Status, State: r.State, Since: r.Since, Owners: r.Owners, Shared: r.Shared,
	}
}
