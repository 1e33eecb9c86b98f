package cli

import "github.com/spf13/cobra"

// Root is the tree of commands, for the manual.
func Root() *cobra.Command {
	root := (&app{version: "any"}).root()
	root.InitDefaultVersionFlag()
	return root
}
