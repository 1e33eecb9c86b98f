package ui

import (
	"fmt"
	"time"

	"agentwall/model"
)

const sparkSamples = 8

// sampleCPU keeps a short series for each row, at most a sample a second.
func (d *dashboard) sampleCPU() {
	if d.now().Sub(d.cpuAt).Abs() < time.Second {
		return
	}
	series := make(map[string][]float64, len(d.cpu))
	for _, row := range d.snapshot.Sessions {
		if old := d.cpu[row.Ref()]; len(row.Processes) > 0 {
			series[row.Ref()] = append(old[max(0, len(old)-sparkSamples+1):], row.CPU)
		}
	}
	d.cpu, d.cpuAt = series, d.now()
}

// cpuOf draws the series against one full core.
func (d *dashboard) cpuOf(row model.Session) string {
	if len(row.Processes) == 0 {
		return ""
	}
	bars := []rune("▁▂▃▄▅▆▇█")
	var spark []rune
	for _, percent := range d.cpu[row.Ref()] {
		spark = append(spark, bars[max(0, min(int(percent/100*7+0.8), 7))])
	}
	return fitRight(string(spark), sparkSamples) + " " + cpuPercent(row)
}

func cpuPercent(row model.Session) string { return fmt.Sprintf("%3.0f%%", row.CPU) }
