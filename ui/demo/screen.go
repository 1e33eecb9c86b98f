package demo

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"agentwall/proc/safetext"
)

// screen is a stand-in's terminal. Its dialog and input box have the shape of Claude Code's, and take the same keys.
type screen struct {
	*conversation
	// begin is called once the terminal takes keys.
	begin         func() error
	draft         []rune
	width, height int
	err           error
}

func runScreen(ctx context.Context, c *conversation, begin func() error) error {
	s := &screen{conversation: c, begin: begin, width: 80, height: 24}
	_, err := tea.NewProgram(s, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(10)).Run()
	if s.err != nil || ctx.Err() != nil {
		return s.err
	}
	return err
}

func (s *screen) Init() tea.Cmd { return s.quitOn(s.begin()) }

func (s *screen) quitOn(err error) tea.Cmd {
	if s.err = err; err != nil {
		return tea.Quit
	}
	return nil
}

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.width, s.height = max(10, msg.Width), max(1, msg.Height)
	case tea.PasteMsg:
		s.write(strings.ReplaceAll(msg.Content, "\r", "\n"))
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" {
			return s, tea.Quit
		}
		return s, s.quitOn(s.press(msg))
	}
	return s, nil
}

func (s *screen) press(msg tea.KeyPressMsg) error {
	switch key := msg.String(); {
	case s.status == waiting && (key == "1" || key == "enter"):
		return s.allow()
	case s.status == waiting && key == "2", s.status != idle && key == "esc":
		return s.breakOff()
	case s.status == idle && key == "enter" && len(s.draft) > 0:
		prompt := string(s.draft)
		s.draft = nil
		return s.takePrompt(prompt)
	case key == "backspace":
		s.draft = s.draft[:max(0, len(s.draft)-1)]
	default:
		s.write(msg.Text)
	}
	return nil
}

func (s *screen) write(text string) {
	if s.status != waiting {
		s.draft = append(s.draft, []rune(text)...)
	}
}

func (s *screen) View() tea.View {
	rule, dashes := strings.Repeat("─", s.width), strings.Repeat("╌", s.width)
	input := "❯\u00a0" + strings.ReplaceAll(string(s.draft), "\n", "\n  ")
	foot := []string{rule, input, rule, "  ? for shortcuts"}
	switch s.status {
	case waiting:
		foot = []string{
			rule, " Bash command", "", dashes, " " + s.command, dashes,
			" Do you want to proceed?", " ❯ 1. Yes", "   2. No", "", " esc to cancel",
		}
	case busy:
		foot = []string{"✻ Working…", "", rule, input, rule, "  esc to interrupt"}
	case idle:
	}
	var lines []string
	for line := range strings.SplitSeq(strings.Join(s.said, "\n")+"\n"+strings.Join(foot, "\n"), "\n") {
		lines = append(lines, strings.Split(ansi.Wrap(safetext.Clean(line), s.width, ""), "\n")...)
	}
	lines = lines[max(0, len(lines)-s.height):]
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	if s.status != waiting && len(lines) >= 3 {
		view.Cursor = tea.NewCursor(max(2, ansi.StringWidth(lines[len(lines)-3])), len(lines)-3)
	}
	return view
}
