package watch

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"agentwall/model/rows"
	"agentwall/model/scan"
)

// logScan puts a scan into the debug log. Rows are listed only for a scan that is no tick, which keeps the log short.
func logScan(result *rows.Result, depth scan.Depth, took time.Duration) {
	if !slog.Default().Enabled(context.Background(), slog.LevelDebug) {
		return
	}
	slog.Debug("scan", "depth", depth.String(), "took", took, "claims", len(slices.Collect(result.EachClaim())), "agents", len(result.AgentProcesses), "rows", len(result.Rows))
	if depth == scan.Tick {
		return
	}
	for _, problem := range rows.CleanProblems(result.Problems) {
		slog.Debug("problem", "path", problem.Path, "message", problem.Message)
	}
	for _, row := range result.Rows {
		slog.Debug("row", "id", row.ID, "status", string(row.Status), "reason", row.Reason, "state", string(row.State), "cause", row.Cause,
			"flags", fmt.Sprint(row.Flags), "owners", fmt.Sprint(row.Owners), "processes", len(row.Processes))
	}
}
