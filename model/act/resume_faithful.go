package act

import (
	"os"
	"slices"
	"strings"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

// checkFlagsRepeat refuses a resume that would lack a flag which held the agent back, unless it is forced.
func (d *draft) checkFlagsRepeat(row Row) error {
	line := row.Conversation.CommandLine
	if line == nil || d.Request.Force {
		return nil
	}
	var obstacles []string
	for _, omitted := range line.Omitted {
		if omitted.Blocks {
			obstacles = append(obstacles, omitted.What+" ("+omitted.Why+")")
		}
	}
	if len(obstacles) == 0 {
		return nil
	}
	return cannotResume(model.CodeFlagLost,
		"`agentwall resume "+asTarget(row.ID)+" --force` goes on without it, and the agent may then do more than before",
		row.Name, "its launch cannot be repeated with "+model.List(obstacles))
}

// launchNotes are the steps that say how a resume differs from the launch, and what is not known of that.
func launchNotes(row Row, notes []string) (steps []model.Step) {
	add := func(verb model.Verb, what, why string) {
		steps = append(steps, model.Step{Verb: verb, What: what, Why: why, Session: row.ID})
	}
	c := row.Conversation
	if c.CommandLine != nil {
		for _, omitted := range c.CommandLine.Omitted {
			add(model.Omit, omitted.What, omitted.Why)
		}
	}
	for _, note := range notes {
		add(model.Warn, row.Name, note)
	}
	switch {
	case c.Env != nil:
	case len(c.Flags) > 0 && c.CommandLine == nil:
		add(model.Warn, "its launch is only partly known",
			"an earlier agentwall recorded some of its flags and none of its environment, so other flags, its endpoint and its keys are not known")
	case c.CommandLine != nil:
		add(model.Warn, "its environment was never seen", "its endpoint, proxy and keys are not known, so it gets those of the shell that starts it")
	default:
		add(model.Warn, "its launch was never seen",
			"its flags, endpoint, keys and any fence are not known, so it gets the agent's defaults and the environment of the shell that starts it")
	}
	return steps
}

// planPlace says where a resume will run, with a step for its secrets if any may be lacking. It refuses if one
// that the agent needs is in none of the environments that it could come from.
func (d *draft) planPlace(job resumeJob) (where string, secrets []model.Step, err error) {
	c, caller := job.row.Conversation, proc.EnvMap(os.Environ())
	sources, fromPane := []map[string]string{caller, job.ownerEnv}, false
	switch {
	case job.command.Returns:
		where = "through its own daemon"
	case !d.Request.Detach:
		where = "in this terminal, until it exits"
	default:
		if where, err = d.Detached.Describe(); err != nil {
			return "", nil, err
		}
		if pane, ok := findOldPane(c.Terminal); ok && job.row.Status == model.Live {
			there, _ := pane.Describe()
			where = there + " if that returns to its shell, or else " + where
		} else if fromPane = ok && backAtShell(c.Terminal); fromPane {
			where, _ = pane.Describe()
		}
		sources = append(sources, d.Detached.Environment())
	}
	if c.Env == nil {
		return where, nil, nil
	}
	restored := agents.RestoreEnvironment(c.Env, sources...)
	lacking := slices.Concat(restored.Missing, restored.Changed)
	step := model.Step{Verb: model.Warn, What: strings.Join(lacking, ", "), Session: job.row.ID}
	switch {
	case len(lacking) == 0:
		return where, nil, nil
	case fromPane:
		step.Why = "this shell does not have the value that it had, so that must come from its pane's shell"
	default:
		step.Why = lostSecrets(restored)
		err = d.checkSecrets(job.row, restored)
	}
	return where, []model.Step{step}, err
}

// checkSecrets refuses a resume that would use another account or endpoint for want of a secret. Force allows another account only.
func (d *draft) checkSecrets(row Row, restored agents.Restored) error {
	needed := func(need agents.Need) agents.Restored {
		other := func(name string) bool { return agents.NeedOf(row.Conversation, name) != need }
		return agents.Restored{
			Missing: slices.DeleteFunc(slices.Clone(restored.Missing), other), Changed: slices.DeleteFunc(slices.Clone(restored.Changed), other),
		}
	}
	const export = "export the value that it had, and resume from that shell"
	if lost := lostSecrets(needed(agents.RouteSecret)); lost != "" {
		return cannotResume(model.CodeSecretLost, export, row.Name, lost+", and the conversation could go to another endpoint")
	}
	if lost := lostSecrets(needed(agents.AccountSecret)); lost != "" && !d.Request.Force {
		return cannotResume(model.CodeSecretLost, export+"; or go on with `agentwall resume "+asTarget(row.ID)+" --force`",
			row.Name, lost+", and it could fall back on another account")
	}
	return nil
}

// lostSecrets names the secrets that are not as they were, or is "".
func lostSecrets(restored agents.Restored) string {
	var parts []string
	if names := restored.Missing; len(names) > 0 {
		parts = append(parts, "no shell at hand has the "+strings.Join(names, ", ")+" that it had")
	}
	if names := restored.Changed; len(names) > 0 {
		parts = append(parts, "the value of "+strings.Join(names, ", ")+" has changed")
	}
	return strings.Join(parts, "; ")
}
