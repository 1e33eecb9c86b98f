package proctest

import (
	"regexp"
	"strconv"
	"strings"
)

// Terminal is a shell in a session of the home's own tmux server.
type Terminal struct {
	home   *Home
	target string
}

// Tmux runs a command on the home's private server, which lies under the home and reads no config.
func (h *Home) Tmux(args ...string) string {
	h.t.Helper()
	out, err := h.Command(append([]string{Need(h.t, "tmux"), "-u", "-f", "/dev/null"}, args...)...).CombinedOutput()
	if err != nil {
		h.t.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

// Terminal opens a shell of a given size, and types a command into it.
func (h *Home) Terminal(name, command string, width, height int) Terminal {
	h.t.Helper()
	h.Tmux("new-session", "-d", "-s", name, "-x", strconv.Itoa(width), "-y", strconv.Itoa(height), "env", "PS1=$ ", "sh")
	t := Terminal{home: h, target: "=" + name + ":"}
	t.See(`\$`)
	t.Say(command)
	return t
}

// Say types a line.
func (t Terminal) Say(line string) {
	t.home.t.Helper()
	t.home.Tmux("send-keys", "-t", t.target, "-l", line)
	t.Press("Enter")
}

// Press presses keys, in tmux's spelling.
func (t Terminal) Press(keys ...string) {
	t.home.t.Helper()
	t.home.Tmux(append([]string{"send-keys", "-t", t.target}, keys...)...)
}

// Screen is what the terminal shows.
func (t Terminal) Screen() string {
	t.home.t.Helper()
	return t.home.Tmux("capture-pane", "-p", "-t", t.target)
}

// See waits until the screen matches a pattern, and returns it. On a time-out it shows the screen.
func (t Terminal) See(pattern string) string {
	t.home.t.Helper()
	return t.await(pattern, true)
}

// Lose waits until the screen no longer matches a pattern.
func (t Terminal) Lose(pattern string) string {
	t.home.t.Helper()
	return t.await(pattern, false)
}

func (t Terminal) await(pattern string, present bool) (screen string) {
	t.home.t.Helper()
	want := regexp.MustCompile("(?m)" + pattern)
	if !Within(patience, func() bool { screen = t.Screen(); return want.MatchString(screen) == present }) {
		t.home.t.Fatalf("waited in vain for %q to be on the screen: %v\n%s", pattern, present, strings.TrimRight(screen, "\n"))
	}
	return screen
}
