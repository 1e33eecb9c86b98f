package cli

import (
	"github.com/spf13/cobra"

	"agentwall/model/config"
)

// watchFlags are the flags of watch. Each that is given overrides the config.
type watchFlags struct {
	config.Alerts
	test    bool
	metrics string
}

func (a *app) watchCommand() *cobra.Command {
	var f watchFlags
	f.DownAfter.Duration = config.DefaultDownAfter
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Watch without a screen: print events as JSON lines, and send alerts",
		Long: "Watch without a screen. It records the history, prints each event as a JSON line, and sends alerts: at once for\n" +
			"a mass death, a duplicate, an orphan or a session in trouble, and for one that stays down a notice and an all-clear.",
		Example: "  agentwall watch --desktop\n  agentwall watch --webhook ntfy+http://127.0.0.1:8080/agents --down-after 5m\n" +
			"  agentwall watch --test-alert",
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := a.open(); err != nil {
				return err
			}
			override(&a.config.Metrics, f.metrics, cmd.Flags().Changed("metrics"))
			w, err := a.newWatcher(f.over(a.config.Alerts, cmd.Flags().Changed))
			if err != nil {
				return usage(err.Error(), "see `agentwall watch --help`")
			}
			if f.test {
				return w.test(cmd.Context())
			}
			return w.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.Var(span{&f.DownAfter.Duration}, "down-after", "send a notice when a session has been down this long")
	flags.Var(span{&f.WaitingAfter.Duration}, "waiting-after", "send an alert when a session has waited this long for a person")
	flags.StringArrayVar(&f.Webhooks, "webhook", nil,
		"post alerts to a `URL` as JSON; put ntfy+, slack+ or discord+ before it for their forms (repeatable)")
	flags.StringVar(&f.Command, "alert-command", "", "run a shell `COMMAND` for each alert, with its JSON on stdin")
	flags.BoolVar(&f.Desktop, "desktop", false, "show alerts as desktop notifications")
	flags.BoolVar(&f.Bell, "bell", false, "ring the terminal's bell")
	flags.BoolVar(&f.Tmux, "tmux", false, "show alerts in tmux's status line")
	flags.StringVar(&f.Heartbeat, "heartbeat", "", "call a `URL` every minute, so that its silence can raise an alarm")
	flags.StringVar(&f.metrics, "metrics", "", "serve Prometheus metrics at `ADDR`; a bare port means loopback")
	flags.BoolVar(&f.test, "test-alert", false, "try each route once, and exit")
	a.jsonFlag(cmd)
	a.reachFlags(cmd)
	return cmd
}

func override[T any](setting *T, flag T, given bool) {
	if given {
		*setting = flag
	}
}

func (f watchFlags) over(s config.Alerts, given func(string) bool) config.Alerts {
	override(&s.DownAfter, f.DownAfter, given("down-after"))
	override(&s.WaitingAfter, f.WaitingAfter, given("waiting-after"))
	override(&s.Webhooks, f.Webhooks, given("webhook"))
	override(&s.Command, f.Command, given("alert-command"))
	override(&s.Desktop, f.Desktop, given("desktop"))
	override(&s.Bell, f.Bell, given("bell"))
	override(&s.Tmux, f.Tmux, given("tmux"))
	override(&s.Heartbeat, f.Heartbeat, given("heartbeat"))
	return s
}
