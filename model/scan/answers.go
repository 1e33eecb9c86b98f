package scan

import (
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

// Answer reads what can only be asked for once the claims and processes of a world are grouped into sessions.
func (s *Scanner) Answer(w *world.World, questions []world.Question) []world.Answer {
	answers := make([]world.Answer, len(questions))
	for i, q := range questions {
		if q.Transcript && !locks.Overlaps(q.Conversation.Root, w.Silent) {
			answers[i].Transcript = w.Agents.Named(q.Conversation.Agent).Describe(q.Conversation, s.lookAt(w, q))
		}
		if q.Environment {
			answers[i].Environment, answers[i].TmuxSocket = s.readEnvironment(q.Owner)
		}
		for _, id := range q.Processes {
			p := w.Get(id.PID).Process
			s.kernel.Measure(&p)
			answers[i].CPUTime = append(answers[i].CPUTime, p.CPUTime)
		}
		if len(q.Leftovers) > 0 {
			answers[i].BytesWritten = map[proc.Identity]float64{}
		}
		for _, id := range q.Leftovers {
			answers[i].BytesWritten[id] = float64(s.kernel.BytesWritten(id.PID))
		}
		for _, owner := range q.MayBeOrphans {
			answers[i].Orphaned = append(answers[i].Orphaned, s.kernel.Orphaned(owner.PID))
		}
	}
	s.locate(w, questions, answers)
	return answers
}

func (s *Scanner) lookAt(w *world.World, q world.Question) agents.Look {
	look := agents.Look{Now: w.Time, Files: &s.files, Shared: q.Shared, Alone: q.Alone, LatestTool: q.LatestTool}
	look.Title = func() string {
		if pane := s.Panes.Around(w, q.Owner, time.Second); pane != nil {
			return pane.Title
		}
		return ""
	}
	look.Screen = func() []string { return s.Panes.Screen(w, q.Owner) }
	if q.Owner != nil {
		look.Owner, look.MayNotClaim = &q.Owner.Process, q.Owner.Recognition.MayNotClaim
	}
	return look
}

// readEnvironment gives what a resume needs of the environment that a process was started with.
func (s *Scanner) readEnvironment(p *world.Process) (remembered *locks.Environment, tmuxSocket string) {
	env := s.kernel.Environment(p.Identity)
	if env == nil {
		return nil, ""
	}
	if p.Agent != nil {
		agents.DropSelfLoaded(p.Agent.Name(), env)
	}
	for _, agent := range s.agents {
		for _, mark := range agent.Traits().Marks {
			delete(env, mark)
		}
	}
	return agents.RememberEnvironment(env), tmux.SocketOf(env["TMUX"])
}
