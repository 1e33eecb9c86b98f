package act

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/proc"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
)

// resumePlanner plans the return of conversations, with the stops and reaps that make way for them.
type resumePlanner struct {
	*draft
	stopping stopPlanner
	reaping  reapPlanner
	resumes  []resumeJob
}

func newResumePlanner(d *draft) *resumePlanner {
	return &resumePlanner{draft: d, stopping: stopPlanner{draft: d}, reaping: reapPlanner{draft: d}}
}

// resumeJob is one conversation to bring back.
type resumeJob struct {
	row     Row
	command proc.Command
	// ownerEnv is the environment of a live owner that the resume replaces, and one more source of its secrets.
	ownerEnv map[string]string
}

func (p *resumePlanner) planTargets() error {
	targets, err := p.targets(p.resolveOnRecord)
	if err != nil {
		return err
	}
	// A path would stop naming the session once its file is retired.
	p.Request.Targets = nil
	var rows []Row
	for _, t := range targets {
		if !slices.Contains(p.Request.Targets, t.row.ID) {
			p.Request.Targets, rows = append(p.Request.Targets, t.row.ID), append(rows, t.row)
		}
	}
	for _, row := range rows {
		if err := p.resumeRow(row); err != nil {
			return err
		}
	}
	p.Title = "resume " + p.subject()
	return p.checkEnoughTerminals()
}

func (p *resumePlanner) checkEnoughTerminals() error {
	if len(p.resumes) > 1 && !p.Request.Detach {
		return refuse(model.CodeNoTerminal, "add --detach for a tmux window each", "one terminal cannot hold "+units.Count(len(p.resumes), "session"))
	}
	return nil
}

// planAllDown takes every down row that can come back, and says why the others cannot.
func (p *resumePlanner) planAllDown() error {
	var first *model.Refusal
	for _, row := range p.view.Rows {
		if row.State != model.Down {
			continue
		}
		step := model.Step{Verb: model.Keep, What: row.Name + " stays down", Session: row.ID}
		if row.Folded(p.view.Time) {
			step.Why = "down for more than a day; name it to resume it"
			p.add(step)
			continue
		}
		plannerBefore, draftBefore := *p, *p.draft
		if err := p.resumeRow(row); err != nil {
			*p, *p.draft = plannerBefore, draftBefore
			refusal := AsRefusal(err)
			step.Key, step.Code = model.StepKey{Kind: model.StaysDownKey}, refusal.Code
			step.Why = cmp.Or(refusal.Cause, refusal.Reason) + "; " + refusal.Hint
			p.add(step)
			if first == nil {
				first = refusal
			} else {
				first.Reason += "; " + refusal.Reason
			}
		}
	}
	p.Title = "resume " + p.subject()
	// With nothing to launch there would be no Apply, and so no sign in the exit code that a session stays down.
	if len(p.resumes) == 0 && first != nil {
		return first
	}
	return p.checkEnoughTerminals()
}

// resolveOnRecord also finds a conversation that only the agent's own records know.
func (p *resumePlanner) resolveOnRecord(view *rows.Result, text string) (target, error) {
	t, err := resolve(view, text)
	if model.CodeOf(err) != model.CodeNotFound {
		return t, err
	}
	var found []Row
	for _, agent := range p.Agents {
		prefix := strings.TrimPrefix(text, agent.Name()+":")
		if len(prefix) < model.MinPrefix || !agents.ValidID(prefix) {
			continue
		}
		for _, root := range view.Roots[agent.Name()] {
			if checker, ok := agent.(agents.RecordChecker); ok {
				err = cmp.Or(checker.CheckRecords(root, prefix, &locks.Reader{}), err)
			}
			for _, c := range agent.Find(root, prefix, &locks.Reader{}) {
				c.Agent = agent.Name()
				session := model.Session{ID: c.Agent + ":" + c.SessionID, Agent: c.Agent, SessionID: c.SessionID, Status: model.Stale}
				found = append(found, Row{Session: session, Conversation: c})
			}
		}
	}
	switch len(found) {
	case 0:
		return t, err
	case 1:
		row := found[0]
		// Without a folder to go by, an agent reads as far as the title.
		untitled := locks.Conversation{SessionID: row.SessionID, Root: row.Conversation.Root}
		title := p.Agents.Named(row.Agent).Describe(untitled, agents.Look{Files: &locks.Reader{}}).Activity.Name
		row.Name = cmp.Or(safetext.Summary(title), row.SessionID)
		return target{row: row, handle: row.ID}, nil
	}
	return t, refuse(model.CodeAmbiguous, "give more of the id: "+ids(found), fmt.Sprintf("%q fits %d conversations", text, len(found)))
}

func (p *resumePlanner) resumeRow(row Row) error {
	agent, files := p.Agents.Named(row.Agent), &locks.Reader{}
	if err := cmp.Or(p.checkAvailable(row.Session), p.checkNotLikelyContained(row)); err != nil {
		return err
	}
	profile, err := locks.Stat(row.Conversation.Root)
	othersFile := func(c locks.Claim) bool { return c.IsFile() && !p.owns(c.File) }
	if err == nil && !p.owns(profile) || slices.ContainsFunc(row.Claims, othersFile) {
		return refuse(model.CodeOtherUser, "run agentwall as that user, or as root with --user", row.Name+" is another user's")
	}
	if err := p.vacate(row, agent, files); err != nil {
		return err
	}
	for _, c := range agent.Find(row.Conversation.Root, row.SessionID, files) {
		if c.SessionID == row.SessionID {
			row.Conversation.Fill(c)
		}
	}
	command, err := agent.Resume(row.Conversation, p.Scope.Home, files)
	if err != nil {
		refusal := AsRefusal(err)
		return cannotResume(refusal.Code, refusal.Hint, row.Name, refusal.Reason)
	}
	if info, err := os.Stat(command.Dir); err != nil || !info.IsDir() {
		return refuse(model.CodeFolderGone, "make that folder again: elsewhere, the agent would work on other files",
			fmt.Sprintf("the folder of %s is gone or unknown (%s)", row.Name, command.Dir))
	}
	if err := p.checkFlagsRepeat(row); err != nil {
		return err
	}
	shown, notes := redact.Args(command.Argv), command.Notes
	if command, err = p.prepareAs(command, row.Conversation.Env); err != nil {
		return err
	}
	job := resumeJob{row: row, command: command}
	if len(row.Owners) > 0 {
		job.ownerEnv = p.Kernel.Environment(row.Owners[0])
	}
	where, secrets, err := p.planPlace(job)
	if err != nil {
		return err
	}
	if row.Conversation.RunName != "" {
		if job.command, err = p.underRun(command, row.Conversation); err != nil {
			return err
		}
		if where += ", under run"; row.Conversation.Fenced {
			where += " --fence"
		}
	}
	if row.Status != model.Live && !p.Request.KeepLeftovers {
		p.stopping.stopLeftovers(row)
		p.mentionLikelyLeftovers(row)
	}
	p.retireDeadClaims(row)
	p.Steps = slices.Concat(p.Steps, launchNotes(row, notes), secrets)
	p.add(model.Step{Verb: model.Launch, What: shown, Why: "in " + command.Dir + ", " + where, Session: row.ID})
	p.rows, p.resumes = append(p.rows, row), append(p.resumes, job)
	return nil
}

func (p *resumePlanner) retireDeadClaims(row Row) {
	// A file that must stay is a step of the plan, and no reason to refuse.
	_, _ = p.reaping.reapClaims(row, slices.DeleteFunc(slices.Clone(row.Claims), func(c locks.Claim) bool {
		// A run's lock is for its guardian to release, or for the next run to take over.
		return !c.Status.Gone() || c.Agent == agents.RunAgent
	}), terms{named: true})
}

// recheckOwners refuses if a session has gained an owner, and otherwise plans the removal of the claims that are dead by now.
func (p *resumePlanner) recheckOwners(id string) error {
	t, err := p.resolveOnRecord(p.view, id)
	if err == nil {
		err = p.vacate(t.row, p.Agents.Named(t.row.Agent), &locks.Reader{})
	}
	if err == nil {
		p.retireDeadClaims(t.row)
	}
	return err
}

// mentionLikelyLeftovers names those of a row that only seems to have had this session. A guess directs no signal.
func (p *resumePlanner) mentionLikelyLeftovers(row Row) {
	for _, other := range p.view.Rows {
		seemsSame := other.Agent == row.Agent && other.SessionID == "" && other.Conversation.Likely == row.SessionID
		if left := other.Leftovers(); seemsSame && len(left) > 0 {
			p.add(model.Step{
				Verb: model.Keep, What: units.Count(len(left), "leftover") + " of " + other.ID, Session: other.ID,
				Why: "that row only seems to be this session; `agentwall stop " + other.ID + "` ends them",
			})
		}
	}
}

// vacate refuses while anything on the machine may own the conversation, or with --replace plans its owners' stop.
func (p *resumePlanner) vacate(row Row, agent agents.Agent, files *locks.Reader) error {
	for _, other := range p.view.AllRows() {
		if other.Agent != row.Agent {
			continue
		}
		if err := p.checkNotOpenIn(other, row, agent, files); err != nil {
			return err
		}
		if other.SessionID != row.SessionID {
			continue
		}
		for _, c := range other.Claims {
			if c.Status == model.Live && other.Outside {
				return refuse(model.CodeLive, "stop it there first", fmt.Sprintf("%s is live outside this home, as pid %d", row.Name, c.PID))
			}
			if objection := whyStillOwned(p.Request, row.Session, publicFacts(c)); objection != nil {
				return objection
			}
		}
	}
	return p.replace(row)
}

// checkNotOpenIn refuses a conversation that was written to while another process of its agent ran in its
// folder, unless a file says which session that process has, or the conversation's own owner explains the writing.
func (p *resumePlanner) checkNotOpenIn(other, row Row, agent agents.Agent, files *locks.Reader) error {
	uncertain := other.SessionID == "" || other.SessionID != row.SessionID && p.hasNoClaim(other, agent)
	if !uncertain || len(other.Owners) == 0 || other.Lock || other.Conversation.Cwd != row.Conversation.Cwd || row.Status == model.Live {
		return nil
	}
	written := agent.Describe(row.Conversation, agents.Look{Files: files}).Activity.LastWrite
	owner := p.view.Inspect(other.Owners[0].PID)
	record := p.view.Records[row.ID]
	// Where nobody saw the owner go, it has the benefit of the doubt only against a process with a session of its own.
	byItsOwner := len(record.Owners) > 0 && !record.Switched &&
		(record.Ending == nil && other.SessionID != "" || record.Ending != nil && !written.After(record.Ending.Time.Add(model.Together)))
	if !written.After(owner.Started) || byItsOwner {
		return nil
	}
	return refuse(model.CodeInconclusive, fmt.Sprintf("if it does, stop it first: `agentwall stop %s`", asTarget(other.ID)),
		fmt.Sprintf("pid %d runs %s in the same folder, and may have this session open", owner.PID, row.Agent))
}

// hasNoClaim reports a row whose owner could have switched sessions with no file to say so.
func (p *resumePlanner) hasNoClaim(row Row, agent agents.Agent) bool {
	return !agent.Traits().WritesClaims || !row.Filed() && len(row.Owners) > 0 && p.view.Find(row.Owners[0]).Claimless()
}

func (p *resumePlanner) replace(row Row) error {
	if row.Status == model.Live && len(row.Owners) == 0 {
		return checkClaimHasOwner(row.Claims[0], row.Name)
	}
	for _, owner := range row.Owners {
		if _, err := chooseOwner(target{row: row, claims: row.Claims}, owner.PID); err != nil {
			return err
		}
		if err := p.stopping.stopOwner(row, owner, !p.Request.KeepLeftovers); err != nil {
			return err
		}
	}
	return nil
}
