// Package cli is agentwall's commands. They parse flags, print and ask, and
// leave every decision to the core.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/proc/safetext"
	"agentwall/proc/starter"
	"agentwall/proc/tmux"
	"agentwall/ui"
)

// The main thread does nothing but wait in Main. Linux hands it every signal that is sent to the process, and a thread
// that is stuck on a dead mount cannot run a handler, so Ctrl-C and TERM would go unheard.
func init() { runtime.LockOSThread() }

// Main runs a command line and returns its exit code. The version is "" unless the build stamped one.
func Main(args []string, version string) int {
	// The starter ends in an exec. From any other thread, the process would for a moment look dead to other programs.
	if len(args) > 0 && args[0] == starter.Command {
		return execute(args, version)
	}
	code := make(chan int)
	go func() { code <- execute(args, version) }()
	return <-code
}

func execute(args []string, version string) int {
	a := &app{in: os.Stdin, out: os.Stdout, errOut: os.Stderr, version: versionOf(version)}
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	if a.fleet != nil {
		a.fleet.Close()
	}
	if err == nil {
		return 0
	}
	var word string
	if _, other := fmt.Sscanf(err.Error(), "unknown command %q", &word); other == nil && cmd == root {
		err = noCommand(root, []string{word})
	}
	f, ok := errors.AsType[*failure](err)
	if !ok {
		// What is not ours comes from the parsing of flags and arguments.
		f = &failure{exitUsage, err.Error(), "see `" + cmd.CommandPath() + " --help`"}
	}
	if f.message != "" {
		fmt.Fprintln(a.errOut, "agentwall:", safetext.Clean(strings.Join(strings.Fields(f.message), " ")))
	}
	if f.hint != "" {
		fmt.Fprintln(a.errOut, "hint:", safetext.Clean(f.hint))
	}
	return f.code
}

// versionOf falls back on the tag or commit that the Go toolchain recorded, as after `go install`.
func versionOf(stamped string) string {
	if info, ok := debug.ReadBuildInfo(); stamped == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return cmp.Or(stamped, "0.0.0-unversioned")
}

func (a *app) root() *cobra.Command {
	var options ui.Options
	root := &cobra.Command{
		Use:   "agentwall",
		Short: "Watch and control the coding agents on a machine",
		Long: "agentwall shows every coding agent and lock on a machine, says whether each owner is really there,\n" +
			"and stops, reaps and resumes without hitting the wrong thing. With no command it opens the dashboard,\n" +
			"or prints `ls` when its output is not a terminal.",
		Example:                    "  agentwall\n  agentwall demo\n  agentwall --dir /run/myapp --read-only",
		Version:                    a.version,
		SuggestionsMinimumDistance: 2,
		SilenceErrors:              true,
		SilenceUsage:               true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !a.hasScreen() {
				return a.list()
			}
			backend, err := a.backend(showing)
			if err != nil {
				return err
			}
			collectMore()
			_, options.Detach = tmux.Current()
			return a.dashboard(cmd.Context(), backend, options)
		},
	}
	root.SetOut(a.out)
	root.SetErr(a.errOut)
	a.scopeFlags(root)
	a.debugFlag(root)
	a.jsonFlag(root)
	a.reachFlags(root)
	root.Flags().BoolVar(&options.ReadOnly, "read-only", false, "turn off every key that acts")
	root.Flags().BoolVar(&options.ExitOnJump, "exit-on-jump", false, "close the dashboard after a jump to a pane, as in a tmux popup")
	root.AddCommand(
		a.lsCommand(), a.checkCommand(), a.stopCommand(), a.reapCommand(), a.undoCommand(), a.resumeCommand(),
		a.answerCommand(model.Approve, "Allow a waiting session's request, once", "allow", "accept"),
		a.answerCommand(model.Deny, "Refuse a waiting session's request", "refuse", "reject"),
		a.interruptCommand(), a.sendCommand(),
		a.watchCommand(), a.logCommand(), a.postmortemCommand(),
		a.noteCommand(model.Pin, "Make even a quiet exit of a session count as down"),
		a.noteCommand(model.Unpin, "Take a pin back"),
		a.noteCommand(model.Dismiss, "Take a dead row off the wall, leaving its files"),
		a.noteCommand(act.Seen, "Mark a finished turn as seen"),
		a.usageCommand(), a.statusCommand(), a.nextCommand(),
		a.doctorCommand(), a.demoCommand(), standInCommand(), a.serveCommand(),
		a.runCommand(), a.guardCommand(), a.superviseCommand(), starterCommand(), subjectCommand(),
	)
	describeCompletion(root)
	root.SetFlagErrorFunc(badFlag)
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it was just added
	help.Args, help.Long, help.Example = knownTopic, "Show a command's flags and examples.", "  agentwall help stop"
	return root
}

func (a *app) dashboard(ctx context.Context, backend ui.Backend, options ui.Options) error {
	options.ASCII = ui.LocaleLacksUTF8()
	options.State, options.LastScan, options.Refresh = a.local.Store, a.local.Progress.LastEnded, a.local.Interval
	if err := ui.Run(ctx, backend, options); err != nil {
		return failed(err, "`agentwall ls` needs no terminal")
	}
	return nil
}

// hasScreen reports that a dashboard is wanted, and can be drawn.
func (a *app) hasScreen() bool { return !a.json && isTerminal(a.out) && os.Getenv("TERM") != "dumb" }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
