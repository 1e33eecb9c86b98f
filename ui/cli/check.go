package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentwall/model"
	"agentwall/proc/units"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check TARGET",
		Short: "Give the verdict on one session or lock, with its evidence",
		Long: "Give the verdict on one session or lock, with its evidence.\n" + targetHelp + "\n" +
			"Exits 0 if it is live, 10 stale, 11 reused, 12 inconclusive, and 13 if there is no such thing.",
		Example:           "  agentwall check 7be1\n  agentwall check /run/myapp/app.pid --json",
		Args:              oneTarget,
		ValidArgsFunction: a.completeTargets,
		RunE:              func(_ *cobra.Command, args []string) error { return a.check(args[0]) },
	}
	a.jsonFlag(cmd)
	a.reachFlags(cmd)
	return cmd
}

func (a *app) check(target string) error {
	backend, err := a.backend(acting)
	if err != nil {
		return err
	}
	row, err := backend.Check(target)
	if err != nil {
		return a.unchecked(err)
	}
	if a.json {
		err = printJSON(a.out, row)
	} else {
		a.printVerdict(row)
	}
	exitCodes := map[model.Status]int{model.Stale: exitStale, model.Reused: exitReused, model.Inconclusive: exitInconclusive}
	if code, notLive := exitCodes[row.Status]; notLive && err == nil {
		return &failure{code: code}
	}
	return err
}

func (a *app) unchecked(err error) error {
	refusal, ok := errors.AsType[*model.Refusal](err)
	if !ok {
		return failed(err, "")
	}
	if a.json {
		_ = printJSON(a.out, struct {
			Error *model.Refusal `json:"error"`
		}{refusal})
	}
	switch refusal.Code {
	case model.CodeNotFound:
		return &failure{exitNotFound, refusal.Reason, refusal.Hint}
	case model.CodeUnseen, model.CodeUnreachable:
		return &failure{exitInconclusive, refusal.Reason, refusal.Hint}
	default:
		return usage(refusal.Reason, refusal.Hint)
	}
}

func (a *app) printVerdict(row model.Session) {
	fmt.Fprintf(a.out, "%s: %s\n  %s (%s)\n", row.Status.Label(), row.Reason, row.Name, row.ID)
	if !row.Lock {
		state := string(row.State)
		if strings.HasPrefix(row.Cause, state) {
			state = "" // it would be said twice
		}
		fmt.Fprintf(a.out, "  state: %s\n", joinWords(state, row.Cause, row.Resets(time.Now()), row.Doing))
	}
	if len(row.Flags) > 0 {
		fmt.Fprintf(a.out, "  flags: %s\n", joinWords(row.Flags...))
	}
	for _, c := range row.Claims {
		fmt.Fprintf(a.out, "  claim: %s (%s)\n    %s: %s\n", cmp.Or(c.Path, "no file"), c.Kind, c.Status.Label(), c.Reason)
		if c.Blocks != "" {
			fmt.Fprintf(a.out, "    blocks %s\n", c.Blocks)
		}
		for _, fact := range c.Evidence {
			fmt.Fprintf(a.out, "    %s\n", fact)
		}
	}
	for _, m := range row.Processes {
		label := "process"
		if m.Leftover {
			label = "leftover"
		}
		fmt.Fprintf(a.out, "  %s: pid %d %s, %s, %s\n", label, m.PID, m.Name, units.Size(m.RSS), m.Whereabouts())
	}
	for _, m := range row.Spared {
		fmt.Fprintf(a.out, "  spared: pid %d %s, %s\n", m.PID, m.Name, m.Why)
	}
}

func joinWords[T ~string](words ...T) string {
	line := ""
	for _, word := range words {
		if word != "" && line != "" {
			line += ", "
		}
		line += string(word)
	}
	return line
}
