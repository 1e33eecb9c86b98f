package ui

import (
	"strings"
	"time"

	"agentwall/model"
	"agentwall/proc/units"
)

// leadLines are what a person must decide on: the open request or the cause, and then what was said and done last.
func leadLines(row model.Session, snapshot model.Snapshot, cells int) []string {
	now := snapshot.Time.Time
	if row.Has(model.Unreachable) {
		peer, _ := peerOf(snapshot, row.Via)
		lines := labelled("host", cells, row.Via+" is "+outage(peer, now))
		return append(lines, labelled("was", cells, lastState(row)+" when last seen", row.Doing)...)
	}
	lines := append(requestLines(row, cells), causeLines(row, now, cells)...)
	if row.Has(model.StraySignal) {
		lines = append(lines, fenceLines(row, now, cells)...)
	}
	lines = append(lines, labelled("prompt", cells, row.LastPrompt)...)
	if len(row.WholeReply) > 0 {
		lines = append(lines, labelled("reply", cells, strings.Join(row.WholeReply, "\n"))...)
	} else {
		lines = append(lines, labelled("reply", cells, row.LastReply)...)
	}
	for i, call := range row.LastCalls {
		lines = append(lines, clip(label(textIf(i == 0, "calls"))+call, cells))
	}
	return lines
}

// requestLines are all of what a waiting row asks. A line that had to be wrapped is marked, since in a command a break means much.
func requestLines(row model.Session, cells int) []string {
	if row.State != model.Waiting || row.Has(model.Unreachable) {
		return nil
	}
	if row.Request == nil {
		return labelled("asks", cells, row.Doing)
	}
	return wholeText(" "+stateStyle(model.Waiting).Render(fit("asks", labelWidth)), row.Request.Text, cells)
}

// wholeText lays out a request or a prompt after a label. "…" tells a line that is only wrapped from a new one.
func wholeText(lead, text string, cells int) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		for _, part := range hang("", line, cells-width(lead)) {
			lines, lead = append(lines, lead+part), label(fitRight("… ", labelWidth))
		}
		lead = label("")
	}
	return lines
}

func causeLines(row model.Session, now time.Time, cells int) []string {
	switch trouble := row.Trouble(); {
	case row.Status == model.Live && row.InTrouble():
		resets := row.Resets(now)
		if left := row.ResetsAt.Sub(now); resets != "" && left > 0 {
			resets += ", in " + units.Span(left)
		}
		lead := " " + troubleStyle(trouble).Render(fit(string(trouble), labelWidth))
		lines := hang(lead, strings.TrimPrefix(row.Cause+prefixed("; ", resets), "; "), cells)
		return append(lines, labelled("doing", cells, textIf(row.State != model.Waiting, row.Doing))...)
	case row.Status != model.Live:
		return append(labelled("cause", cells, row.Cause), labelled("was on", cells, textIf(!row.Lock, row.Doing))...)
	}
	return labelled("doing", cells, textIf(row.State != model.Waiting && !row.Lock, row.Doing))
}

// fenceLines say what a row's fence has refused, and who sent the last of it.
func fenceLines(row model.Session, now time.Time, cells int) []string {
	switch {
	case row.Fence == nil:
		return nil
	case row.Fence.Last == nil:
		return labelled("fence", cells, "no signal refused")
	}
	last := row.Fence.Last
	inAll := textIf(row.Fence.Refused > 1, units.Count(row.Fence.Refused, "signal")+" in all")
	lines := labelled("fence", cells, timeOfDay(last.Time.Time, now)+" "+caution.Render(strings.TrimPrefix(last.Summary(), "the fence ")), inAll)
	for _, line := range last.Lineage() {
		lines = append(lines, clip(label("")+line, cells))
	}
	return lines
}

// verdictLeads reports a row of which the verdict on its owner is the main thing to know.
func verdictLeads(row model.Session) bool {
	return row.Lock || row.Status != model.Live && row.Cause == ""
}
