package tmux

import (
	"crypto/rand"
	"errors"
	"fmt"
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
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	figures, deaf, _ := strings.Cut(lines[0], "\t")
	if deaf != "" {
		return screen.Screen{}, errors.New("its pane " + deaf)
	}
	var shown screen.Screen
	var height, cursor int
	_, err = fmt.Sscan(figures, &shown.Width, &height, &shown.CursorX, &shown.CursorY, &cursor)
	if err != nil || len(lines) != 1+2*height {
		return screen.Screen{}, errors.New("tmux gave no whole screen")
	}
	shown.Lines, shown.Styled, shown.CursorHidden = lines[1:1+height], lines[1+height:], cursor == 0
	return shown, nil
}

var keyName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]*$`)

// Press presses one key, if the pane still takes keys and still shows some rows. An empty row stands for any text.
func (s Server) Press(pane string, rows []string, key string) error {
	if !keyName.MatchString(key) {
		return fmt.Errorf("%q is no name of a key", key)
	}
	return s.runIfShown(pane, rows, "send-keys -t "+pane+" "+key)
}

// Paste pastes a text, under the same conditions as Press. The text is in no command line.
func (s Server) Paste(pane string, rows []string, text string) error {
	buffer := "agentwall-" + rand.Text()
	if _, err := s.runWithInput(text, []string{"load-buffer", "-b", buffer, "-"}); err != nil {
		return err
	}
	err := s.runIfShown(pane, rows, "paste-buffer -d -p -b "+buffer+" -t "+pane)
	if err != nil {
		_, _ = s.run([]string{"delete-buffer", "-b", buffer}) // it is gone already if the server is
	}
	return err
}

// runIfShown has the server compare the screen and run a command in one step, in which it reads nothing from the pane.
// The rows may hold secrets, so they go to tmux on its standard input.
func (s Server) runIfShown(pane string, rows []string, command string) error {
	if !validID(pane) {
		return errNoPane
	}
	var found, expected strings.Builder
	for _, row := range rows {
		if strings.ContainsFunc(row, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			// The search gives the number of the first row that matches.
			pattern := rowPattern(row)
			first := slices.IndexFunc(rows, regexp.MustCompile(pattern).MatchString)
			found.WriteString("#{C/r:" + pattern + "}.")
			expected.WriteString(strconv.Itoa(first+1) + ".")
		}
	}
	script := fmt.Sprintf("if-shell -F -t %s '#{==:%s%s,%s}' '%s ; display-message -p typed'\n", pane, deafFormat, &found, &expected, command)
	out, err := s.runWithInput(script, []string{"source-file", "-"})
	if err == nil && strings.TrimSpace(out) != "typed" {
		return ErrMoved
	}
	return err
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
