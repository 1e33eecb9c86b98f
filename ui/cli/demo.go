package cli

import (
	"context"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"agentwall/model/config"
	"agentwall/ui"
	"agentwall/ui/demo"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try every status and action on stand-in agents",
		Long: "Open the dashboard on real stand-in processes in a temporary home. Every action works on them, nothing\n" +
			"else on the machine is shown or touched, and nothing is left behind. Without a terminal it prints `ls`.\n" +
			"With tmux installed each agent has a pane in a private server, and Ctrl-D comes back from a jump.\n" +
			"A stand-in runs no command: it answers any prompt with a request to approve or deny.",
		Example: "  agentwall demo",
		Args:    noArguments,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context()) },
	}
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) demo(ctx context.Context) error {
	// Any of these must still lead to the clean-up.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	playground, err := demo.Start(ctx)
	if err != nil {
		return failed(err, "the demo needs a writable temporary folder that programs can run from: set TMPDIR")
	}
	defer playground.Close()
	settings, _ := config.Parse("", playground.Scope.Home)
	witness := assemble(playground.Scope, settings)
	witness.Interval = 100 * time.Millisecond
	playground.Crash(ctx, witness.Watch)
	a.local = assemble(playground.Scope, settings)
	a.local.Detached = playground.Launcher
	if !a.hasScreen() {
		return a.list()
	}
	return a.dashboard(ctx, a.local, ui.Options{Detach: true, Label: "demo"})
}

func standInCommand() *cobra.Command {
	return &cobra.Command{
		Use:                demo.StandInCommand,
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			if err := demo.StandIn(args); err != nil {
				return failed(err, "this command is for `agentwall demo` alone")
			}
			return nil
		},
	}
}
