package changes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"agentwall/proc/safetext"
)

// git runs git in one folder, with none of our environment but PATH.
type git struct {
	dir     string
	env     []string
	options []string
}

// run returns at most maxBytes of a command's output. Past that the command is ended, and cut is set.
func (g git) run(ctx context.Context, args ...string) (output string, cut bool, err error) {
	running, end := context.WithCancel(ctx)
	defer end()
	cmd := exec.CommandContext(running, "git", slices.Concat([]string{"--no-pager", "--no-optional-locks"}, g.options, args)...)
	cmd.Dir, cmd.Env = g.dir, append([]string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}, g.env...)
	stdout, stderr := &boundedBuffer{full: end}, &boundedBuffer{full: func() {}}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, time.Second
	err = cmd.Run()
	switch complaint := safetext.SummaryOfEnd(stderr.text.String(), 300); {
	case stdout.cut:
		err = nil
	case errors.Is(err, exec.ErrNotFound):
		err = errors.New("git is not installed, or not on the PATH")
	case err != nil && ctx.Err() != nil:
		err = fmt.Errorf("git %s did not finish in time", args[0])
	case err != nil && complaint != "":
		err = fmt.Errorf("git %s failed: %s", args[0], complaint)
	}
	return stdout.text.String(), stdout.cut, err
}

// foundNothing reports the silent exit by which a query says that there is no such key or revision.
func foundNothing(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// boundedBuffer keeps the first maxBytes, and calls full when there are more.
type boundedBuffer struct {
	text bytes.Buffer
	cut  bool
	full func()
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	room := maxBytes - b.text.Len()
	b.text.Write(p[:min(len(p), room)])
	if len(p) > room {
		b.cut = true
		b.full()
	}
	return len(p), nil
}
