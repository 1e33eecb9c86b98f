package ui

import (
	"fmt"
	"slices"
	"time"

	"agentwall/model"
)

const (
	sparkSamples = 8
	// flatBelow is the CPU use, in percent, that even an idle agent reaches now and then.
	flatBelow = 10
)

// cpuHistory keeps a short series of CPU use for each row, with at most one sample a second.
type cpuHistory struct {
	byRef     map[string][]float64
	sampledAt time.Time
}

func (h *cpuHistory) observe(snapshot model.Snapshot) {
	if snapshot.Time.Sub(h.sampledAt).Abs() < time.Second {
		return
	}
	series := make(map[string][]float64, len(h.byRef))
	for _, row := range snapshot.Sessions {
		if old := h.byRef[row.Ref()]; len(row.Processes) > 0 {
			series[row.Ref()] = append(old[max(0, len(old)-sparkSamples+1):], row.CPU)
		}
	}
	h.byRef, h.sampledAt = series, snapshot.Time.Time
}

// cpuSparkline draws a row's series, in which a full bar is one core. A flat one is not drawn.
func cpuSparkline(e entry) string {
	if !slices.ContainsFunc(e.cpuSeries, func(percent float64) bool { return percent >= flatBelow }) {
		return ""
	}
	bars := []rune("▁▂▃▄▅▆▇█")
	var spark []rune
	for _, percent := range e.cpuSeries {
		spark = append(spark, bars[max(0, min(int(percent/100*7+0.8), 7))])
	}
	return string(spark)
}

func cpuPercent(e entry) string {
	if len(e.Processes) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%%", e.CPU)
}
