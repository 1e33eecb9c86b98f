package ui

import (
	"fmt"
	"strings"
	"time"

	"agentwall/model"
)

// noticeLife is how long the outcome of a key stays on the screen.
const noticeLife = 8 * time.Second

// banner is the line under the header. It holds the notice, a passing message about the last key.
type banner struct {
	notice string
	style  textStyle
	toldAt time.Time
}

func (b *banner) tell(style textStyle, text string, now time.Time) {
	*b = banner{text, style, now}
}

func (b *banner) clearNotice() { b.notice = "" }

// lines give the most pressing thing to say, if there is any. Progress describes the actions under way.
func (b *banner) lines(snapshot model.Snapshot, progress, massDeathKey string, now time.Time, screen size) []string {
	switch {
	case progress != "":
		return []string{active.Render("… " + progress)}
	case b.notice != "" && now.Sub(b.toldAt) < noticeLife:
		// The advice in an outcome comes last, so a long notice gets more lines where there is room.
		lines := hang("", b.notice, screen.width)
		if most := max(1, min(3, screen.height/8)); len(lines) > most {
			lines = append(lines[:most-1], strings.Join(lines[most-1:], " "))
		}
		return styled(b.style, lines)
	}
	warning, style := worstWarning(snapshot)
	if warning == "" {
		return nil
	}
	more := "e: events"
	if snapshot.Headline != nil {
		more = massDeathKey + ": what happened"
	}
	return []string{spread(style.Render(clip(warning, screen.width-len(more)-2)), faint.Render(more), screen.width)}
}

// worstWarning sums up what the events page has in full: a mass death, unreachable peers, or problems.
func worstWarning(snapshot model.Snapshot) (string, textStyle) {
	problems, lost, now := snapshot.Problems, unreachablePeers(snapshot), snapshot.Time.Time
	switch headline := snapshot.Headline; {
	case headline != nil:
		return "! " + timeOfDay(headline.Time.Time, now) + " " + headline.Message, bad
	case len(lost) == 1:
		return "~ " + lost[0].Via + " is " + outage(lost[0], now), caution
	case len(lost) > 1:
		return fmt.Sprintf("~ %s and %d more are unreachable; %[1]s: %[3]s", lost[0].Via, len(lost)-1, lost[0].Reason), caution
	case len(problems) == 1:
		return "! " + problems[0].String(), caution
	case len(problems) > 1:
		return fmt.Sprintf("! %d problems: %s", len(problems), problems[0]), caution
	}
	return "", plain
}
