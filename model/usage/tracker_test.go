package usage

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestATrackerReadsOnlyWhenThereIsAReason(t *testing.T) {
	h := newHome(t)
	h.write("s", proctest.ClaudeCall{ID: "a", Session: "s", Input: 1}.Line())
	var listings atomic.Int64
	sources := h.sources()
	list := sources[0].Records
	sources[0].Records = func(root string) []string { listings.Add(1); return list(root) }
	tracker, now := NewTracker(h.open()), time.Now()
	// step is one refresh, after which the tracker does what it was woken for.
	step := func(wait time.Duration, state model.State) (worked bool, input int64) {
		now = now.Add(wait)
		wall := model.Snapshot{Sessions: []model.Session{{ID: "claude:s", Agent: "claude", SessionID: "s", State: state}}}
		tracker.Fill(&wall, func() []Source { return sources }, now)
		if len(tracker.wake) > 0 {
			<-tracker.wake
			worked = tracker.check(t.Context(), now)
		}
		tracker.Fill(&wall, nil, now)
		return worked, wall.Sessions[0].Usage.InputTokens
	}
	if _, input := step(0, model.Working); input != 1 {
		t.Errorf("the row has %d input tokens, want 1", input)
	}
	for range 5 {
		if worked, _ := step(checkEvery, model.Working); worked && now.Day() == time.Now().Day() || listings.Load() != 1 {
			t.Fatalf("with nothing new, the tracker worked, or listed the records %d times", listings.Load())
		}
	}
	h.append("s", proctest.ClaudeCall{ID: "b", Session: "s", Input: 10}.Line())
	if _, input := step(checkEvery, model.Working); input != 11 || listings.Load() != 1 {
		t.Errorf("after a call the row has %d input tokens, after %d listings", input, listings.Load())
	}
	h.write("s/subagents/agent-1", proctest.ClaudeCall{ID: "c", Session: "s", Input: 100}.Line())
	if _, input := step(time.Second, model.Idle); input != 111 {
		t.Errorf("at the turn's end the row has %d input tokens, want 111", input)
	}
}

func TestFillNeverWaitsForARead(t *testing.T) {
	h := newHome(t)
	h.write("s", proctest.ClaudeCall{ID: "a", Session: "s", Input: 1}.Line())
	index := h.open()
	tracker := NewTracker(index)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() { tracker.Run(ctx); close(ended) }()
	defer func() { cancel(); <-ended }()
	var wall model.Snapshot
	index.mu.Lock()
	for range 3 {
		tracker.Refresh()
		tracker.Fill(&wall, h.sources, time.Now())
	}
	index.mu.Unlock()
	proctest.Eventually(t, "the figures come", func() bool {
		tracker.Fill(&wall, h.sources, time.Now())
		return wall.Spending != nil && wall.Spending.BurnUSDPerHour > 0
	})
}

func TestTheBurnRateFadesAndTodayEndsAtMidnight(t *testing.T) {
	h := newHome(t)
	h.write("s", callLine("s", "a", 1000))
	h.report(model.ByDay)
	const cost = 0.011205
	made := h.open().summarise(nil, nil, noon)
	for after, want := range map[time.Duration][2]float64{time.Minute: {cost, 6 * cost}, time.Hour: {cost, 0}, 12 * time.Hour: {0, 0}} {
		var wall model.Snapshot
		made.fill(&wall, nil, noon.Add(after))
		wantCost(t, wall.Spending.Today.CostUSD, want[0])
		wantCost(t, wall.Spending.BurnUSDPerHour, want[1])
	}
}

func TestAGlanceReadsLittleAndSaysSo(t *testing.T) {
	h := newHome(t)
	h.write("shown", callLine("shown", "a", 1))
	h.write("large", callLine("large", "b", 10), strings.Repeat(" ", 10))
	proctest.Must(t, os.Truncate(h.path("large"), 2*glanceBudget))
	wall := model.Snapshot{Sessions: []model.Session{{Agent: "claude", SessionID: "shown"}}}
	h.open().Glance(&wall, h.sources(), noon)
	if wall.Sessions[0].Usage.InputTokens != 1 || wall.Spending.Today.InputTokens != 1 || wall.Spending.Counting == nil {
		t.Errorf("the row has %+v, and the spending is %+v", wall.Sessions[0].Usage, wall.Spending)
	}
}
