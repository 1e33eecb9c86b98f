package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"agentwall/model/config"
	"agentwall/model/fleet"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:    fleet.ServeCommand,
		Hidden: true,
		Args:   noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			local, err := a.open()
			if err != nil {
				return err
			}
			// The caller takes a longer silence for a lost host.
			local.Interval = min(local.Interval, config.DefaultRefresh)
			backend, err := a.backend(acting)
			if err != nil {
				return err
			}
			// A lost connection must not end us in the middle of an action.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx, cancel := untilSignal(cmd.Context())
			defer cancel()
			backend.Serve(ctx, a.in, a.out)
			return nil
		},
	}
	cmd.Flags().BoolVar(&a.visiting, "visiting", false, "serve another user, for whom no link leads out of this home")
	a.reachFlags(cmd)
	return cmd
}
