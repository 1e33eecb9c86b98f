package cli

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"agentwall/proc"
	"agentwall/proc/fence"
	"agentwall/proc/probe"
	"agentwall/proc/tmux"
)

// probePatience is long for the sake of a loaded machine. A check that works does not wait for it.
const probePatience = 5 * time.Second

// system has the versions that a bug report needs.
type system struct {
	Agentwall string `json:"agentwall"`
	Go        string `json:"go"`
	OS        string `json:"os"`
	Arch      string `json:"arch"`
	Kernel    string `json:"kernel"`
	Tmux      string `json:"tmux,omitempty"`
}

func (a *app) thisSystem() system {
	var name unix.Utsname
	_ = unix.Uname(&name) // it fails only for a bad address
	return system{a.version, runtime.Version(), runtime.GOOS, runtime.GOARCH, unix.ByteSliceToString(name.Release[:]), tmux.Version()}
}

// prove tries the kernel and tmux on children of our own. A signal ends that early, but only after it has cleaned up.
func (d *diagnosis) prove(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return failed(err, "start agentwall by its full path, where /proc is mounted")
	}
	ctx, cancel := untilSignal(ctx)
	defer cancel()
	for _, result := range (probe.Prober{Kernel: proc.Native, Argv: []string{self, probe.Command}, Patience: probePatience}).Run(ctx) {
		d.Checks = append(d.Checks, finding{result.Name, result.OK, result.Detail})
		if result.Broken {
			d.Failed = append(d.Failed, result.Name)
		}
	}
	d.Checks = append(d.Checks, fenceFinding())
	if ctx.Err() != nil {
		return &failure{exitFailed, "doctor was interrupted", "run it again"}
	}
	return nil
}

func fenceFinding() finding {
	if err := fence.Check(); err != nil {
		return finding{"fence", false, "`run --fence` is refused: " + err.Error()}
	}
	return finding{"fence", true, "the kernel takes the filter of `run --fence`"}
}

// subjectCommand is the child that doctor looks at.
func subjectCommand() *cobra.Command {
	return &cobra.Command{
		Use: probe.Command + " FILE", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return &failure{code: probe.Subject(args[0])} },
	}
}
