//go:build realagents

package realagents

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"agentwall/model"
	"agentwall/proc"
)

// TestConformance plays the same story with every agent.
func TestConformance(t *testing.T) {
	for _, s := range subjects {
		t.Run(s.label(), func(t *testing.T) {
			t.Parallel()
			s.scenario(t, func(b *box) { (&story{subject: s, b: b, tape: recorder{recording: s.heading(), b: b}}).play() })
		})
	}
}

// story is one subject's way through the steps.
type story struct {
	subject
	b *box
	// a is the agent in the project's folder, first its first task, and id its session's.
	a     *agent
	first *task
	id    string
	// tools are the processes of its open tool call.
	tools []proc.Identity
	tape  recorder
}

func (s *story) play() {
	s.b.spawn("agentwall", "watch")
	s.a = s.b.open(s.subject, project)
	s.a.see(s.ready)
	s.check(stepStart, s.a)
	s.reply()
	s.tools = s.work(s.a, s.check)
	if row := s.check(stepTool, s.a); s.plays(stepTool) {
		s.b.lists(row.Processes, s.tools...)
	}
	if s.plays(stepKill) {
		s.kill()
		if !slices.ContainsFunc([]step{stepResume, stepStop, stepQuit}, s.plays) {
			s.tape.hand()
			return
		}
		s.comeBack()
		s.tools = s.work(s.a, nil)
	}
	last := s.a
	if s.plays(stepStop) {
		last = s.stopBesideNeighbour()
	} else {
		s.b.kill(s.tools...)
	}
	if s.plays(stepQuit) {
		s.quitCleanly(last)
	}
	s.tape.hand()
}

// want is how the row must read after a step. It is empty for a step that the agent cannot show at all.
func (s *story) want(at step) string {
	if l, limited := s.limits[at]; limited {
		return l.reads
	}
	return readings[at]
}

func (s *story) plays(at step) bool { return s.want(at) != "" }

// check waits until an agent's row reads as it must after a step.
func (s *story) check(at step, a *agent) (row model.Session) {
	s.b.Helper()
	switch want := s.want(at); want {
	case "":
		return row
	case over:
		s.b.await("the session is over after the "+string(at), func() bool {
			return !slices.ContainsFunc(s.b.rows(s.kind), func(r model.Session) bool { return r.Cwd == a.dir && r.State != model.Ended })
		})
	default:
		row = a.row(want)
	}
	s.b.Log("passed:", at)
	m := moment{Step: at, Dir: a.dir, Want: s.want(at), Session: row.SessionID, LiveOnly: slices.Contains(s.liveOnly, at)}
	for _, tool := range s.tools {
		if at == stepTool || at == stepStop || at == stepKill && proc.Running(tool) {
			m.Tools = append(m.Tools, tool.PID)
		}
	}
	s.tape.note(m)
	return row
}

// pass waits until an agent's row reads as wanted, between two steps.
func (s *story) pass(a *agent, want string) model.Session {
	s.b.Helper()
	row := a.row(want)
	readLive := want == s.want(stepReply) && slices.Contains(s.liveOnly, stepReply)
	s.tape.note(moment{Step: between, Dir: a.dir, Want: want, LiveOnly: readLive})
	return row
}

func (s *story) reply() {
	s.first = s.a.chat()
	s.b.await("the session has an id", func() bool {
		if s.session != nil {
			s.id = s.session(s.a)
		} else {
			s.id = s.a.row(s.want(stepReply)).SessionID
		}
		return s.id != ""
	})
	s.check(stepReply, s.a)
}

// work leaves an agent in a tool call. If the agent asks first, it calls asked before it approves.
func (s *story) work(a *agent, asked func(step, *agent) model.Session) (tools []proc.Identity) {
	job := a.say(s.b.model.task(guardedTool))
	if s.asks == "" {
		tools = s.b.tools(job)
	} else {
		if a.see(s.asks); asked != nil {
			asked(stepAsk, a)
		}
		tools = a.approve(job)
	}
	if s.limits[stepKill].missesDetached {
		s.b.kill(processes(fmt.Sprintf(`^sleep %d\.1$`, job.number))...)
		return job.processes()
	}
	return tools
}

// kill kills the agent in its tool call, and cleans up after it.
func (s *story) kill() {
	b, servers := s.b, s.servers()
	b.kill(s.own()...)
	if !slices.ContainsFunc(s.tools, proc.Running) {
		b.Fatalf("%s left nothing to clean up", s.name)
	}
	row := s.check(stepKill, s.a)
	b.act("stop", "--leftovers")
	b.gone("the leftovers", append(servers, s.tools...)...)
	b.act("reap", "--all")
	b.removed(row.Claims)
	s.tape.note(moment{Step: between, LiveOnly: true})
}

// comeBack resumes the conversation, and then tries that a second time. An agent that cannot be resumed starts anew.
func (s *story) comeBack() {
	b, a := s.b, s.a
	if !s.plays(stepResume) {
		b.refused("resume", s.id, "--detach")
		if slices.ContainsFunc(b.rows(s.kind), func(r model.Session) bool { return r.State == model.Down }) {
			b.act("reap", s.id)
			s.tape.note(moment{Step: between, LiveOnly: true, Session: s.id})
		}
		s.a = b.open(s.subject, project)
		s.reply()
		return
	}
	a.wipe()
	a.terminal = a.reusedOr(func() { b.act("resume", s.id, "--detach") })
	// Some agents take a prompt before they have loaded the conversation, and then answer without it.
	a.see(`task\d+`)
	a.remembers(s.first)
	if row := s.check(stepResume, a); row.SessionID != s.id {
		b.Fatalf("%s came back as %s", s.id, row.ID)
	}
	if s.plays(stepTwin) {
		if pane := a.reusedOr(func() { b.refused("resume", s.id, "--detach") }); pane != a.terminal {
			b.Fatal("a refused resume opened a pane")
		}
		s.check(stepTwin, a)
	}
}

// stopBesideNeighbour stops the agent while another of its kind works, and returns that one once it is idle.
func (s *story) stopBesideNeighbour() *agent {
	b, own := s.b, s.own()
	if s.daemon != "" {
		daemons := processes(s.daemon)
		own = slices.DeleteFunc(own, func(id proc.Identity) bool { return slices.Contains(daemons, id) })
		defer b.running("the shared daemon", daemons...)
	}
	neighbour := b.open(s.subject, elsewhere)
	first := neighbour.chat()
	theirs := s.work(neighbour, nil)
	working := cmp.Or(s.want(stepTool), readings[stepTool])
	neighbour.row(working)

	b.act("stop", s.pass(s.a, working).ID)
	b.gone("the stopped agent's tools", s.tools...)
	if s.want(stepStop) == over {
		b.await("the stopped agent has gone", func() bool { return !slices.ContainsFunc(own, proc.Running) })
	}
	s.check(stepStop, s.a)
	b.running("the neighbour's tools", theirs...)
	neighbour.row(working)

	// The neighbour's turn is still whole: it ends when its command does.
	b.kill(theirs...)
	if s.want(stepReply) == over {
		s.check(stepReply, neighbour)
		return neighbour
	}
	neighbour.row(s.want(stepReply))
	neighbour.remembers(first)
	return neighbour
}

func (s *story) quitCleanly(a *agent) {
	b := s.b
	s.pass(a, s.want(stepReply))
	keys := s.quitKeys
	if keys == nil {
		command := cmp.Or(s.quit, "/quit")
		a.press(command)
		a.see(command)
		keys = []string{"Enter"}
	}
	b.insist(s.name+" quits", func() { a.press(keys...) }, a.atShell)
	s.check(stepQuit, a)
}
