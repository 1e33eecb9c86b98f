package claude

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc/screen"
)

const solidLine, dashedLine = "─", "╌"

// nameLine is the solid line with the session's name, which closes the dialog of a session that has one.
var nameLine = regexp.MustCompile(`^─+ .+ ─+$`)

// dialog is a permission prompt. Under a solid line it has a heading, then its subject between two dashed lines, then the choices.
type dialog struct{ heading, subject, choices []string }

// findDialog reads the dialog at the foot of a screen. Where none is open, the last solid line is that of the input box.
func findDialog(shown screen.Screen) (dialog, bool) {
	isDashed := func(line string) bool { return shown.IsRule(line, dashedLine) }
	end := shown.Bottom() + 1
	if end > 0 && nameLine.MatchString(shown.Lines[end-1]) {
		end--
	}
	top := shown.LastRow(end, func(line string) bool { return shown.IsRule(line, solidLine) })
	lower := shown.LastRow(end, isDashed)
	upper := shown.LastRow(lower, isDashed)
	if top < 0 || upper <= top+1 || shown.LastRow(upper, isDashed) > top {
		return dialog{}, false
	}
	return dialog{shown.Lines[top+1 : upper], shown.Lines[upper+1 : lower], shown.Lines[lower+1 : end]}, true
}

func answerKey(shown screen.Screen, request locks.Request, allow bool) (string, error) {
	d, found := findDialog(shown)
	switch {
	case !found:
		return "", &agents.Obstacle{Reason: "its screen shows no whole permission prompt"}
	case !d.isAbout(gjson.Parse(request.Call)):
		return "", &agents.Obstacle{Reason: "the prompt on its screen cannot be matched with this request"}
	// With the choice moved or being amended, a digit could be typed into a note.
	case !slices.Contains(d.choices, " ❯ 1. Yes") || !strings.HasSuffix(strings.ToLower(squeezed(d.choices...)), "esctocancel"):
		return "", &agents.Obstacle{Reason: `its prompt does not stand at a plain "1. Yes", so someone may be answering it`}
	case allow:
		return "1", nil
	}
	return "Escape", nil
}

// isAbout reports that the dialog shows this call. It is false for any tool whose dialog is not known.
func (d dialog) isAbout(call gjson.Result) bool {
	input := call.Get("input")
	path := input.Get("file_path").Str
	switch tool := call.Get("name").Str; {
	case tool == "Bash":
		return d.isAboutCommand(input.Get("command").Str)
	case tool == "WebFetch":
		return d.isTitled("Fetch") && screen.Spells(d.subject, "url: "+input.Get("url").Str+"\nprompt: "+input.Get("prompt").Str)
	case strings.HasPrefix(tool, "mcp__"):
		// The heading is like "files — Write note Tool: (MCP)", and the input is shown much as JSON is.
		name := strings.ToLower(bareWords(strings.TrimPrefix(tool, "mcp__")) + "Tool(MCP)")
		return d.isTitled("Tool use") && strings.ToLower(bareWords(d.heading[1:]...)) == name &&
			bareWords(d.subject...) == bareWords(input.Raw)
	case tool == "Read":
		shown, isRead := strings.CutPrefix(squeezed(d.subject...), "Read(")
		shown, _, _ = strings.Cut(strings.TrimSuffix(shown, ")"), "·")
		return d.isTitled("Read file") && isRead && isPath(shown, path)
	case tool == "Write" && d.isTitled("Create file"):
		return isPath(squeezed(d.heading[1:]...), path) && screen.Spells(withoutNumbers(d.subject), input.Get("content").Str)
	case tool == "Write":
		return d.isTitled("Overwrite file") && isPath(squeezed(d.heading[1:]...), path) && d.addsOnlyFrom(input.Get("content").Str)
	case tool == "Edit":
		return d.isTitled("Edit file") && isPath(squeezed(d.heading[1:]...), path) &&
			d.showsEdit(input.Get("old_string").Str, input.Get("new_string").Str)
	}
	return false
}

func (d dialog) isTitled(title string) bool { return strings.HasPrefix(d.heading[0], " "+title) }

// isAboutCommand takes off the bar that stands beside a command of several rows.
func (d dialog) isAboutCommand(command string) bool {
	rows := slices.Clone(d.subject)
	for i := range rows {
		rows[i] = strings.TrimPrefix(rows[i], " │")
	}
	return d.isTitled("Bash command") && command != "" && screen.Spells(rows, command)
}

// isPath compares a path with its short form, which starts from the session's folder or from the home.
func isPath(short, path string) bool {
	for _, step := range []string{"~/", "../"} {
		for strings.HasPrefix(short, step) {
			short = short[len(step):]
		}
	}
	return short != "" && (short == squeezed(path) || strings.HasSuffix(squeezed(path), "/"+short))
}

var lineNumber = regexp.MustCompile(`^ *\d+`)

// withoutNumbers takes the column of line numbers off a file or a diff.
func withoutNumbers(rows []string) (bare []string) {
	for _, row := range rows {
		bare = append(bare, row[min(len(row), len(lineNumber.FindString(rows[0]))+1):])
	}
	return bare
}

// diffRows are the rows of the dialog's diff that have one of some marks, without it.
func (d dialog) diffRows(marks string) (rows []string) {
	for _, row := range withoutNumbers(d.subject) {
		if row != "" && strings.Contains(marks, row[:1]) {
			rows = append(rows, row[1:])
		}
	}
	return rows
}

func (d dialog) addsOnlyFrom(content string) bool {
	whole := squeezed(content)
	return !slices.ContainsFunc(d.diffRows("+"), func(row string) bool { return !strings.Contains(whole, squeezed(row)) })
}

// showsEdit reports that the diff has each line that an edit changes, on the right side.
func (d dialog) showsEdit(before, after string) bool {
	showsChanged := func(text, other, marks string) bool {
		side, kept := squeezed(d.diffRows(marks)...), strings.Split(other, "\n")
		return !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
			return !slices.Contains(kept, line) && !strings.Contains(side, squeezed(line))
		})
	}
	return showsChanged(before, after, "- ") && showsChanged(after, before, "+ ")
}

var punctuation = regexp.MustCompile(`["'{},:_—│-]`)

// bareWords is squeezed without the punctuation that Claude Code adds to a name or a value, or takes from it.
func bareWords(texts ...string) string { return punctuation.ReplaceAllString(squeezed(texts...), "") }

// squeezed joins texts without any of their blanks, so that it does not matter where they were wrapped.
func squeezed(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, " ")), "")
}
