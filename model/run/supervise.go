package run

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/fence"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
	"agentwall/proc/tether"
)

const (
	// reportEvery bounds how often a flood makes the supervisor write, and lastReport how long a busy disk may delay its exit.
	reportEvery = 250 * time.Millisecond
	lastReport  = 10 * time.Second
	// longestAncestry keeps an event small. The ancestors that are left out are those in the middle.
	longestAncestry = 12
	// Of a long script on a command line, the last scriptEnd bytes are shown. One over longestScript may not have been read to its end.
	scriptEnd, longestScript = 200, 16 << 10
)

// Supervise is the main function of a fence's supervisor. It returns when nothing runs inside the fence any more.
func (r *Runner) Supervise() error {
	listener, briefing, err := tether.AttendFence()
	if err != nil {
		return err
	}
	reporter := &reporter{Runner: r, Briefing: briefing, news: model.NewNudge()}
	over, reported := make(chan struct{}), make(chan struct{})
	// Reports are written apart, so that no signal ever waits for the disk.
	go func() {
		defer close(reported)
		reporter.reportUntil(over)
	}()
	err = fence.Supervise(listener, briefing.Mark, briefing.Command, r.roleOf(), func(refusal fence.Refusal) {
		reporter.refusals.add(refusal)
		reporter.news.Send()
	})
	close(over)
	select {
	case <-reported:
	case <-time.After(lastReport):
	}
	return err
}

// roleOf recognises a program as a scan does.
func (r *Runner) roleOf() func(proc.Process) fence.Role {
	want := scan.Wanted(r.Agents)
	return func(p proc.Process) fence.Role {
		program, _ := r.Kernel.Program(p.PID, want)
		if len(program.Argv) == 0 {
			return fence.NoAgent
		}
		for _, agent := range r.Agents {
			if recognition, ok := agent.Recognise(program); ok && recognition.Part == agents.Helper {
				return fence.AgentHelper
			} else if ok {
				return fence.AgentProper
			}
		}
		return fence.NoAgent
	}
}

// reporter writes a fence's refusals to the history, and their count to the file that the run's row reads.
type reporter struct {
	*Runner
	tether.Briefing
	refusals refusals
	news     model.Nudge
	// subject is the row that showed the run when it was last looked for.
	subject model.EventSession
	// counted is how many refusals the row has been told of.
	counted int
}

func (r *reporter) reportUntil(over <-chan struct{}) {
	for {
		var sumDue <-chan time.Time
		if due := r.report(false); !due.IsZero() {
			sumDue = time.After(time.Until(due))
		}
		select {
		case <-over:
		case <-time.After(reportEvery):
		}
		select {
		case <-over:
			r.report(true)
			return
		case <-r.news:
		case <-sumDue:
		}
	}
}

// report writes what is due, or with final all that is left. It returns when the sum of a flood is due, if there is one.
func (r *reporter) report(final bool) (sumDue time.Time) {
	due := r.refusals.take(time.Now(), final)
	if due.total > r.counted {
		r.tellRow(due.total-r.counted, shown(counted{due.last, 1}))
		r.counted = due.total
	}
	if len(due.events) > 0 {
		r.findSubject()
	}
	var events []model.Event
	for _, refusal := range due.events {
		signal := shown(refusal)
		events = append(events, model.Event{
			Time: signal.Time, Kind: model.EventFence, Message: r.subject.Name + ": " + signal.Sentence(),
			Sessions: []model.EventSession{r.subject}, Refused: &signal,
		})
	}
	if len(events) > 0 && r.Store.Append(events...) != nil {
		r.Store.LogLater(events...)
	}
	return due.sumDue
}

// tellRow adds to the count on disk, which may be that of a supervisor before this one. A run that is over has no row.
func (r *reporter) tellRow(more int, last model.RefusedSignal) {
	path := agents.RunLockPath(r.Store.Dir(), r.Name)
	if lock, _ := agents.ReadRunLock(path); lock.Guardian != r.Guardian {
		return
	}
	report := scan.ReadFenceReport(path, r.Guardian)
	report.Refused, report.Last = report.Refused+more, &last
	_ = replaceFile(agents.FenceReportPath(path), scan.FenceReport{Guardian: r.Guardian, Fence: report}) // the history has it too
}

// findSubject finds the row that shows the run, which is its agent's if it has one.
func (r *reporter) findSubject() {
	own := model.EventSession{ID: model.RowID(agents.RunAgent, r.Name), Agent: agents.RunAgent, Name: r.Name, PIDs: []int{r.Command.PID}}
	if r.subject.Doing = ""; r.subject.ID == "" {
		r.subject = own
	}
	for _, row := range r.Look(scan.Query{Depth: scan.Full}).AllRows() {
		isOurs := slices.ContainsFunc(row.Claims, func(c locks.Claim) bool { return c.Agent == agents.RunAgent && c.Owner == r.Command })
		if isOurs && row.Agent != agents.RunAgent {
			r.subject = model.EventSession{ID: row.ID, Agent: row.Agent, Name: row.Name, PIDs: own.PIDs, Doing: row.Doing}
		}
	}
}

// shown cleans and masks a refusal.
func shown(c counted) model.RefusedSignal {
	signal := model.RefusedSignal{
		Time: model.At(c.Time), Signal: cmp.Or(unix.SignalName(c.Signal), fmt.Sprintf("signal %d", c.Signal)),
		Call: c.Call, Reach: c.Reach, Why: c.Why, Target: shownParty(c.Target), Count: c.count,
	}
	senders := c.Senders
	if extra := len(senders) - 1 - longestAncestry; extra > 0 {
		senders = slices.Concat(senders[:longestAncestry/2], senders[longestAncestry/2+extra:])
	}
	for i, p := range senders {
		if i == 0 {
			signal.Sender = shownParty(p)
		} else {
			signal.Ancestry = append(signal.Ancestry, shownParty(p))
		}
	}
	return signal
}

func shownParty(p fence.Party) model.Party {
	command := safetext.Summary(redact.Args(p.Argv))
	// An agent's shell gets a long preamble, and then the tool's own command.
	if last := len(p.Argv) - 1; last > 0 && p.Argv[last-1] == "-c" && len(p.Argv[last]) > scriptEnd && len(p.Argv[last]) < longestScript {
		command = safetext.Summary(redact.Args(p.Argv[:last])) + " … " + safetext.SummaryOfEnd(p.Argv[last], scriptEnd)
	}
	return model.Party{PID: p.PID, Name: safetext.Summary(p.Name), Command: command}
}
