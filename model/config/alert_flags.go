package config

import (
	"slices"

	"agentwall/model"
)

// alertableFlags may be named in alerts.flags. All but the last are on by default.
var alertableFlags = []model.Flag{model.Orphan, model.TurnFailed, model.Limited, model.Stalled, model.Runaway, model.StraySignal, model.Finished}

// AlertingFlags are the flags of a session that raise an alert.
func (a Alerts) AlertingFlags() []model.Flag {
	if a.Flags == nil {
		return slices.Clip(alertableFlags[:len(alertableFlags)-1])
	}
	return *a.Flags
}

func (c *checker) alertFlags(a Alerts) {
	for _, flag := range a.AlertingFlags() {
		c.require(slices.Contains(alertableFlags, flag), "alerts.flags",
			"want any of orphan, failed, limited, stalled, runaway, stray-signal and finished")
	}
}
