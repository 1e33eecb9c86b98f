package rows

import (
	"cmp"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/world"
	"agentwall/proc"
)

// describer gives rows their names and states.
type describer struct {
	*world.World
	records ledger.Records
	// before is the memory that the last scan left, and after the one that this scan leaves.
	before, after Memory
}

// Finish is the last step. It takes the answers to the draft's questions, and gives each row its name, state and activity.
func (d *Draft) Finish(answers []world.Answer, memory Memory) *Result {
	r := &Result{Forest: d.forest, Records: d.records, Memory: newMemory(d.forest.Origins), Rows: d.rows[:0]}
	describer := describer{World: d.forest.World, records: d.records, before: memory, after: r.Memory}
	for i := range d.rows {
		row := &d.rows[i]
		if at, asked := slices.BinarySearch(d.asking, i); asked {
			describer.describe(row, d.Questions[at], answers[at])
		} else {
			describer.describe(row, world.Question{}, world.Answer{})
		}
		isOver := row.State == model.Ended && len(row.Claims) == 0 && len(row.Processes) == 0
		if row.Outside || isOver {
			r.Hidden = append(r.Hidden, *row)
		} else {
			r.Rows = append(r.Rows, *row)
		}
	}
	r.Memory.keepRecent(memory, d.records, r.Time)
	model.SortRowsByUrgency(r.Rows, func(row *Row) *model.Session { return &row.Session }, r.Time)
	return r
}

func (d describer) describe(row *Row, q world.Question, answer world.Answer) {
	record := d.records[row.ID]
	if answer.Environment != nil {
		row.Conversation.Env, row.Conversation.Terminal = answer.Environment, d.terminalOf(q.Owner, answer.TmuxSocket)
	}
	for _, c := range row.Claims {
		// A guard speaks for its own row only, and a dead claim does not speak for a new owner.
		if (c.Role != model.Guard || row.Lock) && (c.Status == row.Status || row.Status != model.Live) {
			row.Activity.Fill(c.Activity)
		}
	}
	if q.Transcript {
		row.Activity = blend(row.Activity, answer.Transcript.Activity)
		row.Conversation.Fill(answer.Transcript.Conversation)
	}
	d.show(row, record.Name)

	switch {
	case row.Status == model.Live:
		d.describeLive(row, record)
		d.noteLocation(row, answer.Location)
		d.noteFence(row)
		for i, why := range answer.Orphaned {
			d.noteOrphan(row, q.MayBeOrphans[i], why, record)
		}
		if (!row.Lock || row.Has(model.Orphan)) && !row.Outside {
			d.after.lastAlive[row.ID] = d.before.lastAlive[row.ID].next(row, d.World)
		}
	case row.Status == model.Inconclusive:
		row.State, row.Since = model.Unknown, model.At(row.lastWrite())
	case row.Lock:
		row.State, row.Since = model.Ended, model.At(row.lastWrite())
		row.Dismissed = record.Cleared.After(row.Since.Time)
	default:
		d.describeDead(row, record)
	}
	d.noteRunaway(row, answer)
}

// blend joins what a marker says with what the transcript says. The marker knows the state best.
func blend(marker, transcript locks.Activity) locks.Activity {
	switch {
	case marker.Approval:
		marker.Doing, marker.Approval = cmp.Or(transcript.Doing, marker.Doing), transcript.Doing != ""
	case marker.State == model.Idle:
		transcript.Doing, transcript.OpenTurn = "", false
	}
	marker.Fill(transcript)
	return marker
}

func (d describer) describeLive(row *Row, record ledger.Record) {
	work, since := row.Activity, row.Activity.Since
	var owner *world.Process
	if len(row.Owners) > 0 {
		owner = d.Find(row.Owners[0])
		work = work.Of(owner.Started)
		since = latest(since, owner.Started)
	}
	row.State, row.Doing = cmp.Or(work.State, model.Unknown), work.Doing
	if owner != nil && owner.Stopped {
		row.State, since = model.Suspended, d.before.lastAlive[row.ID].since(model.Suspended, d.Time)
	}
	if since.IsZero() {
		since = row.lastWrite()
	}
	row.Since = model.At(since)
	if !row.Lock {
		d.noteTrouble(row, work, record)
	}
}

// noteOrphan flags a row whose owner has lost the process that started it. Why is what the owner's output shows of that.
func (d describer) noteOrphan(row *Row, owner proc.Identity, why string, record ledger.Record) {
	if why == "" && tookOver(d.World, record, owner) {
		why = "the process that started it died"
	}
	if why == "" {
		return
	}
	row.Raise(model.Orphan)
	row.whyOrphan = why
	for i := range row.Processes {
		if m := &row.Processes[i]; m.Identity == owner {
			m.Why = "its owner, an orphan: " + why
		}
	}
}

// terminalOf is the tmux pane that a process was started in, or nil.
func (d describer) terminalOf(p *world.Process, socket string) *locks.Terminal {
	terminal := &locks.Terminal{Socket: socket}
	// A daemon has no terminal of its own. Its environment came from that of the client which started it.
	tty := p.TTY
	for _, above := range d.Ancestors(p) {
		switch {
		case above.Boundary == agents.Multiplexer && socket != "" && len(terminal.Launchers) > 0:
			return terminal
		case tty != 0 && above.TTY != tty, tty == 0 && !p.Plays(agents.Server):
			return nil
		}
		tty, terminal.Launchers = above.TTY, append(terminal.Launchers, above.Identity)
	}
	return nil
}

// lastWrite is the last time that anything of the session's was written.
func (r *Row) lastWrite() time.Time {
	last := r.Activity.LastWrite
	for i := range r.Claims {
		last = latest(last, r.Claims[i].File.ModTime)
	}
	return last
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
