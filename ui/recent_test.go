package ui

import (
	"testing"

	"agentwall/model"
)

func TestARecentConversationIsResumedFromItsList(t *testing.T) {
	drive(t, three(), func(d *driver) {
		d.keys("j o")
		d.sees(NoRecent)
		closed := session("zoo", 4001, model.Stale, model.Ended)
		closed.Claims, closed.Cause, closed.LastPrompt = nil, "stopped", "add the indexes"
		d.fake.recent = []model.Session{lastWeek(), closed}
		d.keys("esc")
		d.sees(">○ bee")
		d.keys("o")
		d.lists("zoo", "last-week")
		d.sees("zoo     claude    2m stopped              add the indexes")
		d.keys("R y")
		d.did("resume claude:zoo")
		d.publish(snapshotOf(idle("ant", 4002), idle("zoo", 4003)))
		d.sees(">○ zoo")
	})
}
