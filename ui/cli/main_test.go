package cli_test

import (
	"encoding/json"
	"errors"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"agentwall/proc"
	"agentwall/proc/proctest"
	"agentwall/ui/cli"
)

func TestMain(m *testing.M) {
	proctest.Main(m, map[string]proctest.Program{
		"agentwall": func(args []string) int { return cli.Main(args, "1.2.3") },
		"listen":    listen,
		"asker":     proctest.Asker,
	})
}

// home is a temporary home that agentwall is confined to.
type home struct {
	*proctest.Home
	t *testing.T
}

func newHome(t *testing.T) home {
	t.Helper()
	return home{proctest.NewHome(t), t}
}

// command prepares agentwall with no terminal, watching the home and its ~/run.
func (h home) command(args ...string) *exec.Cmd {
	return h.Command(append([]string{proctest.Bin("agentwall"), "--home", h.Dir, "--dir", h.Path("run")}, args...)...)
}

// run runs agentwall to its end.
func (h home) run(args ...string) outcome {
	h.t.Helper()
	return h.finish(h.command(args...))
}

// finish runs a prepared command to its end.
func (h home) finish(cmd *exec.Cmd) outcome {
	h.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		h.t.Fatal(err)
	}
	return outcome{h.t, cmd.Args[1:], stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// dead leaves the files of a killed session, and returns its id and its marker.
func (h home) dead(name string, n int) (id, marker string) {
	id = proctest.UUID()
	return id, h.DeadClaude(id, name, proc.Identity{PID: proctest.DeadPID(n), Start: 1})
}

func (h home) stalePIDFile() string {
	return h.Write("run/stale.pid", strconv.Itoa(proctest.DeadPID(99)))
}

// outcome is how a run ended.
type outcome struct {
	t              *testing.T
	args           []string
	stdout, stderr string
	code           int
}

func (o outcome) exits(code int) outcome {
	o.t.Helper()
	if o.code != code {
		o.t.Errorf("%q exited %d, want %d\n%s%s", o.args, o.code, code, o.stdout, o.stderr)
	}
	return o
}

// prints checks stdout against a pattern.
func (o outcome) prints(pattern string) outcome {
	o.t.Helper()
	return o.match("stdout", o.stdout, pattern)
}

// complains checks stderr against a pattern, and that a hint follows.
func (o outcome) complains(pattern string) outcome {
	o.t.Helper()
	return o.match("stderr", o.stderr, `^agentwall: .*`+pattern+`.*\nhint: \S`)
}

func (o outcome) match(stream, text, pattern string) outcome {
	o.t.Helper()
	if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
		o.t.Errorf("the %s of %q does not match %q:\n%s", stream, o.args, pattern, text)
	}
	return o
}

func decode[T any](o outcome) (value T) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil {
		o.t.Fatalf("%q: %v\n%s%s", o.args, err, o.stdout, o.stderr)
	}
	return value
}
