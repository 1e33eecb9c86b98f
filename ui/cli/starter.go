package cli

import (
	"github.com/spf13/cobra"

	"agentwall/proc/starter"
)

// starterCommand is what a resume runs in the agent's terminal. It becomes the agent.
func starterCommand() *cobra.Command {
	return &cobra.Command{
		Use: starter.Command + " SOCKET", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return failed(starter.Main(args[0]), "`agentwall resume` says why")
		},
	}
}
