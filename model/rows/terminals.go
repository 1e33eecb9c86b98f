package rows

import (
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/tree"
)

// redrawTime is how long a terminal may take to show what its session has written.
const redrawTime = 1500 * time.Millisecond

// claimDialogs gives a row to each client terminal that stands at a start-up dialog, since it has no session yet.
func (g grouping) claimDialogs() {
	for id, question := range g.Dialogs {
		p := g.Find(id)
		if p == nil || len(g.ByOwner[id]) > 0 {
			continue
		}
		c := g.LaunchOf(p)
		c.SessionID = ""
		claim := processClaim(p, c)
		claim.Activity = locks.Activity{State: model.Waiting, Doing: question, NoConversation: true}
		g.attach(g.session(model.PIDRowID(c.Agent, p.PID), c, false), claim)
	}
}

// isPrivateServer reports that a row's owner is a server which an app started for itself, and that the row speaks for it.
// The server's own row does so only while it has no session.
func (d *Draft) isPrivateServer(row *Row) bool {
	if row.Status != model.Live || len(row.Owners) == 0 || !d.forest.Find(row.Owners[0]).Recognition.Private {
		return false
	}
	return !row.Lock || row.Role == model.Daemon && !slices.ContainsFunc(d.forest.ByOwner[row.Owners[0]], (*tree.Session).IsConversation)
}

// noteLocation keeps where a session is shown. One that waits for an answer which no terminal can give is an orphan.
func (d describer) noteLocation(row *Row, location agents.Location) {
	row.Location, row.Background = location, location.Background
	if location.Deserted && row.State == model.Waiting && d.Time.Sub(row.Activity.LastWrite) > redrawTime {
		row.Raise(model.Orphan)
		row.whyOrphan = "it waits for an answer, and no terminal shows it any more"
	}
}
