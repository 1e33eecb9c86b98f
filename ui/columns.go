package ui

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"agentwall/model"
	"agentwall/proc/tmux"
)

// column is one column of the list. Its width follows from the screen's and never from its rows, so that nothing jumps.
type column struct {
	title string
	// meaning is the column's line in the help.
	meaning string
	// least is its width up to 80 cells. From there it gains a cell for each growsEvery that the screen gains, up to most.
	least, most, growsEvery int
	// narrowWidth, if set, is its width on a narrow screen.
	narrowWidth int
	need        need
	right       bool
	text        func(entry) string
	style       func(entry) textStyle
	// cut, if set, shortens a text in place of clip.
	cut func(e entry, text string, cells int) string
	// wanted, if set, says whether the column makes sense for this wall and this grouping.
	wanted func(*list) bool
	// sortedBy, if set, is the order under which the column is needed even on a small screen.
	sortedBy int
	// width is set by layOutColumns.
	width int
}

// need ranks columns for a screen that cannot hold them all. Within a rank, those on the left come first.
type need int

const (
	// always is for the columns of even a narrow screen.
	always need = iota
	// vital is for those that come next, and important and useful follow as the room allows.
	vital
	important
	useful
	// extra is for those that are added only once the note has ample room.
	extra
)

func quiet(entry) textStyle { return faint }

// whole lets a rare long word push the next cells of its own row aside, so that other rows need keep no room for it.
func whole(_ entry, text string, _ int) string { return text }

var (
	nameColumn = column{
		title: "SESSION", least: 13, most: 32, growsEvery: 12, text: entry.name, cut: entry.cutName,
		meaning: "its title, or else its folder. Rows of one name end with a part of their id, as #7be1. ^ is pinned",
	}
	projectColumn = column{
		title: "PROJECT", least: 7, most: 20, growsEvery: 16, need: important,
		cut:     func(_ entry, label string, cells int) string { return ShortProject(label, cells) },
		text:    func(e entry) string { return cmp.Or(e.project, "-") },
		wanted:  func(l *list) bool { return l.grouping != byProject },
		meaning: "its git repository, with all its worktrees and submodules, or else its folder",
	}
	hostColumn = column{
		title: "HOST", least: 8, most: 12, growsEvery: 20, text: func(e entry) string { return e.Host },
		wanted:  func(l *list) bool { return l.hasOtherHosts && l.grouping != byHost },
		meaning: "the machine that it runs on, when the wall has others",
	}
	userColumn = column{
		title: "USER", least: 6, most: 8, growsEvery: 20, need: vital, text: func(e entry) string { return e.User },
		wanted:  func(l *list) bool { return l.hasOtherUsers && l.grouping != byUser },
		meaning: "whose it is, when the wall has other users",
	}
	agentColumn = column{
		title: "AGENT", least: 8, most: 10, growsEvery: 10, need: useful, text: func(e entry) string { return e.Agent }, cut: whole,
		meaning: "the program, or pidfile for a plain lock",
	}
)

// columns are those of the list, from left to right. A new one needs only its entry here.
var columns = []column{
	nameColumn, projectColumn, hostColumn, userColumn, agentColumn,
	{
		title: "OWNER", least: 10, most: 12, growsEvery: 10, need: vital, cut: whole,
		text:    func(e entry) string { return e.Status.Label() },
		style:   func(e entry) textStyle { return statusStyle(e.Status) },
		meaning: "whether the process that claims the session is really there",
	},
	{
		title: "STATE", least: 8, most: 9, growsEvery: 10, narrowWidth: len(model.Inconclusive),
		text: entry.state, style: entry.stateStyle, cut: whole,
		meaning: "what it is doing, or its most pressing flag",
	},
	{title: "FOR", least: 3, right: true, text: entry.age, cut: whole, meaning: "how long it has been in that state"},
	costColumn,
	{
		title: "BRANCH", least: 10, most: 24, growsEvery: 20, need: extra, text: func(e entry) string { return e.Branch }, style: quiet,
		meaning: "what is checked out in its folder",
	},
	{
		title: "CTX", least: 4, need: extra, right: true, cut: whole, style: entry.contextStyle,
		text:    func(e entry) string { return cmp.Or(e.ContextUse(), "-") },
		meaning: "how full its context window is, or its tokens if the window's size is not known",
	},
	{
		title: "MEM", least: 4, need: extra, right: true, cut: whole, sortedBy: byMemory,
		text:    func(e entry) string { return cmp.Or(e.memory(), "-") },
		meaning: "the memory of the agent and all that it started",
	},
	{
		title: "PORTS", least: 6, most: 13, growsEvery: 90, need: extra, text: func(e entry) string { return ports(e.Ports) }, cut: cutPorts,
		meaning: "the ports on which its processes listen. + stands for more",
	},
	{
		title: "PANE", least: 8, most: 16, growsEvery: 50, need: extra, text: func(e entry) string { return paneLabel(e.Pane) }, style: quiet,
		cut:     func(_ entry, text string, cells int) string { return clipLeft(text, cells) },
		meaning: "the pane that shows it",
	},
	{
		title: "MODEL", least: 10, most: 18, growsEvery: 50, need: extra, style: quiet,
		text:    func(e entry) string { return strings.TrimPrefix(e.Model, "claude-") },
		meaning: "the model that answered last",
	},
	{
		title: "CPU", least: 4, need: extra, right: true, text: cpuPercent, cut: whole, sortedBy: byCPU,
		meaning: "what the agent and all that it started use, where 100% is one core",
	},
}

// recentColumns are those of the conversations that are over.
var recentColumns = []column{
	nameColumn, projectColumn, hostColumn, userColumn, agentColumn,
	{title: "AGO", least: 3, right: true, text: entry.age, cut: whole, meaning: "among the recent, how long it has been over"},
	{
		title: "ENDED", least: 20, most: 40, growsEvery: 4, need: vital, text: func(e entry) string { return HowItEnded(*e.Session) },
		meaning: "among the recent, how it ended",
	},
	{
		title: "FOLDER", least: 16, most: 40, growsEvery: 5, need: extra, text: func(e entry) string { return Tilde(e.Cwd) }, style: quiet,
		cut:     func(_ entry, text string, cells int) string { return clipLeft(text, cells) },
		meaning: "among the recent, where it ran",
	},
}

// The note is the last column, and takes the room that the others leave.
var (
	noteColumn = column{
		title:   "NOW",
		meaning: `its question, cause or command, or its last reply in "quotes". On a wide screen, bars show recent CPU use`,
	}
	recentNoteColumn = column{title: "LAST PROMPT", meaning: "among the recent, what you said last"}
)

// ShortProject fits a project's label into a width.
// It keeps some of both halves of a label such as "work/api", since either alone would fit another project.
func ShortProject(label string, cells int) string {
	above, name := path.Split(label)
	if above == "" || width(label) <= cells {
		return clip(label, cells)
	}
	name = clip(name, max(cells/2, cells-width(above)))
	return clipLeft(above, cells-width(name)) + name
}

// cutPorts leaves out whole ports, since part of a number would read as another port.
func cutPorts(e entry, text string, cells int) string {
	for n := len(e.Ports) - 1; width(text) > cells && n > 0; n-- {
		text = ports(e.Ports[:min(n, cells)]) + "+"
	}
	return text
}

func paneLabel(pane *tmux.Pane) string {
	if pane == nil {
		return ""
	}
	return pane.Label
}

func ports(numbers []int) string {
	var words []string
	for _, port := range numbers {
		words = append(words, fmt.Sprint(":", port))
	}
	return strings.Join(words, " ")
}
