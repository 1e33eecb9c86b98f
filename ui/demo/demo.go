// Package demo is a confined playground: real stand-in processes, with the
// files that agents would write, in a temporary home. Each stand-in exits when
// the demo does, however that ends, so the demo itself signals nothing.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"al.essio.dev/pkg/shellescape"

	"agentwall/model/act"
	"agentwall/model/scan"
	"agentwall/proc"
)

// StandInCommand is the hidden command that runs a stand-in.
const StandInCommand = "demo-stand-in"

const homePrefix = "agentwall-demo-"

func isDemoHome(dir string) bool { return strings.HasPrefix(filepath.Base(dir), homePrefix) }

// Playground is a running demo. It is also where its resumed agents start.
type Playground struct {
	Scope scan.Scope

	home, self string
	// Every stand-in has this pipe as its input, and exits when the demo closes the pipe or dies.
	stdinReader, stdinWriter *os.File
	// Every stand-in holds aliveWriter open, so the end of file on aliveReader says that all have exited.
	aliveReader, aliveWriter *os.File
	janitor                  *exec.Cmd
}

// Start sets the scene.
func Start(ctx context.Context) (p *Playground, err error) {
	p = &Playground{}
	if p.self, err = os.Executable(); err != nil {
		return nil, err
	}
	if p.stdinReader, p.stdinWriter, err = os.Pipe(); err != nil {
		return nil, err
	}
	if p.aliveReader, p.aliveWriter, err = os.Pipe(); err != nil {
		return nil, err
	}
	// The stand-ins run in other folders, where a relative TMPDIR would mean something else.
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	if p.home, err = os.MkdirTemp(temp, homePrefix); err != nil {
		return nil, err
	}
	// The janitor removes the home once everything else has gone, even if we are killed.
	p.janitor = exec.Command(p.self, StandInCommand, janitorRole, p.home)
	p.janitor.Stdin, p.janitor.SysProcAttr = p.aliveReader, &syscall.SysProcAttr{Setsid: true}
	if err := p.janitor.Start(); err != nil {
		return nil, errors.Join(err, os.Remove(p.home))
	}
	p.Scope = scan.NewScope(p.home, true)
	p.Scope.Dirs = []string{filepath.Join(p.home, "run")}
	if err := errors.Join(p.install(), p.setScene(ctx)); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// install puts a `claude` first on our PATH, so that a resume finds the stand-in and never the real program.
func (p *Playground) install() error {
	bin := filepath.Join(p.home, "bin")
	script := fmt.Sprintf("#!/bin/sh\nexec %s %s %s \"$@\"\n", shellescape.Quote(p.self), StandInCommand, agentRole)
	if err := errors.Join(os.Mkdir(bin, 0o700), os.WriteFile(filepath.Join(bin, "claude"), []byte(script), 0o700)); err != nil {
		return err
	}
	return os.Setenv("PATH", bin)
}

// Close ends every stand-in and removes the home.
func (p *Playground) Close() {
	for _, end := range []*os.File{p.stdinWriter, p.stdinReader, p.aliveWriter, p.aliveReader} {
		_ = end.Close()
	}
	_ = p.janitor.Wait()
}

// child is a stand-in that the playground started.
type child struct {
	proc.Identity
	done chan struct{}
}

func (p *Playground) start(dir string, argv ...string) (*child, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.ExtraFiles = dir, []string{"HOME=" + p.home, proc.PrivateTo + "=" + p.home}, p.stdinReader, []*os.File{p.aliveWriter}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	process, _ := proc.Lookup(cmd.Process.Pid)
	c := &child{Identity: process.Identity, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(c.done)
	}()
	return c, nil
}

// Describe implements act.Launcher.
func (*Playground) Describe() (string, error) { return "as a stand-in", nil }

// Environment implements act.Launcher.
func (*Playground) Environment() map[string]string { return nil }

// Launch implements act.Launcher.
func (p *Playground) Launch(_ string, command proc.Command) (act.Launched, error) {
	c, err := p.start(command.Dir, command.Argv...)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (*child) Where() string     { return "the demo" }
func (*child) WayThere() string  { return "" }
func (*child) LastWords() string { return "" }
func (*child) Release()          {}
func (*child) Close()            {}

func (c *child) Ended() (exit *proc.Exit, ended bool) {
	select {
	case <-c.done:
		return nil, true
	default:
		return nil, false
	}
}

// sweep waits until the demo and all its stand-ins have gone, and removes their home.
func sweep(home string) error {
	if !isDemoHome(home) {
		return errors.New("not a demo's home")
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	return os.RemoveAll(home)
}

func await(ctx context.Context, holds func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	for !holds() {
		select {
		case <-ctx.Done():
			return errors.New("a stand-in did not start")
		case <-time.After(5 * time.Millisecond):
		}
	}
	return nil
}
