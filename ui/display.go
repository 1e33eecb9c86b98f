package ui

import (
	"bytes"
	"cmp"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// The modes that the dashboard turns on, and off again. The two keyboard protocols tell Shift-Enter from Enter.
var (
	enterModes = ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + ansi.SetModeBracketedPaste +
		ansi.SetModifyOtherKeys2 + ansi.PushKittyKeyboard(ansi.KittyDisambiguateEscapeCodes)
	leaveModes = ansi.PopKittyKeyboard(1) + ansi.ResetModifyOtherKeys + ansi.ResetModeBracketedPaste +
		ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor
)

// What surrounds each frame, so that the terminal shows it all at once. Without wrapping, a line that the terminal draws
// wider than we reckoned spoils no other.
const (
	beginFrame = ansi.SetModeSynchronizedOutput + ansi.ResetModeAutoWrap
	endFrame   = ansi.SetModeAutoWrap + ansi.ResetModeSynchronizedOutput
)

// display paints a frame's changed lines on the terminal, at once. It stands in for Bubble Tea's renderer, which waits
// for a timer, rebuilds every cell, and keeps the timer running for half a second after each frame.
type display struct {
	in, out *os.File
	colours colorprofile.Profile

	mu sync.Mutex
	// before has the terminal's own settings while the display has the terminal, and is nil otherwise.
	before *term.State
	// lines are those on the screen, or nil if they are not known.
	lines []string
}

// newDisplay reads keys from the controlling terminal if the input is not a terminal.
func newDisplay(in, out *os.File) (_ *display, err error) {
	if !term.IsTerminal(int(in.Fd())) {
		if in, err = os.Open("/dev/tty"); err != nil {
			return nil, err
		}
	}
	environment := os.Environ()
	// By convention any value of NO_COLOR counts, but the library reads only a boolean.
	if os.Getenv("NO_COLOR") != "" {
		environment = append(environment, "NO_COLOR=1")
	}
	return &display{in: in, out: out, colours: colorprofile.Detect(out, environment)}, nil
}

func (d *display) size() size {
	width, height, _ := term.GetSize(int(d.out.Fd()))
	return size{sideOf(width, "COLUMNS", 80), sideOf(height, "LINES", 24)}
}

// sideOf falls back to a variable and then to the classic size, for a terminal that reports none, as a serial line does.
func sideOf(reported int, variable string, classic int) int {
	// No screen is larger, and a mistaken size must not take all the memory.
	const longestSide = 2000
	given, _ := strconv.Atoi(os.Getenv(variable))
	return min(cmp.Or(reported, max(0, given), classic), longestSide)
}

func (d *display) hasTerminal() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.before != nil
}

// enter takes the terminal. The next frame is painted whole.
func (d *display) enter() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.before, err = term.MakeRaw(int(d.in.Fd())); err != nil {
		return err
	}
	d.lines = nil
	_, err = d.out.WriteString(enterModes)
	return err
}

// leave gives the terminal back as it was found. One that has gone needs no mending, so errors are dropped.
func (d *display) leave() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.before != nil {
		_, _ = d.out.WriteString(leaveModes)
		_ = term.Restore(int(d.in.Fd()), d.before)
		d.before = nil
	}
}

// forget makes the next frame be painted whole, as it must be after the terminal has moved its text about in a resize.
func (d *display) forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lines = nil
}

// paint shows a frame on a screen of some height. It does nothing while another program has the terminal.
func (d *display) paint(frame string, height int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.before == nil {
		return
	}
	lines := pad(strings.Split(frame, "\n"), height)
	var changes bytes.Buffer
	inColours := colorprofile.Writer{Forward: &changes, Profile: d.colours}
	for y := range lines {
		if y > 0 {
			lines[y] = stylesLeftOn(lines[y-1]) + lines[y]
		}
		if y >= len(d.lines) || lines[y] != d.lines[y] {
			changes.WriteString(ansi.CursorPosition(1, y+1) + ansi.EraseLineRight)
			_, _ = inColours.WriteString(lines[y] + ansi.ResetStyle) // a buffer takes everything
		}
	}
	if d.lines = lines; changes.Len() > 0 {
		// A terminal that has closed ends the dashboard by SIGHUP.
		_, _ = d.out.WriteString(beginFrame + changes.String() + endFrame)
	}
}

// stylesLeftOn is the styles that run on into the next line, as those of a wrapped text do.
func stylesLeftOn(line string) (styles string) {
	line = line[max(0, strings.LastIndex(line, ansi.ResetStyle)):]
	for line = strings.TrimPrefix(line, ansi.ResetStyle); ; {
		_, rest, found := strings.Cut(line, "\x1b[")
		if !found {
			return styles
		}
		var parameters string
		parameters, line, _ = strings.Cut(rest, "m")
		styles += "\x1b[" + parameters + "m"
	}
}
