package tmux

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentwall/proc/screen"
)

// ErrMoved says that a pane was no longer as it had been read, so that nothing was typed.
var ErrMoved = errors.New("its screen changed just before the key was due")

// deafFormat says why a key would not reach a pane's program and no other. It is empty if a key would.
const deafFormat = "#{?pane_dead,is dead,#{?pane_in_mode,is in copy mode or shows a tmux menu," +
	"#{?pane_input_off,has its input turned off,#{?pane_synchronized,is synchronised with other panes,}}}}"

// Read returns what a pane shows, unmasked. It fails for a pane whose program would not get a key, or not alone.
func (s Server) Read(pane string) (screen.Screen, error) {
	if !validID(pane) {
		return screen.Screen{}, errNoPane
	}
	out, err := s.run(
		[]string{"display-message", "-p", "-t", pane, "#{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{cursor_flag}\t" + deafFormat},
		[]string{"capture-pane", "-p", "-t", pane}, []string{"capture-pane", "-p", "-e", "-t", pane})
	if err != nil {
		return screen.Screen{}, err
	}
	return parseScreen(out)
}

// parseScreen takes a line of figures, then the rows as text, and then the rows with their styles.
func parseScreen(out string) (screen.Screen, error) {
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	figures, deaf, _ := strings.Cut(lines[0], "\t")
	if deaf != "" {
		return screen.Screen{}, errors.New("its pane " + deaf)
	}
	var shown screen.Screen
	var height, cursor int
	_, err := fmt.Sscan(figures, &shown.Width, &height, &shown.CursorX, &shown.CursorY, &cursor)
	if err != nil || height < 0 || len(lines) != 1+2*height {
		return screen.Screen{}, errors.New("tmux gave no whole screen")
	}
	shown.Lines, shown.Styled, shown.CursorHidden = lines[1:1+height], lines[1+height:], cursor == 0
	return shown, nil
}

var keyName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]*$`)

// Condition is what must hold at the moment of typing, besides that the pane takes keys.
type Condition struct {
	// Rows must be on the screen, each in its place. An empty row stands for any text.
	Rows []string
	// Check is called last, when tmux has started and only waits for the word. Its error is returned as it is.
	Check func() error
}

// Press presses one key, if a condition holds.
func (s Server) Press(pane string, when Condition, key string) error {
	if !keyName.MatchString(key) {
		return fmt.Errorf("%q is no name of a key", key)
	}
	return s.runIf(pane, when, "send-keys -t "+pane+" "+key)
}

// Paste pastes a text, if a condition holds. The text is in no command line.
func (s Server) Paste(pane string, when Condition, text string) error {
	buffer := "agentwall-" + rand.Text()
	if _, err := s.runWithInput(text, []string{"load-buffer", "-b", buffer, "-"}); err != nil {
		return err
	}
	err := s.runIf(pane, when, "paste-buffer -d -p -b "+buffer+" -t "+pane)
	if err != nil {
		_, _ = s.run([]string{"delete-buffer", "-b", buffer}) // it is gone already if the server is
	}
	return err
}

// runIf has the server compare the screen and run a command in one step, in which it reads nothing from the pane.
// The rows may hold secrets, so they go to tmux on its standard input.
func (s Server) runIf(pane string, when Condition, command string) error {
	if !validID(pane) {
		return errNoPane
	}
	var found, expected strings.Builder
	for _, row := range when.Rows {
		if strings.ContainsFunc(row, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			// The search gives the number of the first row that matches.
			pattern := rowPattern(row)
			first := slices.IndexFunc(when.Rows, regexp.MustCompile(pattern).MatchString)
			found.WriteString("#{C/r:" + pattern + "}.")
			expected.WriteString(strconv.Itoa(first+1) + ".")
		}
	}
	script := fmt.Sprintf("if-shell -F -t %s '#{==:%s%s,%s}' '%s ; display-message -p typed'\n", pane, deafFormat, &found, &expected, command)
	out, err := s.runScriptAfter(when.Check, script)
	if err == nil && strings.TrimSpace(out) != "typed" {
		return ErrMoved
	}
	return err
}

// runScriptAfter starts tmux before it makes a check, since a start takes far longer than a command does.
func (s Server) runScriptAfter(check func() error, script string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience)
	defer cancel()
	argv := s.Argv([]string{"display-message", "-p", "ready"}, []string{"source-file", "-"})
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = s.Env
	in, inErr := cmd.StdinPipe()
	pipe, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return "", fmt.Errorf("tmux: %w", err)
	}
	// The server has a copy of the pipe, so the end of the client alone would not end a read.
	defer context.AfterFunc(ctx, func() { _ = pipe.Close() })()
	out := bufio.NewReader(pipe)
	var refused error
	if _, err := out.ReadString('\n'); err == nil {
		if refused = check(); refused == nil {
			_, _ = io.WriteString(in, script) // Wait tells of a tmux that has gone
		}
	}
	_ = in.Close()
	said, _ := io.ReadAll(out)
	if err := cmd.Wait(); err != nil && refused == nil {
		return "", fmt.Errorf("tmux source-file: %w", err)
	}
	return string(said), refused
}

// rowPattern matches a whole row. What could end a quote, a format or a bracket matches any character, and so never reaches tmux.
func rowPattern(row string) string {
	pattern := []byte{'^'}
	for _, r := range row {
		switch {
		case r < ' ' || r == utf8.RuneError || strings.ContainsRune(`'#{},\^[]`, r):
			pattern = append(pattern, '.')
		case strings.ContainsRune(`.$*+?()|`, r):
			pattern = append(pattern, '[', byte(r), ']')
		default:
			pattern = utf8.AppendRune(pattern, r)
		}
	}
	return string(pattern) + "$"
}
