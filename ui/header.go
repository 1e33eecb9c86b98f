package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/units"
)

// noticeLife is how long the outcome of a key stays on the screen.
const noticeLife = 8 * time.Second

// notice is a passing message.
type notice struct {
	text  string
	style lipgloss.Style
	at    time.Time
}

func (d *dashboard) tell(style lipgloss.Style, text string) {
	d.notice = notice{text: text, style: style, at: d.clock()}
}

func (d *dashboard) header() string {
	t := d.snapshot.Tally()
	title := bold.Render(d.snapshot.Host)
	for _, label := range []string{d.options.Label, model.Either(d.options.ReadOnly, "read-only", "")} {
		if label != "" {
			title += " " + caution.Render(label)
		}
	}
	counts := tallyWords(t)
	if n := len(d.unheard()); n > 0 {
		counts = slices.Insert(counts, 0, caution.Render(fmt.Sprint(n, " unreachable")))
	}
	left := title + "  " + units.Count(t.Sessions, "session")
	// Locks are counted where that leaves room for the word on the watcher.
	if locks := ", " + units.Count(t.Locks, "lock"); t.Locks > 0 && width(left+locks+": "+strings.Join(counts, "  ")+"  no watcher") <= d.width {
		left += locks
	}
	if len(counts) > 0 {
		left += ": " + strings.Join(counts, "  ")
		// The total gives way first, and then whole counts, the least pressing first.
		for ; width(left) > d.width && len(counts) > 0; counts = counts[:len(counts)-1] {
			left = title + "  " + strings.Join(counts, "  ")
		}
	}
	for _, right := range d.figures() {
		if line := spread(left, faint.Render(right), d.width); line != left {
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
		style lipgloss.Style
	}{{t.Down, "down", bad}, {t.Duplicate, "duplicate", bad}, {t.Waiting, "waiting", stateStyle(model.Waiting)}, {t.Working, "working", active}} {
		if part.count > 0 {
			words = append(words, part.style.Render(fmt.Sprint(part.count, " ", part.word)))
		}
	}
	return words
}

// figures are the right end of the header, from the longest form to the shortest.
func (d *dashboard) figures() []string {
	load := d.snapshot.Load
	if load.MemTotal == 0 {
		return nil
	}
	busy, memory := loadWords(load)
	watcher := model.Either(d.snapshot.Watching, "watcher on", "no watcher")
	return []string{watcher + "  " + busy, watcher + "  " + memory, watcher}
}

func loadWords(load proc.Load) (all, memory string) {
	memory = fmt.Sprintf("mem %s/%s", units.Size(load.MemUsed), units.Size(load.MemTotal))
	return fmt.Sprintf("cpu %.0f%%  load %.1f  %s", load.CPU, load.Load1, memory), memory
}

// banner is the line under the header: the most pressing thing to say, if there is any.
func (d *dashboard) banner() []string {
	problems, unheard := d.snapshot.Problems, d.unheard()
	switch headline := d.snapshot.Headline; {
	case len(d.running) > 0:
		var jobs []string
		for _, job := range d.running {
			jobs = append(jobs, job.progress())
		}
		return []string{active.Render("… " + strings.Join(jobs, "; "))}
	case d.notice.text != "" && d.clock().Sub(d.notice.at) < noticeLife:
		// The advice in an outcome comes last, so a long one gets more lines where there is room.
		lines := hang("", d.notice.text, d.width)
		if most := max(1, min(3, d.height/8)); len(lines) > most {
			lines = append(lines[:most-1], strings.Join(lines[most-1:], " "))
		}
		return styled(d.notice.style, lines)
	case headline != nil:
		return []string{d.pointer(bad, "! "+stamp(headline.Time.Time, d.now())+" "+headline.Message)}
	case len(unheard) == 1:
		return []string{d.pointer(caution, "~ "+unheard[0].Via+" is "+d.silence(unheard[0]))}
	case len(unheard) > 1:
		return []string{d.pointer(caution, fmt.Sprintf("~ %s and %d more are unreachable; %[1]s: %[3]s", unheard[0].Via, len(unheard)-1, unheard[0].Reason))}
	case len(problems) == 1:
		return []string{d.pointer(caution, "! "+problems[0].String())}
	case len(problems) > 1:
		return []string{d.pointer(caution, fmt.Sprintf("! %d problems: %s", len(problems), problems[0]))}
	case d.onWall() || d.height > d.list.height()+3:
		// The line is kept while there is room, so that a message does not push the list down.
		return []string{""}
	}
	return nil
}

func (d *dashboard) pointer(style lipgloss.Style, text string) string {
	const more = "e: events"
	return spread(style.Render(clip(text, d.width-len(more)-2)), faint.Render(more), d.width)
}
