package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc/units"
)

const (
	preciseTime     = "15:04:05.000"
	preciseDateTime = time.DateOnly + " " + preciseTime
)

// paragraph is a line of a report. Where it has to be wrapped, its text hangs after its lead.
type paragraph struct {
	lead, text string
	style      textStyle
}

// PostmortemText is a postmortem as the command prints it.
func PostmortemText(report model.Postmortem) string {
	var text strings.Builder
	for _, p := range postmortemParagraphs(report, false) {
		text.WriteString(p.lead + p.text + "\n")
	}
	return text.String()
}

// postmortemParagraphs words a postmortem. For the dashboard it is brief: ids are short, and a call has only its offset.
func postmortemParagraphs(report model.Postmortem, brief bool) []paragraph {
	id := func(s model.EventSession) string {
		if brief {
			return model.ShortID(s.ID)
		}
		return s.ID
	}
	all := []paragraph{{"", timeOfDeath(report) + ": " + units.Count(len(report.Died), "session") + " died.", bad}}
	if len(report.Died) == 0 {
		all[0] = paragraph{"", timeOfDeath(report) + ": no session died.", plain}
	}
	for _, s := range report.Died {
		who := id(s) + textIf(len(s.PIDs) > 0, ", pid "+model.Numbers(s.PIDs))
		all = append(all, paragraph{"  " + s.Time.Local().Format(preciseTime) + "  ", s.Name + " (" + who + "): " + s.Cause, bold})
		if was := strings.TrimPrefix(string(s.State)+prefixed(", ", s.Doing), ", "); was != "" {
			all = append(all, paragraph{"      was: ", was, plain})
		}
		for _, m := range s.Survivors {
			runs := textIf(slices.Contains(report.StillRunning, m.PID), ", which still runs")
			all = append(all, paragraph{"      ", fmt.Sprintf("outlived by pid %d %s%s", m.PID, m.Name, runs), plain})
		}
	}
	if !report.Restart.IsZero() {
		restart := "The machine started again at " + report.Restart.Local().Format(time.DateTime) + "."
		all = append(all, paragraph{}, paragraph{"", restart, caution})
	}
	all = append(all, refusedParagraphs(report.Refused)...)

	var survived, names []paragraph
	for _, s := range report.Survived {
		names = append(names, paragraph{"  ", s.Name + " (" + id(s) + ")", plain})
	}
	if len(names) > 0 {
		survived = append([]paragraph{{}, {"", "Survived:", bold}}, names...)
	}
	calls := []paragraph{{}, {"", "Tool calls around that moment, the open and nearest first:", bold}}
	for _, call := range report.Calls {
		calls = append(calls, callParagraph(call, report.Time.Time, brief))
	}
	if len(report.Calls) == 0 {
		calls = append(calls, paragraph{"  ", "none on record", faint})
	}
	// On a screen the calls come first, since they may hold the cause and the survivors are on the list anyway.
	middle := slices.Concat(survived, calls)
	if brief {
		middle = slices.Concat(calls, survived)
	}
	if len(report.Died) == 0 && len(report.Refused) > 0 {
		return slices.Concat(all, middle)
	}
	const noSender = "Who sent a signal cannot be seen from outside. The system's log of that second (all of it needs sudo):"
	return slices.Concat(all, middle, []paragraph{{}, {"", noSender, faint}, {"  ", report.Journal, plain}})
}

func refusedParagraphs(events []model.Event) (all []paragraph) {
	if len(events) > 0 {
		all = []paragraph{{}, {"", "Signals that a fence refused:", bold}}
	}
	for i, e := range events {
		lead := "  " + e.Time.Local().Format(preciseTime) + "  "
		all = append(all, paragraph{lead, model.Names(e.Sessions) + ": " + e.Refused.Summary(), caution})
		// One sender's signals are listed together, with the sender after the last.
		if i+1 < len(events) && events[i+1].Refused.Sender == e.Refused.Sender {
			continue
		}
		for _, line := range e.Refused.Lineage() {
			all = append(all, paragraph{"      ", line, plain})
		}
	}
	return all
}

func timeOfDeath(report model.Postmortem) string {
	at := report.Time.Local().Format(preciseDateTime)
	when := "At " + at
	if !report.After.IsZero() {
		when = "Between " + report.After.Local().Format(preciseDateTime) + " and " + at + ", while nobody watched"
	}
	return when + textIf(report.Unseen, " or later, while nobody watched")
}

func callParagraph(call model.Call, moment time.Time, brief bool) paragraph {
	state, style := "done", plain
	switch {
	case agents.Outcome(call.Outcome).NeverRan():
		state = call.Outcome
	case call.Open:
		state, style = "open", caution
	case call.Start.After(moment):
		state = "later"
	}
	who := call.Agent + " " + cmp.Or(call.Name, "session") + " " + call.SessionID[:min(8, len(call.SessionID))]
	who += textIf(call.SubAgent, ", sub-agent")
	offset := call.Start.Sub(moment)
	lead := fmt.Sprintf("  %s  %10s  %-10s  ", call.Start.Local().Format(preciseTime), offsetText(offset, 3), state)
	if brief {
		lead = fmt.Sprintf("  %8s  %-5s  ", offsetText(offset, 1), state)
	}
	return paragraph{lead, call.Text + "  (" + who + ")", style}
}

// offsetText gives a call's distance from a death in seconds. A call that had been open for long gets minutes, hours or days.
func offsetText(offset time.Duration, decimals int) string {
	if offset <= -10*time.Minute {
		return "-" + units.Span(-offset)
	}
	return fmt.Sprintf("%+.*fs", decimals, offset.Seconds())
}
