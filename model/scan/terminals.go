package scan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model/world"
	"agentwall/proc"
)

const (
	// dialogTime is how long a terminal is checked for a start-up dialog after its start, or after its last such dialog.
	dialogTime = 30 * time.Second
	// Terminals are matched with sessions at each scan for redrawTime after a change, since a screen lags behind the record.
	// Otherwise a match is trusted for locationLife.
	redrawTime   = 3 * time.Second
	locationLife = 10 * time.Second
)

// terminals is what a scanner remembers of agents' client terminals, so that an idle one costs no call of tmux.
type terminals struct {
	// checkUntil is when each terminal stops being checked for a start-up dialog.
	checkUntil map[proc.Identity]time.Time
	// locations were found at located, for sessions and terminals that have been as signature says since changed.
	locations        map[string]agents.Location
	signature        string
	changed, located time.Time
}

func isClient(p *world.Process) bool {
	return p.Recognition.Client && p.TTY != 0 && p.InScope && !p.Zombie
}

func (s *Scanner) terminalOf(w *world.World, p *world.Process) agents.Terminal {
	look := s.lookAt(w, world.Question{Owner: p})
	return agents.Terminal{Process: &p.Process, Args: p.Program.Args(), Conversation: w.LaunchOf(p), Title: look.Title, Screen: look.Screen}
}

// readDialogs finds the terminals that stand at a start-up dialog.
func (s *Scanner) readDialogs(w *world.World) map[proc.Identity]string {
	dialogs, checkUntil := map[proc.Identity]string{}, map[proc.Identity]time.Time{}
	for _, p := range w.AgentProcesses {
		reader, reads := p.Agent.(agents.TerminalReader)
		if !reads || !isClient(p) {
			continue
		}
		until, known := s.terminals.checkUntil[p.Identity]
		if !known {
			until = p.Started.Add(dialogTime)
		}
		if !known || !until.IsZero() {
			if question := reader.StartDialog(s.terminalOf(w, p)); question != "" {
				dialogs[p.Identity], until = question, w.Time.Add(dialogTime)
			} else if w.Time.After(until) {
				until = time.Time{}
			}
		}
		checkUntil[p.Identity] = until
	}
	s.terminals.checkUntil = checkUntil
	return dialogs
}

// locate adds to the answers where each session is shown, for the agents whose terminals are clients.
func (s *Scanner) locate(w *world.World, questions []world.Question, answers []world.Answer) {
	var signature strings.Builder
	sessions, clients := map[string][]agents.Loaded{}, map[string][]agents.Terminal{}
	for i, q := range questions {
		if !q.Transcript || q.Owner == nil || !q.Shared && !q.Owner.Recognition.Client {
			continue
		}
		loaded := agents.Loaded{Summary: answers[i].Transcript, Owner: q.Owner.Identity, Recognition: *q.Owner.Recognition}
		loaded.Conversation = q.Conversation
		loaded.Conversation.Fill(answers[i].Transcript.Conversation)
		sessions[q.Conversation.Agent] = append(sessions[q.Conversation.Agent], loaded)
	}
	if len(sessions) == 0 {
		return
	}
	for _, p := range w.AgentProcesses {
		if isClient(p) && w.Dialogs[p.Identity] == "" {
			clients[p.Agent.Name()] = append(clients[p.Agent.Name()], s.terminalOf(w, p))
			fmt.Fprintln(&signature, p.Identity)
		}
	}
	signature.WriteString(signatureOf(sessions))
	if s.terminals.isDue(signature.String(), w.Time) {
		s.terminals.locations, s.terminals.located = map[string]agents.Location{}, w.Time
		for agent, loaded := range sessions {
			if reader, reads := w.Agents.Named(agent).(agents.TerminalReader); reads {
				for i, location := range reader.Locate(loaded, clients[agent], &s.files) {
					s.terminals.locations[loaded[i].Conversation.SessionID] = location
				}
			}
		}
	}
	for i, q := range questions {
		if q.Owner != nil {
			answers[i].Location = s.terminals.locations[q.Conversation.SessionID]
			s.describeInTerminal(w, q, &answers[i])
		}
	}
}

// signatureOf changes whenever a session does something that may show in which terminal it is.
func signatureOf(sessions map[string][]agents.Loaded) string {
	var lines []string
	for _, loaded := range sessions {
		for _, l := range loaded {
			lines = append(lines, fmt.Sprintln(l.Conversation.SessionID, l.Owner, l.Activity.State, l.Activity.Since, l.Activity.Name))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func (t *terminals) isDue(signature string, now time.Time) bool {
	if signature != t.signature {
		t.signature, t.changed = signature, now
	}
	return t.located.Before(t.changed.Add(redrawTime)) || now.Sub(t.located).Abs() > locationLife
}

// describeInTerminal describes a daemon's working session again, now that its title and screen can be read.
func (s *Scanner) describeInTerminal(w *world.World, q world.Question, answer *world.Answer) {
	client := w.Find(answer.Location.Terminal)
	if client == nil || !q.Shared || answer.Transcript.Activity.State != locks.Working {
		return
	}
	look, terminal := s.lookAt(w, q), s.terminalOf(w, client)
	look.Title, look.Screen = terminal.Title, terminal.Screen
	answer.Transcript = w.Agents.Named(q.Conversation.Agent).Describe(q.Conversation, look)
}
