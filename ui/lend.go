package ui

import (
	"context"
	"io"
	"os"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"agentwall/model"
	"agentwall/model/act"
)

// plainModes turns off what a full-screen program turns on.
const plainModes = "\x1b[?2026l" + // synchronised drawing
	"\x1b[<u\x1b[>4m" + // the two extended keyboards
	"\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l" + // the mouse
	"\x1b[?1004l\x1b[?2004l\x1b[?2031l" + // reports of focus, pastes and colour schemes
	"\x1b[?1049h\x1b[?1049l" + // the other screen; entering it first keeps the cursor in place if it was not in use
	"\x1b[m\x1b[?25h\r\n\x1b[J" // colours, the cursor, and what was drawn below it

// Lend notes a terminal's settings before an agent gets the terminal, and returns the function that restores them.
// An agent that is killed leaves the settings changed, and its screen modes on.
func Lend(terminal act.Terminal) (takeBack func()) {
	in, ok := terminal.In.(*os.File)
	if !ok {
		return func() {}
	}
	fd := int(in.Fd())
	before, err := term.GetState(fd)
	if err != nil {
		return func() {}
	}
	return func() {
		// In the background, the settings are the shell's.
		if group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err != nil || group != unix.Getpgrp() {
			return
		}
		if after, err := term.GetState(fd); err != nil || *after == *before {
			return
		}
		_ = term.Restore(fd, before) // a terminal that has gone needs no mending
		if out, ok := terminal.Out.(*os.File); ok && term.IsTerminal(int(out.Fd())) {
			_, _ = io.WriteString(out, plainModes)
		}
	}
}

// handover is a resume that has the terminal until its agent exits.
type handover struct {
	ctx      context.Context
	backend  Backend
	plan     model.Plan
	terminal act.Terminal
	result   model.Result
}

func (h *handover) SetStdin(r io.Reader) { h.terminal.In = r }

func (h *handover) SetStdout(w io.Writer) { h.terminal.Out = w }

func (h *handover) SetStderr(w io.Writer) { h.terminal.Err = w }

func (h *handover) Run() error {
	defer Lend(h.terminal)()
	h.result = h.backend.Apply(h.ctx, h.plan, &h.terminal)
	return nil
}
