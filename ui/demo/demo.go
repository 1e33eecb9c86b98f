// Package demo is a confined playground: real stand-in processes, with the files that agents would write, in a
// temporary home and a private tmux server. Each stand-in exits when the demo does, however that ends.
package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"al.essio.dev/pkg/shellescape"

	"agentwall/model/act"
	"agentwall/model/scan"
	"agentwall/proc"
)

// StandInCommand is the hidden command that runs a stand-in.
const StandInCommand = "demo-stand-in"

// borrowedPrograms are all that the demo's PATH has of the machine's own.
var borrowedPrograms = []string{"sh", "tmux", "git", "less"}

// Playground is a running demo.
type Playground struct {
	Scope scan.Scope
	// Launcher starts the demo's agents, also when they are resumed: in tmux if that is installed, and otherwise unseen.
	Launcher act.Launcher

	home, self string
	lifetime   *lifetime
}

// Start sets the scene.
func Start(ctx context.Context) (p *Playground, err error) {
	p = &Playground{}
	if p.self, err = os.Executable(); err != nil {
		return nil, err
	}
	if p.home, err = makeHome(); err != nil {
		return nil, err
	}
	if p.lifetime, err = beginLifetime(p.self, p.home); err != nil {
		return nil, errors.Join(err, os.RemoveAll(p.home))
	}
	p.Scope = scan.NewScope(p.home, true)
	p.Scope.Dirs = []string{filepath.Join(p.home, "run")}
	if err = p.install(); err == nil {
		p.Launcher, err = p.newLauncher()
	}
	if err == nil {
		err = p.setScene(ctx)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close ends every stand-in and removes the home.
func (p *Playground) Close() { p.lifetime.end() }

// install replaces our PATH, so that a resume finds the stand-in for `claude` and never the real program.
func (p *Playground) install() error {
	bin := filepath.Join(p.home, "bin")
	script := fmt.Sprintf("#!/bin/sh\nexec %s %s %s \"$@\"\n", shellescape.Quote(p.self), StandInCommand, agentRole)
	err := errors.Join(os.Mkdir(bin, 0o700), os.WriteFile(filepath.Join(bin, "claude"), []byte(script), 0o700))
	for _, name := range borrowedPrograms {
		if path, missing := exec.LookPath(name); missing == nil {
			err = errors.Join(err, os.Symlink(path, filepath.Join(bin, name)))
		}
	}
	return errors.Join(err, os.Setenv("PATH", bin))
}

// environment is the whole environment of what runs in a demo's home.
func environment(home string) []string {
	return []string{
		"HOME=" + home, proc.PrivateTo + "=" + home, "PATH=" + filepath.Join(home, "bin"),
		"SHELL=/bin/sh", "HISTFILE=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
	}
}

// startUnseen starts a process of the demo that has no terminal.
func startUnseen(home, dir string, argv ...string) (*child, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, environment(home), &syscall.SysProcAttr{Setsid: true}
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

func await(ctx context.Context, holds func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for !holds() {
		select {
		case <-ctx.Done():
			return errors.New("a stand-in did not start")
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}
