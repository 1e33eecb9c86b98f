package cli

import (
	"github.com/spf13/cobra"

	"agentwall/model/scan"
)

// describeCompletion gives cobra's command an example, and an error where it would print help for a shell to read.
func describeCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"}) // it was just added
	cmd.Long = "Print the completion script for bash, zsh, fish or powershell. bash needs the package bash-completion."
	cmd.Example = "  source <(agentwall completion bash)"
	cmd.RunE = func(*cobra.Command, []string) error {
		return usage("completion needs a shell", "name bash, zsh, fish or powershell")
	}
}

// completeTargets offers the rows' ids. Where none fits, the shell goes on to file names.
func (a *app) completeTargets(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	local, err := a.open()
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	rows := local.Look(scan.Query{}).Snapshot().Sessions
	var offers []cobra.Completion
	for i, handle := range shortHandles(rows) {
		offers = append(offers, cobra.CompletionWithDesc(handle, joinWords(rows[i].Name, rows[i].Status.Label())))
	}
	return offers, cobra.ShellCompDirectiveDefault
}
