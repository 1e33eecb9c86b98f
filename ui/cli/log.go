package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

const (
	followPoll = 200 * time.Millisecond
	// toTheMillisecond is how the history's times are shown, in the reader's zone.
	toTheMillisecond = "2006-01-02 15:04:05.000"
)

func (a *app) logCommand() *cobra.Command {
	var since string
	var follow bool
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "Show the history: starts, ends, deaths, duplicates, alerts and actions",
		Example: "  agentwall log --since 2h\n  agentwall log --since 22:00 --json\n  agentwall log --follow",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			from, err := parseTime(since, time.Now())
			if err != nil {
				return err
			}
			return a.log(cmd.Context(), from, follow)
		},
	}
	cmd.Flags().StringVar(&since, "since", "", "start at a `TIME`: 2h, 3d, 22:15, 2026-12-25, or a date with a time")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing events as they are recorded")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) log(ctx context.Context, since time.Time, follow bool) error {
	local, err := a.open()
	if err != nil {
		return err
	}
	local.CatchUp()
	ctx, cancel := untilSignal(ctx)
	defer cancel()
	// Each event is garbage as soon as it is printed, and little else is kept.
	debug.SetGCPercent(50)
	proc.ShedStartUp()
	feed := local.Store.Feed()
	defer feed.Close()
	out, printed := bufio.NewWriter(a.out), false
	for {
		err := feed.EachByTime(since, func(event model.Event) {
			printed = true
			if a.json {
				_ = printJSONLine(out, event) // a closed pipe ends us with SIGPIPE
			} else {
				printEvent(out, event)
			}
		})
		_ = out.Flush() // as above
		if err != nil {
			return failed(err, "`agentwall doctor` checks the state folder")
		}
		if !follow {
			if !printed && !a.json {
				fmt.Fprintln(a.errOut, noEvents(since, local.Store.Gap().Covered))
			}
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followPoll):
		}
	}
}

func noEvents(since time.Time, watched bool) string {
	text := "No events."
	if !since.IsZero() {
		text = "No events since " + since.Format(time.DateTime) + "."
	}
	if !watched {
		text += " Deaths are recorded while the dashboard or `agentwall watch` runs."
	}
	return text
}

func printEvent(out io.Writer, e model.Event) {
	unseen := ""
	if !e.After.IsZero() {
		unseen = " (unseen: some time after " + e.After.Local().Format(toTheMillisecond) + ")"
	}
	var ids []string
	for _, s := range e.Sessions {
		if s.Agent != locks.PlainAgent {
			ids = append(ids, model.ShortID(s.ID))
		}
	}
	line := e.Message + unseen
	if len(ids) > 0 {
		line += "  [" + model.List(ids) + "]"
	}
	when := e.Time.Local().Format(toTheMillisecond)
	fmt.Fprintf(out, "%s  %-10s  %s\n", when, safetext.Clean(string(e.Kind)), safetext.Clean(line))
	if e.Refused != nil {
		for _, ancestor := range e.Refused.Lineage()[1:] {
			fmt.Fprintf(out, "%*s%s\n", len(when)+16, "", safetext.Clean(ancestor))
		}
	}
}
