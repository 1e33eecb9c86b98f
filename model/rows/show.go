package rows

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc/safetext"
)

// elsewhereRule is the rule of the verdict table whose reason quotes a host's name from the file.
const elsewhereRule = 2

// show fills in a row's public text. It is the one place where text from files and processes is cleaned and masked.
func (d describer) show(row *Row, recordedName string) {
	a, c := &row.Activity, row.Conversation
	a.Name, a.Doing, a.Model = d.summary(a.Name), d.summary(a.Doing), d.summary(a.Model)
	if a.Approval && a.Doing != "" && row.Status == model.Live {
		a.Doing = "allow " + a.Doing + "?"
	}
	row.SessionID, row.LikelySessionID, row.Cwd = c.SessionID, c.Likely, safetext.Clean(c.Cwd)
	row.LastPrompt, row.LastReply = d.summary(a.LastPrompt), d.summary(a.LastReply)
	row.Request, row.LastCalls = nil, nil
	if a.Request.ID != "" && a.State == locks.Waiting && row.Status == model.Live {
		row.Request = &model.OpenRequest{ID: safetext.Clean(a.Request.ID), Text: safetext.Lines(a.Request.Text)}
	}
	for _, call := range a.LastCalls {
		row.LastCalls = append(row.LastCalls, d.summary(call))
	}
	row.WholeReply = d.wholeReply(row)
	if c.Container != nil {
		row.Container = safetext.Clean(c.Container.Name)
	}
	row.Model, row.Tokens, row.Window = a.Model, a.Tokens, a.Window
	row.Host, row.User = safetext.Clean(d.Machine.Host), d.UserNames[d.uidOf(row)]
	row.NoResume = !row.Lock && !d.Agents.Named(row.Agent).Traits().Resumes
	row.NoControl = !row.Lock && d.Agents.Named(row.Agent).Control().IsEmpty()

	row.Session.Claims = make([]model.Claim, len(row.Claims))
	for i := range row.Claims {
		row.Session.Claims[i] = d.showClaim(&row.Claims[i])
	}
	if len(row.Claims) > 0 {
		row.Reason = row.Claims[0].Reason
	}
	row.ID, row.Name = safetext.Clean(row.ID), safetext.Clean(nameOf(row, recordedName))
}

// showClaim also cleans the claim itself, since plans quote it.
func (d describer) showClaim(c *locks.Claim) model.Claim {
	c.Path, c.Reason, c.NoSignal = safetext.Clean(c.Path), safetext.Clean(c.Reason), safetext.Clean(c.NoSignal)
	if c.Rule == elsewhereRule {
		c.Reason = d.summary(c.Reason)
	}
	c.Evidence = cleanAll(c.Evidence)
	return model.Claim{
		Path: c.Path, PID: c.PID, Kind: c.Kind, Status: c.Status, Reason: c.Reason, Rule: c.Rule, Expired: c.Expired, Evidence: c.Evidence,
		Role: c.Role, NeverRemoved: c.Removal.Never, NoSignal: c.NoSignal, Blocks: safetext.Clean(c.Blocks),
	}
}

func (d describer) summary(text string) string {
	if text == "" {
		return ""
	}
	shown, known := d.before.summaries[text]
	if !known {
		shown = safetext.Summary(text)
	}
	d.after.summaries[text] = shown
	return shown
}

// wholeReply is kept only for a finished turn, since a working agent's replies change too often to mask and send whole.
func (d describer) wholeReply(row *Row) []string {
	text := row.Activity.LastReply
	// A resumed session is idle, though its last turn was finished by an earlier owner.
	turnIsOver := !row.Activity.Finished.IsZero() || row.Status == model.Live && row.Activity.State == locks.Idle
	if !turnIsOver || text == "" {
		return nil
	}
	lines, known := d.before.replies[text]
	if !known {
		lines = strings.Split(safetext.Passage(text), "\n")
	}
	d.after.replies[text] = lines
	if len(lines) == 1 && lines[0] == row.LastReply {
		return nil
	}
	return lines
}

func nameOf(row *Row, recordedName string) string {
	c, name := row.Conversation, row.Activity.Name
	if row.Agent == agents.RunAgent || agents.ChosenRunName(c.RunName) {
		name = cmp.Or(c.RunName, c.SessionID)
	}
	_, key := model.SplitRowID(row.ID)
	switch {
	case name != "" || recordedName != "":
		return cmp.Or(name, recordedName)
	case row.Lock && len(row.Claims) > 0:
		return filepath.Base(row.Claims[0].Path)
	case c.Cwd != "":
		return filepath.Base(c.Cwd)
	}
	return cmp.Or(c.SessionID[:min(8, len(c.SessionID))], filepath.Base(key))
}

func (d describer) uidOf(row *Row) int {
	if len(row.Claims) == 0 {
		return d.UID
	}
	if owner := d.Find(row.Claims[0].Owner); owner != nil {
		return owner.UID
	}
	return row.Claims[0].File.UID
}

// Snapshot is the result as it leaves the engine.
func (r *Result) Snapshot() model.Snapshot {
	s := model.Snapshot{
		Version: model.SnapshotVersion, Host: safetext.Clean(r.Machine.Host), Time: model.At(r.Time), Looked: cleanAll(r.Looked),
		Problems: CleanProblems(r.Problems), Sessions: make([]model.Session, len(r.Rows)),
	}
	for i := range r.Rows {
		s.Sessions[i] = r.Rows[i].Session
	}
	return s
}

// CleanProblems makes problems safe to show.
func CleanProblems(problems []model.Problem) []model.Problem {
	clean := append([]model.Problem{}, problems...)
	for i := range clean {
		clean[i].Path, clean[i].Message = safetext.Clean(clean[i].Path), safetext.Clean(clean[i].Message)
	}
	return clean
}

func cleanAll(texts []string) []string {
	clean := slices.Clone(texts)
	for i := range clean {
		clean[i] = safetext.Clean(clean[i])
	}
	return clean
}
