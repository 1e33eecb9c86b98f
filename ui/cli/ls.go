package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"agentwall/ui"
)

func (a *app) lsCommand() *cobra.Command {
	var recent bool
	cmd := &cobra.Command{
		Use:        "ls",
		SuggestFor: []string{"list", "ps"},
		Short:      "List every session and lock",
		Example:    "  agentwall ls\n  agentwall ls --dir /run/myapp --json\n  agentwall ls --recent",
		Args:       noArguments,
		RunE: func(*cobra.Command, []string) error {
			if recent {
				return a.listRecent()
			}
			return a.list()
		},
	}
	cmd.Flags().BoolVar(&recent, "recent", false, "list the conversations that are over and can be resumed, newest first")
	a.jsonFlag(cmd)
	a.reachFlags(cmd)
	return cmd
}

func (a *app) list() error {
	backend, err := a.backend(showing)
	if err != nil {
		return err
	}
	collectLess()
	backend.WithUsage = a.json
	snapshot := backend.Snapshot()
	if a.json {
		return printJSON(a.out, snapshot)
	}
	for _, problem := range snapshot.Problems {
		fmt.Fprintln(a.errOut, "agentwall:", problem)
	}
	if len(snapshot.Sessions) == 0 {
		fmt.Fprintf(a.out, "No agents or locks found. Looked in %s.\nTry `agentwall demo`, or add a folder of pid files with --dir.\n",
			ui.Places(snapshot.Looked))
		if os.Getuid() == 0 && a.home == nil && !a.reach.AllUsers {
			fmt.Fprintln(a.out, "Other users' agents show with --all-users.")
		}
		return nil
	}
	cells, _, _ := term.GetSize(int(a.out.Fd()))
	fmt.Fprint(a.out, table(snapshot, cells))
	return nil
}
