package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"agentwall/proc"
)

// The roles of a stand-in process.
const (
	agentRole   = "agent"
	toolRole    = "tool"
	janitorRole = "janitor"
)

var errNoRole = errors.New("no such stand-in")

// StandIn plays one role until it is stopped or the demo ends.
func StandIn(args []string) error {
	if len(args) == 2 && args[0] == janitorRole {
		return sweep(args[1])
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	switch {
	case len(args) == 2 && args[0] == toolRole:
		return playTool(ctx, args[1])
	case len(args) >= 3 && args[0] == agentRole:
		return playAgent(ctx, args[2], args[1] == "--resume")
	}
	return errNoRole
}

// rename gives the process a telling name where the system allows it.
func rename(name string) { _ = os.WriteFile("/proc/self/comm", []byte(name), 0) }

func playTool(ctx context.Context, name string) error {
	rename(name)
	if name == "server" {
		if listener, err := net.Listen("tcp", "127.0.0.1:0"); err == nil {
			defer func() { _ = listener.Close() }()
		}
	}
	<-ctx.Done()
	return nil
}

func playAgent(ctx context.Context, id string, resumed bool) error {
	actor, known := partOf(id)
	home := os.Getenv("HOME")
	if !known || !isDemoHome(home) {
		return errNoRole
	}
	rename("claude")
	if resumed {
		actor.fate, actor.status, actor.tools = lives, "idle", nil
	}
	self, _ := proc.Lookup(os.Getpid())
	program, err := os.Executable()
	aliveWriter := os.NewFile(3, "aliveWriter")
	for _, name := range actor.tools {
		tool := exec.Command(program, StandInCommand, toolRole, name)
		tool.Env = append(os.Environ(), "CLAUDE_PID="+strconv.Itoa(self.PID), "CLAUDE_CODE_SESSION_ID="+id)
		tool.Stdin, tool.ExtraFiles, tool.SysProcAttr = os.Stdin, []*os.File{aliveWriter}, &syscall.SysProcAttr{Setsid: true}
		err = errors.Join(err, tool.Start())
	}
	dir, _ := os.Getwd()
	// A turn that ended before its owner started is no news, so an idle agent ends its turn now.
	if !resumed && actor.status == "idle" {
		err = errors.Join(err, actor.writeTranscript(home, dir))
	}
	if err = errors.Join(err, actor.writeMarker(home, dir, self.Identity, ownDomain())); err != nil || actor.fate == crashes {
		return err
	}
	<-ctx.Done()
	return errors.Join(os.Remove(markerPath(home, self.PID)), aliveWriter.Close())
}

// ownDomain and procStart are spelled as Claude Code spells them on this system.
func ownDomain() string {
	m := proc.ThisMachine()
	if m.OS != "linux" {
		return m.OS
	}
	return fmt.Sprintf("linux:%s:pid:[%d]", m.MachineID, m.Namespace)
}

func procStart(owner proc.Identity) string {
	if proc.ThisMachine().OS == "linux" {
		return strconv.FormatUint(owner.Start, 10)
	}
	return time.UnixMicro(int64(owner.Start)).UTC().Format(time.ANSIC)
}
