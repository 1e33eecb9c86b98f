package cli

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"agentwall/locks/agents"
	"agentwall/locks/agents/builtin"
	"agentwall/model"
	counting "agentwall/model/usage"
	"agentwall/proc/units"
)

const (
	progressEvery = 200 * time.Millisecond
	// usageMemory is how much garbage may gather before it is collected eagerly.
	usageMemory = 56 << 20
)

func (a *app) usageCommand() *cobra.Command {
	var by, since, agent string
	var groupings []string
	for _, grouping := range model.UsageGroupings {
		groupings = append(groupings, string(grouping))
	}
	cmd := &cobra.Command{
		Use:        "usage",
		SuggestFor: []string{"cost", "tokens", "spend", "quota"},
		Short:      "Show the tokens and the cost of the agents' model calls",
		Example:    "  agentwall usage\n  agentwall usage --by project --since 7d\n  agentwall usage --by session --agent claude --json",
		Args:       noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			from, err := parseTime(since, time.Now())
			switch {
			case err != nil:
				return err
			case !slices.Contains(groupings, by):
				return usage(fmt.Sprintf("--by %q is not a grouping", by), "give one of "+strings.Join(groupings, ", "))
			case cmd.Flags().Changed("agent") && !slices.Contains(countedAgents(), agent):
				return usage(fmt.Sprintf("--agent %q is not an agent whose usage is counted", agent), "give one of "+strings.Join(countedAgents(), ", "))
			}
			return a.reportUsage(cmd.Context(), model.UsageQuery{By: model.UsageGrouping(by), Since: model.At(from), Agent: agent})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&by, "by", string(model.ByDay), "a row for each `KIND`: "+strings.Join(groupings, ", "))
	flags.StringVar(&since, "since", "", "count only calls from a `TIME` on: 2h, 7d, 09:00, 2026-12-25, or a date with a time")
	flags.StringVar(&agent, "agent", "", "count only the calls of the agent `NAME`")
	// These fail only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(groupings, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("agent", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return countedAgents(), cobra.ShellCompDirectiveNoFileComp
	})
	a.jsonFlag(cmd)
	a.reachFlags(cmd)
	return cmd
}

func countedAgents() (names []string) {
	for _, agent := range builtin.All() {
		if _, counts := agents.UsageOf(agent); counts {
			names = append(names, agent.Name())
		}
	}
	return names
}

func (a *app) reportUsage(ctx context.Context, query model.UsageQuery) error {
	backend, err := a.backend(showing)
	if err != nil {
		return err
	}
	// A first pass makes much garbage and keeps little.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(usageMemory)
	progress := new(counting.Progress)
	endProgress := a.showProgress(progress)
	report, everyPeerAnswered := backend.UsageWithProgress(ctx, query, progress)
	endProgress()
	if a.json {
		err = printJSON(a.out, report)
	} else {
		for _, problem := range report.Problems {
			fmt.Fprintln(a.errOut, "agentwall:", problem)
		}
		fmt.Fprint(a.out, usageText(report))
	}
	if err == nil && !everyPeerAnswered {
		return &failure{exitFailed, "the totals leave out a host or user that gave no usage", "the report's problems say which, and why"}
	}
	return err
}

// showProgress keeps a line on the terminal while a long pass runs. The function that it returns takes the line away.
func (a *app) showProgress(progress *counting.Progress) (end func()) {
	const clearLine = "\r\x1b[K"
	if !isTerminal(a.errOut) {
		return func() {}
	}
	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		for shown := false; ; {
			select {
			case <-time.After(progressEvery):
				if now := progress.Now(); now.Total > 0 {
					fmt.Fprintf(a.errOut, "%sReading transcripts: %d%% of %s", clearLine, now.Percent(), units.Size(uint64(now.Total)))
					shown = true
				}
			case <-done:
				if shown {
					fmt.Fprint(a.errOut, clearLine)
				}
				return
			}
		}
	})
	return func() {
		close(done)
		showing.Wait()
	}
}
