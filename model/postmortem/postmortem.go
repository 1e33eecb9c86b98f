// Package postmortem gathers what is known of a death: who died, who survived, and which tool calls were open.
package postmortem

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

const (
	// nearby is how far from the moment a death or a finished call may lie and still be shown.
	nearby = time.Minute
	// longestRestart is how long after a death a boot may come and still be named.
	longestRestart = 10 * time.Minute
	maxCalls       = 30
)

// ErrNoDeath says that the history has no death to look into.
var ErrNoDeath = errors.New("the history has no death")

// Report is about the last death of a session, named by the start of its id.
// Failing that it takes the death nearest to a time, or with neither the last of all. With no death it takes a fence's last refusal.
func Report(engine *watch.Engine, session string, at time.Time) (model.Postmortem, error) {
	return gather(engine, func(events []model.Event) (model.Event, bool) {
		death, found := lastDeathOf(events, session)
		if !found && (session == "" || !at.IsZero()) {
			death, found = nearestDeath(events, at)
		}
		if !found && at.IsZero() {
			return lastRefusal(events, session)
		}
		if !found {
			death.Time = model.At(at)
		}
		return death, true
	})
}

// ReportOn is about a death of the one row that has exactly this id.
func ReportOn(engine *watch.Engine, wanted model.Death) (model.Postmortem, error) {
	return gather(engine, func(events []model.Event) (model.Event, bool) { return findDeath(events, wanted) })
}

func findDeath(events []model.Event, wanted model.Death) (model.Event, bool) {
	for _, e := range slices.Backward(events) {
		rightKind := e.Kind == model.EventMassDeath || e.IsDeath() && !wanted.Mass
		if rightKind && slices.ContainsFunc(e.Sessions, func(died model.EventSession) bool { return died.ID == wanted.ID }) {
			return e, true
		}
	}
	return model.Event{}, false
}

// gather reports on the death that choose picks from the history.
func gather(engine *watch.Engine, choose func([]model.Event) (model.Event, bool)) (model.Postmortem, error) {
	events, err := engine.Store.Events(time.Time{})
	if err != nil {
		return model.Postmortem{}, err
	}
	now := engine.Look(scan.Query{Depth: scan.Full})
	_ = engine.Record(now) // as every command that scans does; the report does not depend on it
	events = withDownRows(events, now)
	death, found := choose(events)
	if !found {
		return model.Postmortem{}, ErrNoDeath
	}
	from, to := death.Time.Time, death.Time.Time
	if !death.After.IsZero() {
		from = death.After.Time
	}
	unseen := death.Key == lastSignOfLife
	if unseen {
		// The call that was open may have been recorded in the same instant.
		to = to.Add(model.Together)
	}
	report := model.Postmortem{
		Version: model.SnapshotVersion, Time: death.Time, After: death.After, Unseen: unseen,
		Died: append([]model.EventSession{}, death.Sessions...), Survived: survivors(events, death), Journal: journal(now.Machine.OS, from, to),
	}
	report.Refused = refusedAround(events, from, to)
	if boot := now.Machine.BootTime; boot.After(from) && boot.Sub(to) < longestRestart {
		report.Restart = model.At(boot)
	}
	// A session gets its title after its start was logged.
	names := map[string]string{}
	for row := range now.EachRow() {
		names[row.ID] = row.Name
	}
	for i, survivor := range report.Survived {
		report.Survived[i].Name = cmp.Or(names[survivor.ID], survivor.Name)
	}
	for _, died := range report.Died {
		for _, m := range died.Survivors {
			if proc.Running(m.Identity) {
				report.StillRunning = append(report.StillRunning, m.PID)
			}
		}
	}
	report.Calls = rankCalls(readCalls(now, events, from), from, to)
	// Masking is slow, so it waits until the few calls to show have been picked.
	for i, call := range report.Calls {
		report.Calls[i].Text = safetext.Summary(call.Text)
	}
	return report, nil
}

func lastDeathOf(events []model.Event, session string) (model.Event, bool) {
	for _, e := range slices.Backward(events) {
		if e.IsDeath() && slices.ContainsFunc(e.Sessions, func(died model.EventSession) bool { return model.StartsID(session, died.ID) }) {
			return e, true
		}
	}
	return model.Event{}, false
}

func nearestDeath(events []model.Event, at time.Time) (best model.Event, found bool) {
	distance := func(e model.Event) time.Duration { return away(at, cmp.Or(e.After, e.Time).Time, e.Time.Time) }
	for _, e := range events {
		if !e.IsDeath() {
			continue
		}
		if at.IsZero() || distance(e) <= nearby && (!found || distance(e) < distance(best)) {
			best, found = e, true
		}
	}
	return best, found
}

// away is how far a time lies outside a span.
func away(t, from, to time.Time) time.Duration { return max(0, from.Sub(t), t.Sub(to)) }

// survivors replays the history up to the death.
func survivors(events []model.Event, death model.Event) []model.EventSession {
	var started []model.EventSession
	// latestStart has the place in started of each session that is live.
	latestStart := map[string]int{}
	for _, e := range events {
		starts := e.Kind == model.EventStart && e.Time.Before(death.Time.Time)
		ends := (e.Kind == model.EventEnd || e.IsDeath()) && !e.Time.After(death.Time.Add(model.Together))
		if !starts && !ends {
			continue
		}
		for _, subject := range e.Sessions {
			delete(latestStart, subject.ID)
			// Until it named itself, a session went by its pid, and the end of that is never logged.
			for _, pid := range subject.PIDs {
				delete(latestStart, model.PIDRowID(subject.Agent, pid))
			}
			if starts {
				latestStart[subject.ID], started = len(started), append(started, subject)
			}
		}
	}
	live := []model.EventSession{}
	for _, i := range slices.Sorted(maps.Values(latestStart)) {
		live = append(live, started[i])
	}
	return live
}

// readCalls reads every agent's records, and closes the calls of sessions that had ended before the moment.
// Their texts are raw.
func readCalls(now *rows.Result, events []model.Event, moment time.Time) []model.Call {
	// A session that was known only by its pid is in the history under that.
	names, rowIDs := map[string]string{}, map[string][]string{}
	for row := range now.EachRow() {
		id := model.RowID(row.Agent, cmp.Or(row.SessionID, row.Conversation.Likely))
		names[id], rowIDs[id] = row.Name, append(rowIDs[id], row.ID)
	}
	var calls []model.Call
	ends := endsIn(events)
	for _, agent := range now.Agents {
		seen := map[string]bool{}
		for _, root := range now.Roots[agent.Name()] {
			if seen[scan.Resolved(root)] {
				continue
			}
			seen[scan.Resolved(root)] = true
			for _, raw := range agent.Calls(root, moment.Add(-model.LongestCall)) {
				call := model.Call{SessionID: raw.SessionID, SubAgent: raw.SubAgent, Text: raw.Text, Start: model.At(raw.Start), End: model.At(raw.End)}
				call.Outcome = string(raw.Outcome)
				id := model.RowID(agent.Name(), call.SessionID)
				call.Agent, call.Name = agent.Name(), names[id]
				if end, ok := ends.firstAfter(append(rowIDs[id], id), call.Start.Time); ok && (call.End.IsZero() || end.Before(call.End.Time)) && end.Before(moment.Add(-model.Together)) {
					call.End = end
				}
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// sessionEnds has the times at which each session died, ended or was stopped, earliest first.
type sessionEnds map[string][]model.Moment

func endsIn(events []model.Event) sessionEnds {
	ends := sessionEnds{}
	for _, e := range events {
		for _, subject := range e.Sessions {
			end := subject.Time
			if e.Action == model.Stop && e.Outcome == model.Done && slices.ContainsFunc(e.Steps, func(s model.Step) bool { return s.Verb == model.Ask }) {
				end = e.Time
			}
			if !end.IsZero() {
				ends[subject.ID] = append(ends[subject.ID], end)
			}
		}
	}
	for _, times := range ends {
		slices.SortFunc(times, func(a, b model.Moment) int { return a.Compare(b.Time) })
	}
	return ends
}

// firstAfter is the first end after a time of the session that has gone by these ids.
func (ends sessionEnds) firstAfter(ids []string, start time.Time) (first model.Moment, found bool) {
	for _, id := range ids {
		times := ends[id]
		i := sort.Search(len(times), func(i int) bool { return times[i].After(start) })
		if i < len(times) && (!found || times[i].Before(first.Time)) {
			first, found = times[i], true
		}
	}
	return first, found
}

// rankCalls puts first what was running at the moment, and among those what had started last.
func rankCalls(all []model.Call, from, to time.Time) []model.Call {
	calls := []model.Call{}
	for _, call := range all {
		// A death is noticed a little after its cause, by when the call that caused it may have returned.
		pending := !call.Start.After(to) && (call.End.IsZero() || call.End.After(from.Add(-model.Together)))
		call.Open = pending && !agents.Outcome(call.Outcome).NeverRan()
		if pending || away(call.Start.Time, from, to) <= nearby || away(call.End.Time, from, to) <= nearby {
			calls = append(calls, call)
		}
	}
	closed := func(c model.Call) int {
		if c.Open {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(calls, func(a, b model.Call) int {
		return cmp.Or(closed(a)-closed(b), cmp.Compare(away(a.Start.Time, from, to), away(b.Start.Time, from, to)), b.Start.Compare(a.Start.Time))
	})
	return calls[:min(len(calls), maxCalls)]
}

// journal gives the zone, which journalctl and Go can take differently from TZ.
func journal(system string, from, to time.Time) string {
	since, until := from.Add(-time.Second).UTC().Format(time.DateTime), to.Add(2*time.Second).UTC().Format(time.DateTime)
	if system == "darwin" {
		return fmt.Sprintf("log show --start '%s+0000' --end '%s+0000'", since, until)
	}
	return fmt.Sprintf("journalctl --since '%s UTC' --until '%s UTC' -o short-precise", since, until)
}
