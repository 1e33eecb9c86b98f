package cli

import (
	"github.com/spf13/cobra"

	"agentwall/model"
	"agentwall/proc/tmux"
)

const targetHelp = "TARGET is a row's id, its session id, 4 or more characters that start one, or the path of a lock or pid file."

// actionCommand wires a command to the core. Check rejects flags that do not go together.
func (a *app) actionCommand(cmd *cobra.Command, request *model.Request, check func() error) *cobra.Command {
	var how consent
	cmd.ValidArgsFunction = a.completeTargets
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Targets = args
		if err := check(); err != nil {
			return err
		}
		return a.act(cmd.Context(), *request, how)
	}
	cmd.Flags().BoolVarP(&how.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVarP(&how.dryRun, "dry-run", "n", false, "show the plan and stop")
	a.jsonFlag(cmd)
	a.reachFlags(cmd)
	return cmd
}

func (a *app) stopCommand() *cobra.Command {
	request := &model.Request{Action: model.Stop, Grace: model.DefaultGrace}
	cmd := a.actionCommand(&cobra.Command{
		Use:        "stop [TARGET...]",
		SuggestFor: []string{"kill", "end", "terminate"},
		Short:      "Stop a session's whole process tree, or its leftovers",
		Long: "Stop a session's whole process tree, or a dead session's leftovers: TERM, and KILL after the grace.\n" +
			"Multiplexers, editors, shared daemons and other sessions are spared. With --port or --process, the agent goes on.\n" + targetHelp,
		Example: "  agentwall stop 7be1\n  agentwall stop /run/myapp/app.pid --yes\n  agentwall stop --pid 41822 --dry-run\n  agentwall stop --leftovers\n" +
			"  agentwall stop --port 3000\n  agentwall stop 7be1 --process 42010",
	}, request, func() error {
		if request.Port != nil || request.Process != nil {
			request.Action = model.StopProcess
		}
		switch {
		case request.Action == model.StopProcess && (request.PID != nil || request.Leftovers || request.Port != nil && request.Process != nil):
			return usage("--port and --process go with neither each other, --pid nor --leftovers", "give one of them")
		case request.Process != nil && len(request.Targets) != 1:
			return usage("--process needs the one session that it belongs to", "as in `agentwall stop 7be1 --process 42010`")
		case request.Port != nil && len(request.Targets) > 1:
			return usage("--port takes one session at most", "as in `agentwall stop --port 3000`")
		case request.PID != nil && (request.Leftovers || len(request.Targets) > 1):
			return usage("--pid names one process", "give it alone, or with the one session that it owns")
		case request.PID == nil && request.Port == nil && !request.Leftovers && len(request.Targets) == 0:
			return usage("stop needs a target, --pid N, --port N or --leftovers", "`agentwall ls` shows the targets")
		}
		// In a request, zero means the default.
		request.Grace = max(request.Grace, 1)
		return nil
	})
	cmd.Flags().Var(optional{&request.PID, "N"}, "pid", "stop this process and its tree; with a duplicate, the owner that goes")
	cmd.Flags().Var(optional{&request.Port, "N"}, "port", "stop the session's process or leftover that listens on this TCP port, and its children")
	cmd.Flags().Var(optional{&request.Process, "PID"}, "process", "stop this process of the session, and its children")
	cmd.Flags().BoolVar(&request.Leftovers, "leftovers", false, "stop only what outlived its owner; with no target, of every session")
	cmd.Flags().Var(span{&request.Grace}, "grace", "time between TERM and KILL")
	return cmd
}

func (a *app) reapCommand() *cobra.Command {
	request := &model.Request{Action: model.Reap}
	cmd := a.actionCommand(&cobra.Command{
		Use:        "reap [TARGET...]",
		SuggestFor: []string{"rm", "clean", "prune", "unlock"},
		Short:      "Remove the claims whose owner is gone",
		Long:       "Remove stale and reused claims, keeping a copy for undo. A live claim is never removed.\n" + targetHelp,
		Example:    "  agentwall reap --all\n  agentwall reap --all --dir /run/myapp --yes\n  agentwall reap /run/myapp/app.pid",
	}, request, func() error {
		switch {
		case request.All == (len(request.Targets) > 0):
			return usage(needsTargetsOr("--all", request), "`agentwall reap --all --dry-run` shows what would go")
		case request.All && request.Force:
			return usage("--force does not go with --all", "name each inconclusive claim that you are sure of, or use --all --expired")
		}
		return nil
	})
	cmd.Flags().BoolVar(&request.All, "all", false, "reap every stale and reused claim")
	cmd.Flags().BoolVar(&request.Expired, "expired", false, "with --all, also the inconclusive claims that have expired")
	cmd.Flags().BoolVar(&request.Force, "force", false, "take a named claim although it is inconclusive")
	return cmd
}

// needsTargetsOr words the mistake of giving neither targets nor the flag that stands for all of them, or both.
func needsTargetsOr(flag string, request *model.Request) string {
	mistake := string(request.Action) + " needs either targets or " + flag
	if request.All {
		mistake += ", and not both"
	}
	return mistake
}

func (a *app) undoCommand() *cobra.Command {
	return a.actionCommand(&cobra.Command{
		Use:   "undo",
		Short: "Take back the last reap or dismissal",
		Long: "Take back the last reap or dismissal, whichever came later. A reap's files come back with their modes and times,\n" +
			"and never overwrite a file. A dismissed row comes back with its pin.",
		Example: "  agentwall undo",
		Args:    noArguments,
	}, &model.Request{Action: model.Undo}, func() error { return nil })
}

func (a *app) resumeCommand() *cobra.Command {
	request := &model.Request{Action: model.Resume}
	cmd := a.actionCommand(&cobra.Command{
		Use:        "resume [TARGET...]",
		SuggestFor: []string{"restart", "continue"},
		Short:      "Bring a conversation back, in its folder and with its flags",
		Long: "Stop a dead session's leftovers, retire its claims and run the agent's own resume command, with the flags\n" +
			"and settings that it had. Inside tmux or with --detach it runs in its old pane or a new window, and otherwise in this\n" +
			"terminal. It is refused while the session may have an owner, and if it could not come back as it was.\n" + targetHelp,
		Example: "  agentwall resume 7be1\n  agentwall resume 7be1 --replace\n  agentwall resume --down --detach --yes",
	}, request, func() error {
		if request.All == (len(request.Targets) > 0) {
			return usage(needsTargetsOr("--down", request),
				"`agentwall resume --down --dry-run` shows what is down, and `agentwall ls --recent` what has ended")
		}
		if request.All && request.Force {
			return usage("--force does not go with --down", "name each session that may come back with less than it had")
		}
		// With --json this terminal is the report's.
		if _, inTmux := tmux.Current(); inTmux || a.json {
			request.Detach = true
		}
		return nil
	})
	cmd.Flags().BoolVar(&request.All, "down", false, "resume every session that went down in the last day")
	cmd.Flags().BoolVar(&request.Replace, "replace", false, "stop a live owner first")
	cmd.Flags().BoolVar(&request.KeepLeftovers, "keep-leftovers", false, "leave the session's leftovers running")
	cmd.Flags().BoolVar(&request.Detach, "detach", false, "resume in the session's old tmux pane, or else in a new window")
	cmd.Flags().BoolVar(&request.Force, "force", false, "go on without a flag that cannot be repeated, or with a key that is missing or has changed")
	return cmd
}

// noteCommand is pin, unpin, dismiss or seen. They touch only agentwall's own state, so they do not ask.
func (a *app) noteCommand(action model.Action, short string) *cobra.Command {
	cmd := a.actionCommand(&cobra.Command{
		Use:     string(action) + " TARGET...",
		Short:   short,
		Long:    short + ".\n" + targetHelp,
		Example: "  agentwall " + string(action) + " 7be1",
		Args:    someTargets,
	}, &model.Request{Action: action}, func() error { return nil })
	_, _ = cmd.Flags().Set("yes", "true"), cmd.Flags().MarkHidden("yes") // the flag exists
	return cmd
}
