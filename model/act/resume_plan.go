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
)

// staysDown is the key of a step for a session that `resume --down` cannot take.
const staysDown = "stays down"

// resumeJob is one conversation to bring back.
type resumeJob struct {
	row     model.Session
	command model.Command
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
	var rows []model.Session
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
		return refuse("add --detach for a tmux window each", "one terminal cannot hold "+model.Count(len(d.resumes), "session"))
	}
	return nil
}

// planResumeDown takes every down row that can come back, and says why the others cannot.
func (d *draft) planResumeDown() error {
	for _, row := range d.view.Sessions {
		if row.State != model.Down {
			continue
		}
		before := *d
		err := refuse("name it to resume it", "down for more than a day")
		if !row.Folded(d.view.Time.Time) {
			err = d.resumeRow(row)
		}
		if err != nil {
			*d = before
			why := strings.TrimPrefix(AsRefusal(err).Reason, row.Name+" cannot be resumed: ") + "; " + AsRefusal(err).Hint
			d.add(model.Step{Verb: model.Keep, What: row.Name + " stays down", Why: why, Session: row.ID, Key: staysDown})
		}
	}
	d.titled("resume")
	return d.needsWindows()
}

// resolveOnRecord also finds a conversation that only the agent's own records know.
func (d *draft) resolveOnRecord(view *scan.View, text string) (target, error) {
	t, err := resolve(view, text)
	if !errors.Is(err, ErrNotFound) {
		return t, err
	}
	var found []model.Session
	for _, agent := range d.scanner.Agents() {
		prefix := strings.TrimPrefix(text, agent.Name()+":")
		if len(prefix) < model.MinPrefix || !agents.ValidID(prefix) {
			continue
		}
		for _, root := range view.Roots[agent.Name()] {
			for _, c := range agent.Find(root, prefix, &locks.Reader{}) {
				c.Agent = agent.Name()
				found = append(found, model.Session{ID: c.Agent + ":" + c.SessionID, Agent: c.Agent, SessionID: c.SessionID, Status: model.Stale, Conversation: c})
			}
		}
	}
	switch len(found) {
	case 0:
		return t, err
	case 1:
		row := found[0]
		// Without a folder to go by, an agent reads as far as the title.
		untitled := model.Conversation{SessionID: row.SessionID, Root: row.Conversation.Root}
		row.Name = cmp.Or(d.scanner.Agent(row.Agent).Describe(untitled, agents.Look{Files: &locks.Reader{}}).Activity.Name, row.SessionID)
		return target{row: row, handle: row.ID}, nil
	}
	return t, refuse("give more of the id: "+ids(found), fmt.Sprintf("%q fits %d conversations", text, len(found)))
}

func (d *draft) resumeRow(row model.Session) error {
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
	if err == nil && !d.owns(profile) || slices.ContainsFunc(row.Claims, func(c model.Claim) bool { return c.IsFile() && !d.owns(c.File) }) {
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
			fmt.Sprintf("the folder of %s is gone or unknown (%s)", row.Name, model.Clean(command.Dir)))
	}
	shown := model.Clean(strings.Join(command.Argv, " "))
	if command, err = d.prepare(command); err != nil {
		return err
	}
	where := "in this terminal, until it exits"
	if command.Returns {
		where = "through its own daemon"
	} else if d.Request.Detach {
		if where, err = d.Detached.Describe(); err != nil {
			return err
		}
	}
	if name := row.Conversation.RunName; name != "" {
		if command, err = d.underRun(command, name); err != nil {
			return err
		}
		where += ", under run"
	}
	if row.Status != model.Live && !d.Request.KeepLeftovers {
		d.stopLeftovers(row)
		d.mentionLikelyLeftovers(row)
	}
	// A file that must stay is a step of the plan, and no reason to refuse.
	_, _ = d.reapClaims(row, slices.DeleteFunc(slices.Clone(row.Claims), func(c model.Claim) bool {
		// A run's lock is for its guardian to release, or for the next run to take over.
		return !c.Status.Gone() || c.Agent == agents.RunAgent
	}), terms{named: true})
	d.add(model.Step{Verb: model.Launch, What: shown, Why: "in " + model.Clean(command.Dir) + ", " + where, Session: row.ID})
	d.rows, d.resumes = append(d.rows, row), append(d.resumes, resumeJob{row, command})
	return nil
}

// mentionLikelyLeftovers names those of a row that only seems to have had this session. A guess directs no signal.
func (d *draft) mentionLikelyLeftovers(row model.Session) {
	for _, other := range d.view.Sessions {
		if left := other.Leftovers(); len(left) > 0 && other.Agent == row.Agent && other.SessionID == "" && other.Conversation.Likely == row.SessionID {
			d.add(model.Step{
				Verb: model.Keep, What: model.Count(len(left), "leftover") + " of " + other.ID, Session: other.ID,
				Why: "that row only seems to be this session; `agentwall stop " + other.ID + "` ends them",
			})
		}
	}
}

// vacate refuses while anything on the machine may own the conversation, or with --replace plans its owners' stop.
func (d *draft) vacate(row model.Session, agent agents.Agent, files *locks.Reader) error {
	for _, other := range d.view.All() {
		if other.Agent != row.Agent {
			continue
		}
		if other.SessionID == "" && len(other.Owners) > 0 && !other.Lock && other.Conversation.Cwd == row.Conversation.Cwd {
			// A process that names no session can only have this one if it was written to since that started.
			written := agent.Describe(row.Conversation, agents.Look{Files: files}).Activity.LastWrite
			if owner := d.scanner.Inspect(other.Owners[0].PID); written.After(owner.Started) {
				return refuse(fmt.Sprintf("if it does, stop it first: `agentwall stop %s`", other.ID),
					fmt.Sprintf("pid %d runs %s in the same folder, and may have this session open", owner.PID, row.Agent))
			}
		}
		if other.SessionID != row.SessionID {
			continue
		}
		for _, c := range other.Claims {
			switch {
			case c.Status == model.Inconclusive:
				return refuse(forceHint(c), row.Name+" may still have an owner: "+c.Reason)
			case c.Status == model.Live && other.Outside:
				return refuse("stop it there first", fmt.Sprintf("%s is live outside this home, as pid %d", row.Name, c.PID))
			case c.Status == model.Live && !d.Request.Replace:
				return refuse("two agents on one conversation corrupt it; `agentwall resume "+asTarget(row)+" --replace` stops this one first", row.Name+" is live: "+c.Reason)
			}
		}
	}
	return d.replace(row)
}

func (d *draft) replace(row model.Session) error {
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
