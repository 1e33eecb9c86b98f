package act

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
)

// staysDown is the key of a step for a session that `resume --down` cannot take.
const staysDown = "stays down"

// resumeJob is one conversation to bring back.
type resumeJob struct {
	row     Row
	command proc.Command
	// ownerEnv is the environment of a live owner that the resume replaces, and one more source of its secrets.
	ownerEnv map[string]string
}

func (d *draft) planResume() error {
	if d.Request.All {
		return d.planResumeDown()
	}
	targets, err := d.targets(d.resolveOnRecord)
	if err != nil {
		return err
	}
	// A path would stop naming the session once its file is retired.
	d.Request.Targets = nil
	var rows []Row
	for _, t := range targets {
		if !slices.Contains(d.Request.Targets, t.row.ID) {
			d.Request.Targets, rows = append(d.Request.Targets, t.row.ID), append(rows, t.row)
		}
	}
	for _, row := range rows {
		if err := d.resumeRow(row); err != nil {
			return err
		}
	}
	d.titled("resume")
	return d.needsWindows()
}

func (d *draft) needsWindows() error {
	if len(d.resumes) > 1 && !d.Request.Detach {
		return refuse("add --detach for a tmux window each", "one terminal cannot hold "+units.Count(len(d.resumes), "session"))
	}
	return nil
}

// planResumeDown takes every down row that can come back, and says why the others cannot.
func (d *draft) planResumeDown() error {
	var first *model.Refusal
	for _, row := range d.view.Rows {
		if row.State != model.Down {
			continue
		}
		step := model.Step{Verb: model.Keep, What: row.Name + " stays down", Session: row.ID}
		if row.Folded(d.view.Time.Time) {
			step.Why = "down for more than a day; name it to resume it"
			d.add(step)
			continue
		}
		before := *d
		if err := d.resumeRow(row); err != nil {
			*d = before
			refusal := AsRefusal(err)
			step.Key, step.Why = staysDown, strings.TrimPrefix(refusal.Reason, row.Name+" cannot be resumed: ")+"; "+refusal.Hint
			d.add(step)
			if first == nil {
				first = refusal
			} else {
				first.Reason += "; " + refusal.Reason
			}
		}
	}
	d.titled("resume")
	// With nothing to launch there would be no Apply, and so no sign in the exit code that a session stays down.
	if len(d.resumes) == 0 && first != nil {
		return first
	}
	return d.needsWindows()
}

// resolveOnRecord also finds a conversation that only the agent's own records know.
func (d *draft) resolveOnRecord(view *scan.View, text string) (target, error) {
	t, err := resolve(view, text)
	if !errors.Is(err, ErrNotFound) {
		return t, err
	}
	var found []Row
	for _, agent := range d.scanner.Agents() {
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
				found = append(found, Row{Session: model.Session{ID: c.Agent + ":" + c.SessionID, Agent: c.Agent, SessionID: c.SessionID, Status: model.Stale}, Conversation: c})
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
		row.Name = cmp.Or(safetext.Summary(d.scanner.Agent(row.Agent).Describe(untitled, agents.Look{Files: &locks.Reader{}}).Activity.Name), row.SessionID)
		return target{row: row, handle: row.ID}, nil
	}
	return t, refuse("give more of the id: "+ids(found), fmt.Sprintf("%q fits %d conversations", text, len(found)))
}

func (d *draft) resumeRow(row Row) error {
	agent, files := d.scanner.Agent(row.Agent), &locks.Reader{}
	if row.Lock {
		return refuse("reap removes a dead one", row.Name+" is a lock, with no conversation to resume")
	}
	if row.SessionID == "" {
		hint := "name its session id: `agentwall resume ID`"
		if likely := row.Conversation.Likely; likely != "" {
			hint = "going by its folder and times, it is `agentwall resume " + likely + "`"
		}
		return refuse(hint, "nothing says which conversation "+row.Name+" had")
	}
	profile, err := locks.Stat(row.Conversation.Root)
	if err == nil && !d.owns(profile) || slices.ContainsFunc(row.Claims, func(c locks.Claim) bool { return c.IsFile() && !d.owns(c.File) }) {
		return refuse("run agentwall as that user, or as root with --user", row.Name+" is another user's")
	}
	if err := d.vacate(row, agent, files); err != nil {
		return err
	}
	for _, c := range agent.Find(row.Conversation.Root, row.SessionID, files) {
		if c.SessionID == row.SessionID {
			row.Conversation.Fill(c)
		}
	}
	command, err := agent.Resume(row.Conversation, d.scanner.Scope().Home, files)
	if err != nil {
		refusal := AsRefusal(err)
		return refuse(refusal.Hint, row.Name+" cannot be resumed: "+refusal.Reason)
	}
	if info, err := os.Stat(command.Dir); err != nil || !info.IsDir() {
		return refuse("make that folder again: elsewhere, the agent would work on other files",
			fmt.Sprintf("the folder of %s is gone or unknown (%s)", row.Name, safetext.Clean(command.Dir)))
	}
	if err := d.checkFlagsRepeat(row); err != nil {
		return err
	}
	shown, notes := safetext.Clean(redact.Args(command.Argv)), command.Notes
	if command, err = d.prepareAs(command, row.Conversation.Env); err != nil {
		return err
	}
	job := resumeJob{row: row, command: command}
	if len(row.Owners) > 0 {
		job.ownerEnv = proc.WholeEnvironment(row.Owners[0])
	}
	where, secrets, err := d.planPlace(job)
	if err != nil {
		return err
	}
	if name := row.Conversation.RunName; name != "" {
		if job.command, err = d.underRun(command, name); err != nil {
			return err
		}
		where += ", under run"
	}
	if row.Status != model.Live && !d.Request.KeepLeftovers {
		d.stopLeftovers(row)
		d.mentionLikelyLeftovers(row)
	}
	d.retireDeadClaims(row)
	d.Steps = slices.Concat(d.Steps, launchNotes(row, notes), secrets)
	d.add(model.Step{Verb: model.Launch, What: shown, Why: "in " + safetext.Clean(command.Dir) + ", " + where, Session: row.ID})
	d.rows, d.resumes = append(d.rows, row), append(d.resumes, job)
	return nil
}

func (d *draft) retireDeadClaims(row Row) {
	// A file that must stay is a step of the plan, and no reason to refuse.
	_, _ = d.reapClaims(row, slices.DeleteFunc(slices.Clone(row.Claims), func(c locks.Claim) bool {
		// A run's lock is for its guardian to release, or for the next run to take over.
		return !c.Status.Gone() || c.Agent == agents.RunAgent
	}), terms{named: true})
}

// recheckOwners refuses if a session has gained an owner, and otherwise plans the removal of the claims that are dead by now.
func (d *draft) recheckOwners(id string) error {
	t, err := d.resolveOnRecord(d.view, id)
	if err == nil {
		err = d.vacate(t.row, d.scanner.Agent(t.row.Agent), &locks.Reader{})
	}
	if err == nil {
		d.retireDeadClaims(t.row)
	}
	return err
}

// mentionLikelyLeftovers names those of a row that only seems to have had this session. A guess directs no signal.
func (d *draft) mentionLikelyLeftovers(row Row) {
	for _, other := range d.view.Rows {
		if left := other.Leftovers(); len(left) > 0 && other.Agent == row.Agent && other.SessionID == "" && other.Conversation.Likely == row.SessionID {
			d.add(model.Step{
				Verb: model.Keep, What: units.Count(len(left), "leftover") + " of " + other.ID, Session: other.ID,
				Why: "that row only seems to be this session; `agentwall stop " + other.ID + "` ends them",
			})
		}
	}
}

// vacate refuses while anything on the machine may own the conversation, or with --replace plans its owners' stop.
func (d *draft) vacate(row Row, agent agents.Agent, files *locks.Reader) error {
	for _, other := range d.view.All() {
		if other.Agent != row.Agent {
			continue
		}
		if err := d.checkNotOpenIn(other, row, agent, files); err != nil {
			return err
		}
		if other.SessionID != row.SessionID {
			continue
		}
		for _, c := range other.Claims {
			switch {
			case c.Status == model.Inconclusive:
				return refuse(forceHint(c.Path), row.Name+" may still have an owner: "+c.Reason)
			case c.Kind == model.LaunchClaim && !d.Request.Replace:
				return refuse("wait for it, or add --replace to stop it and start again", row.Name+" is live: "+c.Reason)
			case c.Status == model.Live && other.Outside:
				return refuse("stop it there first", fmt.Sprintf("%s is live outside this home, as pid %d", row.Name, c.PID))
			case c.Status == model.Live && !d.Request.Replace:
				return refuse("two agents on one conversation corrupt it; `agentwall resume "+asTarget(row.ID)+" --replace` stops this one first", row.Name+" is live: "+c.Reason)
			}
		}
	}
	return d.replace(row)
}

// checkNotOpenIn refuses a conversation that was written to while another process of its agent ran in its
// folder, unless a file says which session that process has, or the conversation's own owner explains the writing.
func (d *draft) checkNotOpenIn(other, row Row, agent agents.Agent, files *locks.Reader) error {
	uncertain := other.SessionID == "" || other.SessionID != row.SessionID && !agent.Traits().WritesClaims
	if !uncertain || len(other.Owners) == 0 || other.Lock || other.Conversation.Cwd != row.Conversation.Cwd || row.Status == model.Live {
		return nil
	}
	written := agent.Describe(row.Conversation, agents.Look{Files: files}).Activity.LastWrite
	owner := d.scanner.Inspect(other.Owners[0].PID)
	ledger, _ := d.store.Ledger()
	record := ledger[row.ID]
	// Where nobody saw the owner go, it has the benefit of the doubt only against a process with a session of its own.
	byItsOwner := record != nil && len(record.Owners) > 0 && !record.Left &&
		(record.Ending == nil && other.SessionID != "" || record.Ending != nil && !written.After(record.Ending.Time.Add(model.Together)))
	if !written.After(owner.Started) || byItsOwner {
		return nil
	}
	return refuse(fmt.Sprintf("if it does, stop it first: `agentwall stop %s`", asTarget(other.ID)),
		fmt.Sprintf("pid %d runs %s in the same folder, and may have this session open", owner.PID, row.Agent))
}

func (d *draft) replace(row Row) error {
	if row.Status == model.Live && len(row.Owners) == 0 {
		return directs(row.Claims[0], row.Name)
	}
	for _, owner := range row.Owners {
		if _, err := chooseOwner(target{row: row, claims: row.Claims}, owner.PID); err != nil {
			return err
		}
		if err := d.stopOwner(row, owner, !d.Request.KeepLeftovers); err != nil {
			return err
		}
	}
	return nil
}
