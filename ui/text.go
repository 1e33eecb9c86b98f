package ui

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// width spares plain ASCII, which most cells are, the search for grapheme clusters.
func width(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return ansi.StringWidth(text)
	}
	return len(text)
}

// clip cuts text to a width, with an ellipsis.
func clip(text string, cells int) string {
	if cells <= 0 {
		return ""
	}
	// No text is wider than it has bytes.
	if len(text) <= cells {
		return text
	}
	return ansi.Truncate(text, cells, "…")
}

// clipLeft keeps the end of a text, which is what tells paths apart.
func clipLeft(text string, cells int) string {
	if over := width(text) - cells; over > 0 {
		return clip(ansi.TruncateLeft(text, over+1, "…"), cells)
	}
	return text
}

// fit makes text exactly this wide, flush left.
func fit(text string, cells int) string {
	text = clip(text, cells)
	return text + strings.Repeat(" ", max(0, cells-width(text)))
}

// fitRight makes text exactly this wide, flush right.
func fitRight(text string, cells int) string {
	text = clip(text, cells)
	return strings.Repeat(" ", max(0, cells-width(text))) + text
}

// spread puts one text at each end of a line. The right text is dropped if there is no room.
func spread(left, right string, cells int) string {
	if gap := cells - width(left) - width(right); gap >= 2 {
		return left + strings.Repeat(" ", gap) + right
	}
	return left
}

// hang wraps text after a lead, with later lines indented under the first.
func hang(lead, text string, cells int) []string {
	// Wrap breaks at any hyphen, which would cut flags and paths.
	const unbreakable = "\u2011"
	wrapped := ansi.Wrap(strings.ReplaceAll(text, "-", unbreakable), max(10, cells-width(lead)), "")
	lines := strings.Split(strings.ReplaceAll(wrapped, unbreakable, "-"), "\n")
	for i := range lines {
		lines[i] = lead + lines[i]
		if i == 0 {
			lead = strings.Repeat(" ", width(lead))
		}
	}
	return lines
}

// pad makes lines exactly this many.
func pad(lines []string, height int) []string {
	height = max(0, height)
	return append(lines[:min(len(lines), height)], make([]string, max(0, height-len(lines)))...)
}

// scroll is how many lines of a long text lie above the view.
type scroll int

func (s *scroll) by(lines int) { *s += scroll(lines) }

func (s *scroll) toTop() { *s = 0 }

// window brings the position into range and returns the lines in view. If more follow, the last line names the key for them.
func (s *scroll) window(lines []string, height int, key string) []string {
	if height <= 0 {
		return nil
	}
	top := max(0, min(int(*s), len(lines)-height))
	*s = scroll(top)
	shown := slices.Clone(lines[top:min(len(lines), top+height)])
	if more := len(lines) - top - height; more > 0 && height > 1 {
		shown[height-1] = faint.Render(fmt.Sprintf("  … %d more lines (%s)", more+1, key))
	}
	return shown
}

// rule is a line across the screen with a title in it.
func rule(title string, cells int) string {
	title = clip(title, cells-4)
	return faint.Render("─ ") + title + faint.Render(" "+strings.Repeat("─", max(0, cells-width(title)-3)))
}

// boxed puts a frame with a title around lines, which have four cells less than the box.
func boxed(frame textStyle, title string, content []string, cells int) []string {
	title = clip(title, cells-6)
	fill := strings.Repeat("─", max(0, cells-width(title)-5))
	lines := []string{frame.Render("╭─ ") + bold.Render(title) + frame.Render(" "+fill+"╮")}
	for _, line := range content {
		lines = append(lines, frame.Render("│ ")+fit(line, max(1, cells-4))+frame.Render(" │"))
	}
	return append(lines, frame.Render("╰"+strings.Repeat("─", max(0, cells-2))+"╯"))
}

// Tilde writes a path with ~ for the home.
func Tilde(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+"/") {
		return "~" + path[len(home):]
	}
	return path
}

// ShortPath fits a path into a width, and keeps its end.
func ShortPath(path string, cells int) string { return clipLeft(Tilde(path), cells) }

// Places lists folders.
func Places(paths []string) string {
	var short []string
	for _, path := range paths {
		short = append(short, Tilde(path))
	}
	return strings.Join(short, ", ")
}

// timeOfDay includes the date if that is not today's.
func timeOfDay(t, now time.Time) string {
	t, now = t.Local(), now.Local()
	if t.YearDay() != now.YearDay() || t.Year() != now.Year() {
		return t.Format("Jan 2 15:04:05")
	}
	return t.Format(time.TimeOnly)
}

// styled styles each line by itself, so that any of them can be shown without the others.
func styled(style textStyle, lines []string) []string {
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

// textIf is for a part of a line that only sometimes applies.
func textIf(applies bool, text string) string {
	if applies {
		return text
	}
	return ""
}

// prefixed puts a prefix before a text, unless the text is empty.
func prefixed(prefix, text string) string { return textIf(text != "", prefix+text) }
