package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"agentwall/model"
	"agentwall/proc/safetext"
	"agentwall/proc/tmux"
	"agentwall/proc/units"
)

// status is this machine in one line.
type status struct {
	Version   int `json:"version"`
	Sessions  int `json:"sessions"`
	Down      int `json:"down"`
	Duplicate int `json:"duplicate"`
	Waiting   int `json:"waiting"`
	Leftovers int `json:"leftovers"`
	Working   int `json:"working"`
	// First is the name of the session that most needs a person.
	First string `json:"first,omitempty"`

	Orphan   int `json:"orphan"`
	Failed   int `json:"failed"`
	Limited  int `json:"limited"`
	Stalled  int `json:"stalled"`
	Runaway  int `json:"runaway"`
	Finished int `json:"finished"`
}

func (a *app) statusCommand() *cobra.Command {
	var plain bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Print one line for tmux's status bar",
		Long: "status counts this machine's sessions and names the one that most needs you.\n" +
			"The line has tmux's colours and escapes; --plain is for any other bar.",
		Example: "  tmux set -g status-right '#(agentwall status)'\n  agentwall status --plain",
		Args:    noArguments,
		RunE: func(*cobra.Command, []string) error {
			local, err := a.open()
			if err != nil {
				return err
			}
			collectLess()
			s := statusOf(local.States())
			if a.json {
				return printJSON(a.out, s)
			}
			fmt.Fprintln(a.out, s.line(plain))
			return nil
		},
	}
	cmd.Flags().BoolVar(&plain, "plain", false, "print text with none of tmux's colours and escapes")
	a.jsonFlag(cmd)
	return cmd
}

// needing are the rows that need a person, the most pressing first.
func needing(snapshot model.Snapshot) []model.Session {
	now := snapshot.Time.Time
	rows := slices.DeleteFunc(slices.Clone(snapshot.Sessions), func(row model.Session) bool { return !row.NeedsPerson(now) })
	model.SortByUrgency(rows, now)
	return rows
}

func statusOf(snapshot model.Snapshot) status {
	t := snapshot.Tally()
	s := status{
		Version: model.SnapshotVersion, Sessions: t.Sessions,
		Down: t.Down, Duplicate: t.Duplicate, Waiting: t.Waiting, Leftovers: t.Leftovers, Working: t.Working,
		Orphan: t.Orphan, Failed: t.Failed, Limited: t.Limited, Stalled: t.Stalled, Runaway: t.Runaway, Finished: t.Finished,
	}
	if rows := needing(snapshot); len(rows) > 0 {
		s.First = rows[0].Name
	}
	return s
}

func (s status) line(plain bool) string {
	var words []string
	for _, part := range []struct {
		count      int
		word, tone string
	}{
		{s.Down, "down", "167"}, {s.Duplicate, "duplicate", "167"}, {s.Orphan, "orphan", "167"},
		{s.Failed, "failed", "167"}, {s.Limited, "limited", "166"}, {s.Stalled, "stalled", "166"}, {s.Runaway, "runaway", "167"},
		{s.Waiting, "waiting", "166"}, {s.Leftovers, "with leftovers", "166"},
		{s.Finished, "finished", "29"}, {s.Working, "working", "32"},
	} {
		switch {
		case part.count == 0:
		case plain:
			words = append(words, fmt.Sprint(part.count, " ", part.word))
		default:
			// A background of its own keeps it legible on any bar, tmux's green included.
			words = append(words, fmt.Sprintf("#[fg=colour231,bg=colour%s] %d %s #[default]", part.tone, part.count, part.word))
		}
	}
	name, gap := ansi.Truncate(safetext.Clean(s.First), 32, "…"), ", "
	if !plain {
		// tmux expands what a status command prints.
		name, gap = tmux.Literal(name), ""
	}
	line := cmp.Or(strings.Join(words, gap), units.Count(s.Sessions, "session"))
	if name != "" {
		line += " → " + name
	}
	return line
}
