package ui

import (
	"context"

	tea "charm.land/bubbletea/v2"
)

// painted is the dashboard as Bubble Tea runs it. After each message, the display follows the dashboard.
type painted struct {
	*dashboard
	display *display
	cores   *cores
}

// newProgram leaves the keys and the commands to Bubble Tea, and the screen to the display.
func newProgram(ctx context.Context, d *dashboard, screen *display) *tea.Program {
	area := screen.size()
	return tea.NewProgram(painted{d, screen, &cores{}},
		tea.WithContext(ctx), tea.WithInput(screen.in), tea.WithOutput(screen.out), tea.WithColorProfile(screen.colours),
		tea.WithWindowSize(area.width, area.height),
		// The frame timer runs even without a renderer. At this rate, it stops after one tick.
		tea.WithoutRenderer(), tea.WithFPS(1))
}

// Init implements tea.Model.
func (p painted) Init() tea.Cmd { return p.guarded(p.dashboard.Init()) }

// Update implements tea.Model.
func (p painted) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	defer p.leaveOnPanic()
	p.cores.follow(msg, p.clock())
	switch msg.(type) {
	case resizedMsg:
		return p, p.resize()
	case continuedMsg:
		// The shell has had the terminal, so it must be set up anew.
		p.display.leave()
	}
	_, cmd := p.dashboard.Update(msg)
	switch {
	case p.terminal.isAway():
		p.display.leave()
	case p.display.hasTerminal():
		p.display.paint(p.frame, p.size.height)
	case p.display.enter() != nil:
		return p, tea.Quit // the terminal has gone
	default:
		cmd = tea.Batch(cmd, p.resize())
	}
	return p, p.guarded(cmd)
}

// resize paints the whole screen at the terminal's present size.
func (p painted) resize() tea.Cmd {
	area := p.display.size()
	_, cmd := p.dashboard.Update(tea.WindowSizeMsg{Width: area.width, Height: area.height})
	p.display.forget()
	p.display.paint(p.frame, p.size.height)
	return p.guarded(cmd)
}

// guarded extends leaveOnPanic to a command, and to those of a batch.
func (p painted) guarded(cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() tea.Msg {
		defer p.leaveOnPanic()
		msg := cmd()
		if batch, ok := msg.(tea.BatchMsg); ok {
			for i := range batch {
				batch[i] = p.guarded(batch[i])
			}
		}
		return msg
	}
}

// leaveOnPanic gives the terminal back before a panic is printed, which would otherwise vanish with the alternate screen.
func (p painted) leaveOnPanic() {
	if cause := recover(); cause != nil {
		p.display.leave()
		panic(cause)
	}
}
