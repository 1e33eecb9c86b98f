package scan

import (
	"maps"
	"reflect"

	"agentwall/model/world"
	"agentwall/proc"
)

// Reading is what one scan has read.
type Reading struct {
	World *world.World
	// Tracked are the processes of the sessions' trees.
	Tracked   map[int]bool
	Questions []world.Question
	Answers   []world.Answer
}

// Unchanged reports that the processes, records and screens of the scanner's last reading are as they were, but for
// memory and CPU time. It costs a fraction of a scan. It reads no claim, so the caller must be watching their folders.
func (s *Scanner) Unchanged(last Reading) bool {
	// A fence reports its refusals in a file that nobody watches.
	if len(last.World.Fences)+len(last.World.Silent) > 0 || !s.processes.unchanged(last) || !s.prober.AllStillAnswer() {
		return false
	}
	w := *last.World
	w.Time = s.kernel.Now()
	s.files.Relist()
	s.readRecentConversations(&w)
	return reflect.DeepEqual(w.Written, last.World.Written) && maps.Equal(s.readDialogs(&w), last.World.Dialogs) &&
		world.SameAnswers(last.Answers, s.Answer(&w, last.Questions))
}

// Latest is a tracked process as it was last read. It may be asked only once Unchanged has reported true.
func (s *Scanner) Latest(pid int) proc.Process { return s.processes.table.Get(pid).Process }

// unchanged reports that no tracked process has changed, and that no other has come which could be a session's.
func (r *processReader) unchanged(last Reading) bool {
	read, ok := r.table.TickLightly(last.Tracked)
	if !ok {
		return false
	}
	for _, pid := range read {
		e, was := r.table.Get(pid), last.World.Get(pid)
		if e != nil && was != nil && isAsItWas(e, was) {
			continue
		}
		if last.Tracked[pid] || e != nil && r.mayBelongToASession(r.describe(e), last) {
			return false
		}
	}
	r.describeChanged()
	return true
}

// isAsItWas leaves out memory and CPU time.
func isAsItWas(e *proc.Entry, was *world.Process) bool {
	now := e.Process
	now.RSS, now.CPUTime = was.RSS, was.CPUTime
	return now == was.Process && reflect.DeepEqual(e.Program, was.Program)
}

func (r *processReader) mayBelongToASession(p *world.Process, last Reading) bool {
	if r.ofInterest[p.PID] || r.withPathFolder[p.PID] || last.Tracked[p.PPID] {
		return true
	}
	for pid := range last.Tracked {
		if member := last.World.Get(pid); member != nil && member.Session == p.Session {
			return true
		}
	}
	return false
}
