package scan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// describe gives each row its name, state and activity.
func (p *pass) describe() {
	alive := map[string]sign{}
	clear(p.life.endings)
	for _, row := range p.rows {
		record := p.ledger[row.ID]
		if record != nil {
			fillFrom(record, row)
		}
		p.readLaunch(row)
		for _, c := range row.Claims {
			// A guard speaks for its own row only, and a dead claim does not speak for a new owner.
			if (c.Role != model.Guard || row.Lock) && (c.Status == row.Status || row.Status != model.Live) {
				row.Activity.Fill(c.Activity)
			}
		}
		if !row.Lock && !row.Outside && (len(row.Claims)+len(row.Processes) > 0 || record == nil || record.Ending == nil) {
			summary := p.Agent(row.Agent).Describe(row.Conversation, p.look(row))
			row.Activity = blend(row.Activity, summary.Activity)
			row.Conversation.Fill(summary.Conversation)
		}
		a := &row.Activity
		a.Name, a.Doing, a.Model = safetext.Summary(a.Name), safetext.Summary(a.Doing), safetext.Summary(a.Model)
		if a.Approval && a.Doing != "" && row.Status == model.Live {
			a.Doing = "allow " + a.Doing + "?"
		}
		p.label(row, record)
		row.ID, row.Name, row.Reason = safetext.Clean(row.ID), safetext.Clean(row.Name), safetext.Clean(row.Reason)
		row.LikelySessionID = row.Conversation.Likely
		for i := range row.Claims {
			c := &row.Claims[i]
			c.Path, c.Reason = safetext.Clean(c.Path), safetext.Clean(c.Reason)
			row.Session.Claims = append(row.Session.Claims, model.Claim{
				Path: c.Path, PID: c.PID, Kind: c.Kind, Status: c.Status, Reason: c.Reason, Rule: c.Rule, Expired: c.Expired, Evidence: c.Evidence,
				Role: c.Role, NeverRemoved: c.Removal.Never, NoSignal: c.Distrust,
			})
		}
		switch {
		case row.Status == model.Live:
			p.describeLive(row, record)
			if !row.Lock && !row.Outside {
				alive[row.ID] = p.life.saw(row, p.now)
			}
		case row.Status == model.Inconclusive:
			row.State, row.Since = model.Unknown, model.At(lastWrite(row))
		case row.Lock:
			row.State, row.Since = model.Ended, model.At(lastWrite(row))
			row.Dismissed = record != nil && record.Cleared.After(row.Since.Time)
		default:
			p.describeDead(row, record)
		}
	}
	p.life.turn(alive, p.ledger, p.now)
}

// fillFrom fills in what was seen earlier. What is true of one owner says nothing of the next.
func fillFrom(record *model.Record, row *Row) {
	known := record.Conversation
	sameLaunch := slices.ContainsFunc(row.Owners, func(id proc.Identity) bool {
		return slices.Contains(record.Owners, id) || slices.Contains(record.Children, id)
	})
	if row.Status == model.Live && !sameLaunch && !row.OnlyLaunched() || row.Status.Gone() && len(record.Owners) > 0 && superseded(record, row) {
		known = known.WithoutLaunch()
	}
	row.Conversation.Fill(known)
	if record.Pinned {
		row.Raise(model.Pinned)
	}
}

// blend joins what a marker says with what the transcript says. The marker knows the state best.
func blend(marker, record locks.Activity) locks.Activity {
	switch {
	case marker.Approval:
		marker.Doing, marker.Approval = cmp.Or(record.Doing, marker.Doing), record.Doing != ""
	case marker.State == model.Idle:
		record.Doing, record.OpenTurn = "", false
	}
	marker.Fill(record)
	return marker
}

func (p *pass) firstOwner(row *Row) *proc.Entry {
	if len(row.Owners) == 0 {
		return nil
	}
	return p.table.Find(row.Owners[0])
}

func (p *pass) look(row *Row) agents.Look {
	look := agents.Look{Files: &p.files, Shared: row.Shared, Title: func() string { return "" }}
	owner := p.firstOwner(row)
	if owner == nil {
		return look
	}
	look.Owner = &owner.Process
	look.Title = func() string { return p.paneTitle(owner) }
	for _, m := range row.Processes {
		// A tool gets a kernel session of its own, and a server or a relaunch does not.
		if e := p.table.Find(m.Identity); e != nil && e.Session != owner.Session && e.Started.After(look.LatestTool) {
			look.LatestTool = e.Started
		}
	}
	if p.neighbours == nil {
		p.neighbours = map[[2]string]int{}
		for _, other := range p.rows {
			if other.Status == model.Live {
				p.neighbours[[2]string{other.Agent, other.Conversation.Cwd}]++
			}
		}
	}
	look.Alone = p.neighbours[[2]string{row.Agent, row.Conversation.Cwd}] <= 1
	return look
}

func (p *pass) label(row *Row, record *model.Record) {
	c := row.Conversation
	row.SessionID, row.Cwd = c.SessionID, safetext.Clean(c.Cwd)
	row.Model, row.Tokens, row.Window = row.Activity.Model, row.Activity.Tokens, row.Activity.Window
	if row.Name = row.Activity.Name; row.Agent == agents.RunAgent || agents.ChosenRunName(c.RunName) {
		row.Name = cmp.Or(c.RunName, c.SessionID)
	}
	if record != nil {
		row.Name = cmp.Or(row.Name, record.Name)
	}
	switch {
	case row.Name != "":
	case row.Lock && len(row.Claims) > 0:
		row.Name = filepath.Base(row.Claims[0].Path)
	case c.Cwd != "":
		row.Name = filepath.Base(row.Cwd)
	default:
		_, name, _ := strings.Cut(row.ID, ":")
		row.Name = cmp.Or(c.SessionID[:min(8, len(c.SessionID))], filepath.Base(name))
	}
	uid := p.scope.UID
	if len(row.Claims) > 0 {
		uid = row.Claims[0].File.UID
		if owner := p.table.Find(row.Claims[0].Owner); owner != nil {
			uid = p.standingOf(owner).uid
		}
	}
	row.User = p.userName(uid)
}

func (p *pass) describeLive(row *Row, record *model.Record) {
	a := row.Activity
	if first := p.firstOwner(row); first != nil {
		a = a.Of(first.Started)
	}
	row.State, row.Doing = cmp.Or(a.State, model.Unknown), a.Doing
	since := a.Since
	for i, id := range row.Owners {
		owner := p.table.Find(id)
		if owner == nil {
			continue
		}
		if since.IsZero() || i == 0 && since.Before(owner.Started) {
			since = owner.Started
		}
		if owner.Stopped && i == 0 {
			row.State, since = model.Suspended, p.life.since(row.ID, model.Suspended, p.now)
		}
		// A supervisor's worker and a daemon are meant to outlive their launchers.
		if row.Lock || row.Shared || row.Conversation.Job != "" || row.Outside {
			continue
		}
		why := proc.Orphaned(id.PID)
		if why == "" && isHeir(record, id, p.view.Machine.Boot) {
			why = "the process that started it died"
		}
		if why != "" {
			row.Raise(model.Orphan)
			for j := range row.Processes {
				if m := &row.Processes[j]; m.Identity == id {
					m.Why = "its owner, an orphan: " + why
				}
			}
		}
	}
	if since.IsZero() {
		since = lastWrite(row)
	}
	row.Since = model.At(since)
}

func (p *pass) describeDead(row *Row, record *model.Record) {
	known := model.Record{Conversation: row.Conversation}
	if record != nil {
		known.Pinned = record.Pinned
		if !superseded(record, row) {
			known = *record
		}
	}
	ending := p.ending(row, known)
	row.State, row.Cause = known.Fate(ending)
	row.Since, row.Doing = ending.Time, ending.Doing
	if row.Dismissed = !known.Cleared.IsZero(); row.Dismissed {
		row.State = model.Ended
	}
	if len(row.Claims) == 0 && len(known.Owners) > 0 {
		row.Reason = ownerGone(known.Owners[0].PID, ending)
	}
	p.life.endings[row.ID] = ending
}

// superseded reports that the session had a later owner than the record knows of, who left a claim.
func superseded(record *model.Record, row *Row) bool {
	latest := record.Seen.Time
	if record.Cleared.After(latest) {
		latest = record.Cleared.Time
	}
	return slices.ContainsFunc(row.Claims, func(c locks.Claim) bool {
		return c.PID != 0 && c.File.ModTime.After(latest) && !slices.ContainsFunc(record.Owners, func(id proc.Identity) bool { return id.PID == c.PID })
	})
}

// lastWrite is the last time that anything of the session's was written.
func lastWrite(row *Row) time.Time {
	last := row.Activity.LastWrite
	for _, c := range row.Claims {
		if c.File.ModTime.After(last) {
			last = c.File.ModTime
		}
	}
	return last
}
