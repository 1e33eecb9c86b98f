package demo

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"
)

// The stand-ins name real models, so that their calls have a price. The last has none.
const (
	largeModel    = "claude-opus-5-5"
	smallModel    = "claude-sonnet-5-5"
	unpricedModel = "house-model"
)

// writeEarlierCalls gives a conversation a past, in which its context grew to its present size.
func (r records) writeEarlierCalls(until time.Time) (err error) {
	const tokensPerCall, pause = 6000, 45 * time.Second
	calls := r.tokens / tokensPerCall
	for i := range calls {
		earlier := r
		earlier.tokens = (i + 1) * tokensPerCall
		at := until.Add(-time.Duration(calls-i) * pause)
		err = errors.Join(err, r.appendAt(at, earlier.fromModel("end_turn", block{Type: "thinking"})))
	}
	return err
}

// writePastDays adds conversations of the last two weeks that are over, and the plan's quotas.
func (p *Playground) writePastDays() (err error) {
	now := time.Now()
	for daysAgo, conversations := range []int{0, 5, 7, 3, 6, 0, 1, 4, 6, 5, 2, 4, 0, 1} {
		for i := range conversations {
			actor := cast[(daysAgo+i*3)%len(cast)]
			actor.id = fmt.Sprintf("%04x%04x-5a10-4c6e-9d3b-000000000000", daysAgo, i)
			err = errors.Join(err, newRecords(p.home, actor).writeEarlierCalls(now.AddDate(0, 0, -daysAgo)))
		}
	}
	const account = `{"cachedUsageUtilization":{"fetchedAtMs":%d,"utilization":{` +
		`"five_hour":{"utilization":100,"resets_at":%q},"seven_day":{"utilization":41,"resets_at":%q}}}}`
	weekEnds := now.AddDate(0, 0, 3).Truncate(time.Hour)
	text := fmt.Sprintf(account, now.UnixMilli(), limitResets().Format(time.RFC3339), weekEnds.Format(time.RFC3339))
	return errors.Join(err, write(filepath.Join(p.home, ".claude.json"), text))
}

// limitResets is when the plan's five-hour window ends.
func limitResets() time.Time { return time.Now().Add(3 * time.Hour).Truncate(time.Hour) }
