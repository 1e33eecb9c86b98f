package scan

import (
	"encoding/json"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

// FenceReport is the file in which a fence's supervisor counts what it has refused.
type FenceReport struct {
	// Guardian tells this run's report from one that an earlier run of the same name left.
	Guardian proc.Identity `json:"guardian"`
	model.Fence
}

// ReadFenceReport is what the fence of the run with this lock and guardian has refused so far.
func ReadFenceReport(lockPath string, guardian proc.Identity) model.Fence {
	var report FenceReport
	content, err := locks.Read(agents.FenceReportPath(lockPath))
	if err != nil || json.Unmarshal(content.Bytes, &report) != nil || report.Guardian != guardian {
		return model.Fence{}
	}
	return report.Fence
}
