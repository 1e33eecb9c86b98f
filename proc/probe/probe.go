// Package probe proves what agentwall can see on this machine. It starts children of its own, looks at them through the
// Kernel interface as a scan would, and says what is lost where a look fails. It sends no signal and leaves nothing behind.
package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"agentwall/proc"
)

// Result is what one check found.
type Result struct {
	Name   string
	OK     bool
	Detail string
	// Broken marks the failure of something that no verdict or record of a death can do without.
	Broken bool
}

func works(name, detail string) Result  { return Result{Name: name, OK: true, Detail: detail} }
func lacks(name, detail string) Result  { return Result{Name: name, Detail: detail} }
func broken(name, detail string) Result { return Result{Name: name, Detail: detail, Broken: true} }

func untried(name string, err error) Result { return lacks(name, "could not be tried: "+err.Error()) }

// Prober runs the checks.
type Prober struct {
	Kernel proc.Kernel
	// Argv runs Subject, given the path of a file as one more argument.
	Argv []string
	// Patience bounds each wait. Only a check that fails uses it up.
	Patience time.Duration
}

// Run makes every check.
func (p Prober) Run(ctx context.Context) []Result {
	dir, err := os.MkdirTemp("", "agentwall-")
	if err != nil {
		// With no folder there is no file to lock and no socket, but the other checks need neither.
		return append(p.checkChild(ctx, ""), untried("tmux", err))
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return append(p.checkChild(ctx, filepath.Join(dir, "subject.lock")), p.checkTmux(ctx, filepath.Join(dir, "tmux")))
}

// child is a running Subject.
type child struct {
	cmd           *exec.Cmd
	input, output io.Closer
	port          int
	locked        bool
}

func (p Prober) start(ctx context.Context, lockPath string) (*child, error) {
	cmd := proc.Cmd(ctx, proc.Command{Argv: append(slices.Clone(p.Argv), lockPath)})
	input, inErr := cmd.StdinPipe()
	output, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	c := &child{cmd: cmd, input: input, output: output}
	if _, err := fmt.Fscanf(output, greeting+" %d locked %t\n", &c.port, &c.locked); err != nil {
		c.end()
		return nil, fmt.Errorf("its child did not start: %w", err)
	}
	return c, nil
}

func (c *child) end() {
	_ = c.input.Close()
	_ = c.cmd.Wait() // a subject's code is never 0
}

func (p Prober) checkChild(ctx context.Context, lockPath string) []Result {
	file, fileErr := create(lockPath)
	lastPID := p.Kernel.LastPID()
	c, err := p.start(ctx, lockPath)
	if err != nil {
		return []Result{untried("identity", err), untried("exits", err)}
	}
	defer c.end()
	process, _ := p.Kernel.Lookup(c.cmd.Process.Pid)
	id := process.Identity
	identity := p.checkIdentity(c, process)
	if !identity.OK {
		return []Result{identity, untried("exits", errors.New("that needs a process's identity"))}
	}
	lock := p.checkLock(c, id, file, fileErr)
	// The last two use the child up: one deserts it, and the other ends it.
	return []Result{identity, p.checkCounter(lastPID), lock, p.checkPort(c, id), p.checkOrphan(ctx, c, id), p.checkExit(ctx, c, id)}
}

func create(path string) (proc.File, error) {
	if path == "" {
		return proc.File{}, errors.New("no temporary folder can be made")
	}
	var st syscall.Stat_t
	if err := errors.Join(os.WriteFile(path, nil, 0o600), syscall.Stat(path, &st)); err != nil {
		return proc.File{}, err
	}
	return proc.File{Path: path, Dev: uint64(st.Dev), Inode: st.Ino, UID: int(st.Uid)}, nil //nolint:unconvert // 32 bits on macOS
}

// eventually polls a condition until it holds or patience ends.
func (p Prober) eventually(ctx context.Context, holds func() bool) bool {
	for deadline := time.Now().Add(p.Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}
