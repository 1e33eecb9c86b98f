package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"agentwall/locks/agents"
	"agentwall/model/run"
	"agentwall/proc"
	"agentwall/proc/fence"
	"agentwall/proc/safetext"
	"agentwall/proc/tether"
)

const guardVerb = "run-guardian"

func (a *app) runCommand() *cobra.Command {
	var name *string
	var untethered, fenced bool
	cmd := &cobra.Command{
		Use:   "run [--name N] [--fence] [--no-tether] -- COMMAND...",
		Short: "Run a command that cannot outlive its launcher",
		Long: "Runs a command as if by itself. When the launcher (the parent of run) dies in any way, or run is killed,\n" +
			"the command and all that it started get TERM, and 5 s later KILL. It exits as the command does: with\n" +
			"3 if the name is taken or no fence can be had, 126 if the program cannot be run, and 127 if there is none.\n\n" +
			"With --fence, nothing that the command starts can signal the command, or a process outside its tree.\n" +
			"Each attempt fails with EPERM and is logged with its sender. It needs Linux, and sudo does not work under it.",
		Example: "  agentwall run -- claude\n  agentwall run --fence -- claude\n  agentwall run --name nightly -- make test\n  nohup agentwall run --no-tether -- ./serve &",
		RunE: func(_ *cobra.Command, argv []string) error {
			if len(argv) == 0 || argv[0] == "" {
				return usage("run needs a command", "as in `agentwall run -- claude`")
			}
			request := run.Request{Argv: argv, Fenced: fenced}
			if name != nil {
				request.Name = *name
				if !agents.ValidRunName(*name) {
					return usage(fmt.Sprintf("--name %q is not a valid name", safetext.Summary(*name)), "use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or a digit")
				}
			}
			if !untethered {
				var err error
				if request.Launcher, err = a.launcher(); err != nil {
					return err
				}
			}
			return a.runTethered(request)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().Var(optional{&name, "NAME"}, "name", "the row's name, which only one run can have at a time")
	cmd.Flags().BoolVar(&fenced, "fence", false, "keep the command's tools from signalling it, or anything outside its tree")
	cmd.Flags().BoolVar(&untethered, "no-tether", false, "let the command outlive the launcher, as for nohup")
	return cmd
}

func (a *app) launcher() (proc.Identity, error) {
	launcher, err := tether.Launcher()
	if errors.Is(err, tether.ErrLauncherUnseen) {
		fmt.Fprintf(a.errOut, "agentwall: %v, so the command ends only with run itself (--no-tether hides this)\n", err)
	} else if err != nil {
		return launcher, failed(fmt.Errorf("the command was not started: %w", err), "add --no-tether for a command that is meant to outlive it")
	}
	return launcher, nil
}

func (a *app) runTethered(request run.Request) error {
	local, err := a.openDespiteConfig()
	if err != nil {
		return err
	}
	if a.configMistake != nil {
		fmt.Fprintln(a.errOut, "agentwall: the config is ignored for this run:", safetext.Clean(a.configMistake.Error()))
	}
	var scopeArgs []string
	if scope := local.Scope; scope.Confined {
		scopeArgs = []string{"--home", scope.Home}
	}
	request.GuardArgs, request.SupervisorArgs = append([]string{guardVerb}, scopeArgs...), append([]string{fence.Command}, scopeArgs...)
	if gap := gapInFence(request.Argv); request.Fenced && gap != "" {
		fmt.Fprintln(a.errOut, "agentwall:", gap)
	}
	exit, warning, err := run.New(local.Core).Run(request)
	if f, ok := errors.AsType[*tether.Failure](err); ok {
		if f.Refused {
			return &failure{exitRefused, f.Reason, f.Hint}
		}
		return &failure{max(f.Code, exitFailed), f.Reason, f.Hint}
	}
	if err != nil {
		return failed(fmt.Errorf("the guardian could not be started: %w", err), "check the limits on processes and open files")
	}
	if warning != "" {
		fmt.Fprintln(a.errOut, "agentwall:", safetext.Clean(warning))
	}
	if code := tether.Mirror(exit); code != 0 {
		return &failure{code: code}
	}
	return nil
}

// gapInFence warns of an agent that has its tools run by a daemon. A wrapper such as env or npx may come before the agent.
func gapInFence(argv []string) string {
	const outside = ", which is outside the fence if it runs already"
	runs := func(program string) bool {
		return slices.ContainsFunc(argv, func(word string) bool { return filepath.Base(word) == program })
	}
	switch {
	case runs("codex") && !slices.Contains(argv, "--no-daemon"):
		return "Codex runs its tools in a shared daemon" + outside + " (use `codex --no-daemon`)"
	case runs("cline"):
		return "Cline runs its tools in a shared hub" + outside
	case runs("claude") && (slices.Contains(argv, "--bg") || slices.Contains(argv, "--background")):
		return "Claude Code runs a background session under its daemon" + outside
	}
	return ""
}

// guardCommand is the second process of a run.
func (a *app) guardCommand() *cobra.Command {
	return &cobra.Command{
		Use: guardVerb + " FD", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			fd, err := strconv.Atoi(args[0])
			if err != nil {
				return err
			}
			local, err := a.openDespiteConfig()
			if err != nil {
				return err
			}
			return run.New(local.Core).Guard(fd)
		},
	}
}

// superviseCommand is the process that answers for a run's fence.
func (a *app) superviseCommand() *cobra.Command {
	return &cobra.Command{
		Use: fence.Command, Hidden: true, Args: noArguments,
		RunE: func(*cobra.Command, []string) error {
			local, err := a.openDespiteConfig()
			if err != nil {
				return err
			}
			return run.New(local.Core).Supervise()
		},
	}
}
