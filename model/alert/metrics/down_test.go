package metrics

import (
	"testing"
	"time"

	"agentwall/model"
)

func TestTheDownMetricAgreesWithTheHeader(t *testing.T) {
	now := time.Now()
	fresh := model.Session{Status: model.Stale, State: model.Down, Since: model.At(now)}
	old, lost := fresh, fresh
	old.Since, lost.Flags = model.At(now.Add(-2*model.FoldAfter)), []model.Flag{model.Unreachable}
	snapshot, g := model.Snapshot{Time: model.At(now), Sessions: []model.Session{fresh, old, lost}}, gauges{}
	for _, row := range snapshot.Sessions {
		g.addRow(row, "box", now)
	}
	if metric, header := g[series{down, "box"}], snapshot.Tally().Down; metric != 1 || header != 1 {
		t.Errorf("the metric counts %v and the header %d, want 1", metric, header)
	}
}
