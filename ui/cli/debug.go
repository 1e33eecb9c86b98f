package cli

import (
	"log/slog"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"agentwall/proc/redact"
	"agentwall/proc/safetext"
)

func (a *app) debugFlag(root *cobra.Command) {
	var path string
	root.PersistentFlags().StringVar(&path, "debug", "", "add a record of scans, transitions and plans to `FILE`, with secrets masked")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if !cmd.Flags().Changed("debug") {
			return nil
		}
		// The file stays open until the program ends.
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return usage("--debug: "+err.Error(), "name a file in a folder that you can write to")
		}
		slog.SetDefault(slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: maskAttr})))
		slog.Debug("start", "version", a.version, "command", cmd.CommandPath(), "os", runtime.GOOS, "pid", os.Getpid())
		return nil
	}
}

func maskAttr(_ []string, attr slog.Attr) slog.Attr {
	if attr.Value.Kind() == slog.KindString {
		attr.Value = slog.StringValue(redact.Text(safetext.Clean(attr.Value.String())))
	}
	return attr
}
