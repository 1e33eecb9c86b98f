package ui

import (
	"runtime"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

func TestOnlyADashboardThatIsLeftAloneKeepsToOneCore(t *testing.T) {
	t.Setenv("GOMAXPROCS", "")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	runtime.SetDefaultGOMAXPROCS()
	all := runtime.GOMAXPROCS(0)
	counting := model.Snapshot{Spending: &model.Spending{Counting: &model.UsageProgress{}}}
	var c cores
	for i, step := range []struct {
		msg   tea.Msg
		after time.Duration
		want  int
	}{
		{model.Snapshot{}, 0, 1},
		{keyPress("j"), time.Second, all},
		{model.Snapshot{}, 10 * time.Second, all},
		{model.Snapshot{}, time.Minute, 1},
		{counting, 2 * time.Minute, all},
	} {
		if c.follow(step.msg, noon.Add(step.after)); runtime.GOMAXPROCS(0) != step.want {
			t.Errorf("step %d leaves %d cores, want %d", i, runtime.GOMAXPROCS(0), step.want)
		}
	}
}
