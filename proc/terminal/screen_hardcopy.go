package terminal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// hardcopy has screen write the window's text to a file, in a private folder that is removed again.
func (w screenWindow) hardcopy(rows int) ([]byte, error) {
	dir, err := os.MkdirTemp("", "agentwall-screen-")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "hardcopy")
	defer func() { _, _ = os.Remove(file), os.Remove(dir) }()
	// screen would expand these, or start from its own folder, and so write somewhere else.
	if strings.ContainsAny(dir, `$^\"'`) || !filepath.IsAbs(dir) {
		return nil, errors.New("GNU screen cannot write to this TMPDIR: set it to a plain, absolute path")
	}
	if _, err := w.run("-p", w.Window, "-X", "hardcopy", file); err != nil {
		return nil, err
	}
	// screen does not answer a command, so the file is whole when it has every row.
	for start := time.Now(); time.Since(start) < patience; time.Sleep(5 * time.Millisecond) {
		if image, err := os.ReadFile(file); err == nil && bytes.Count(image, []byte("\n")) >= max(1, rows) {
			return image, nil
		}
	}
	return nil, fmt.Errorf("%s did not write its screen", w.Terminal)
}

// sizeOf asks a tty for its rows and columns, and reads nothing from it.
func sizeOf(tty string) (*unix.Winsize, error) {
	fd, err := unix.Open(filepath.Join("/dev", tty), unix.O_WRONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", tty, err)
	}
	defer func() { _ = unix.Close(fd) }()
	size, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
	if err != nil {
		return nil, fmt.Errorf("cannot measure %s: %w", tty, err)
	}
	return size, nil
}

// textOfHardcopy joins the rows that fill the window's width, since half a secret may look like none.
func textOfHardcopy(image []byte, width int) string {
	var text strings.Builder
	for line := range bytes.Lines(image) {
		row := cellsOf(bytes.TrimSuffix(line, []byte("\n")))
		// In screen 4 a dashed rule comes out as a row of one letter.
		if len(row) == width && width > 1 && unicode.IsLetter(row[0]) && len(slices.Compact(slices.Clone(row))) == 1 {
			row = slices.Repeat([]rune{'─'}, width)
		}
		// A row that ends in a rule or a frame has not wrapped.
		wraps := len(row) == width && width > 1 && !isDrawing(row[width-1]) && !isDrawing(row[width-2])
		for _, cell := range row {
			if cell == utf8.RuneError || unicode.IsControl(cell) {
				cell = ' '
			}
			text.WriteRune(cell)
		}
		if !wraps {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// cellsOf reads a row. screen 4 writes only the lowest byte of each character, so there what is not ASCII is lost.
func cellsOf(row []byte) []rune {
	if utf8.Valid(row) {
		return bytes.Runes(row)
	}
	cells := make([]rune, len(row))
	for i, b := range row {
		if cells[i] = rune(b); b >= utf8.RuneSelf {
			cells[i] = utf8.RuneError
		}
	}
	return cells
}

// isDrawing reports a character of a box. In screen 4 its straight lines come out as control characters.
func isDrawing(cell rune) bool {
	return unicode.IsControl(cell) || '\u2500' <= cell && cell <= '\u259f'
}
