package ui

import (
	"fmt"
	"slices"
	"strings"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/units"
)

// headerLine ends with today's cost, for which the rest makes room.
func headerLine(snapshot model.Snapshot, options Options, cells int) string {
	today := todayFigure(snapshot.TotalSpending(), cells)
	room := cells - width(today) - 2
	if today == "" || room < cells/2 {
		return countsAndLoad(snapshot, options, cells)
	}
	return fit(countsAndLoad(snapshot, options, room), room) + "  " + today
}

// countsAndLoad has the host and its counts on the left, and its load on the right.
func countsAndLoad(snapshot model.Snapshot, options Options, cells int) string {
	t := snapshot.Tally()
	title := bold.Render(snapshot.Host)
	for _, label := range []string{options.Label, textIf(options.ReadOnly, "read-only")} {
		if label != "" {
			title += " " + caution.Render(label)
		}
	}
	counts := tallyWords(t)
	if n := len(unreachablePeers(snapshot)); n > 0 {
		counts = slices.Insert(counts, 0, caution.Render(fmt.Sprint(n, " unreachable")))
	}
	left := title + "  " + units.Count(t.Sessions, "session")
	// Locks are counted where that leaves room for the word on the watcher.
	locks := ", " + units.Count(t.Locks, "lock")
	if t.Locks > 0 && width(left+locks+": "+strings.Join(counts, "  ")+"  no watcher") <= cells {
		left += locks
	}
	if len(counts) > 0 {
		left += ": " + strings.Join(counts, "  ")
		// If the line is too long, drop the total, and then whole counts, the least pressing first.
		for ; width(left) > cells && len(counts) > 0; counts = counts[:len(counts)-1] {
			left = title + "  " + strings.Join(counts, "  ")
		}
	}
	for _, right := range loadFigures(snapshot) {
		if line := spread(left, faint.Render(right), cells); line != left {
			return line
		}
	}
	return left
}

func tallyWords(t model.Tally) []string {
	var words []string
	for _, part := range []struct {
		count int
		word  string
		style textStyle
	}{
		{t.Down, "down", bad}, {t.Duplicate, "duplicate", bad}, {t.Orphan, "orphan", bad},
		{t.Failed, "failed", troubleStyle(model.TurnFailed)}, {t.Limited, "limited", troubleStyle(model.Limited)},
		{t.Stalled, "stalled", troubleStyle(model.Stalled)}, {t.Runaway, "runaway", troubleStyle(model.Runaway)},
		{t.Waiting, "waiting", stateStyle(model.Waiting)}, {t.Finished, "finished", troubleStyle(model.Finished)},
		{t.Working, "working", active},
	} {
		if part.count > 0 {
			words = append(words, part.style.Render(fmt.Sprint(part.count, " ", part.word)))
		}
	}
	return words
}

// loadFigures are the right end of the header, from the longest form to the shortest.
func loadFigures(snapshot model.Snapshot) []string {
	load := snapshot.Load
	if load.MemTotal == 0 {
		return nil
	}
	busy, memory := loadWords(load)
	watcher := "no watcher"
	if snapshot.Watching {
		watcher = "watcher on"
	}
	return []string{watcher + "  " + busy, watcher + "  " + memory, watcher}
}

func loadWords(load proc.Load) (all, memory string) {
	memory = fmt.Sprintf("mem %s/%s", units.Size(load.MemUsed), units.Size(load.MemTotal))
	return fmt.Sprintf("cpu %.0f%%  load %.1f  %s", load.CPU, load.Load1, memory), memory
}
