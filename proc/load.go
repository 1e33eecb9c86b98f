package proc

import (
	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/load"
	"github.com/shirou/gopsutil/v4/mem"
)

// LoadMeter reads the host's memory, load and CPU use. The zero value is ready.
type LoadMeter struct{ busy, total, percent float64 }

// Read gives the figures now. CPU use is over the time since the last reading, and 0 at the first.
func (m *LoadMeter) Read() Load {
	var l Load
	if memory, err := mem.VirtualMemory(); err == nil {
		l.MemUsed, l.MemTotal = memory.Total-memory.Available, memory.Total
	}
	if average, err := load.Avg(); err == nil {
		l.Load1 = average.Load1
	}
	if times, err := cpu.Times(false); err == nil && len(times) > 0 {
		t := times[0]
		busy := t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal
		total := busy + t.Idle + t.Iowait
		if m.total > 0 && total > m.total {
			m.percent = 100 * (busy - m.busy) / (total - m.total)
		}
		m.busy, m.total = busy, total
	}
	l.CPU = float64(int(m.percent))
	return l
}

// Load is how busy a host is.
type Load struct {
	MemUsed  uint64  `json:"mem_used"`
	MemTotal uint64  `json:"mem_total"`
	CPU      float64 `json:"cpu"`
	Load1    float64 `json:"load1"`
}
