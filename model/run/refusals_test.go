package run

import (
	"strings"
	"testing"
	"time"

	"agentwall/proc/fence"
)

func TestAFloodIsSummedUpAndNoRefusalIsLost(t *testing.T) {
	for name, tc := range map[string]struct {
		count, wantEvents int
		gap               time.Duration
	}{
		"a few":            {count: 5, gap: time.Millisecond, wantEvents: 5},
		"one broad pkill":  {count: 300, gap: time.Millisecond, wantEvents: writtenOut + 1},
		"a loop for a day": {count: 86400, gap: time.Second, wantEvents: writtenOut + 34},
		"far apart":        {count: 50, gap: 2 * burstGap, wantEvents: 50},
	} {
		var r refusals
		var events []counted
		now := time.Unix(1e9, 0)
		for range tc.count {
			now = now.Add(tc.gap)
			r.add(fence.Refusal{Time: now})
			events = append(events, r.take(now, false).events...)
		}
		if due := r.take(now, false).sumDue; !due.IsZero() {
			if due.Sub(now) > burstGap {
				t.Errorf("%s: the last sum waits for %v", name, due.Sub(now))
			}
			events = append(events, r.take(due, false).events...)
		}
		sum := 0
		for _, e := range events {
			sum += e.count
		}
		if len(events) != tc.wantEvents || sum != tc.count {
			t.Errorf("%s: %d events for %d refusals, want %d for %d", name, len(events), sum, tc.wantEvents, tc.count)
		}
	}
}

func TestALongScriptIsShownByItsEnd(t *testing.T) {
	got := shownParty(fence.Party{Argv: []string{"bash", "-c", strings.Repeat("unalias x; ", 200) + "eval 'make test TOKEN=hunter2hunter2'"}}).Command
	if !strings.HasPrefix(got, "bash -c … ") || !strings.Contains(got, "eval 'make test") || strings.Contains(got, "hunter2") {
		t.Errorf("got %q", got)
	}
}

func TestARefusalIsMaskedAndKeepsBothEndsOfItsAncestry(t *testing.T) {
	refusal := fence.Refusal{Signal: 40}
	for pid := range 50 {
		refusal.Senders = append(refusal.Senders, fence.Party{PID: pid, Argv: []string{"\x1b[2Jdeploy", "--password", "hunter2hunter2"}})
	}
	got := shown(counted{refusal, 1})
	if text := strings.Join(got.Lineage(), got.Sentence()); strings.Contains(text, "hunter2") || strings.Contains(text, "\x1b") {
		t.Errorf("it shows %q", text)
	}
	if len(got.Ancestry) != longestAncestry || got.Ancestry[0].PID != 1 || got.Ancestry[longestAncestry-1].PID != 49 || got.Signal != "signal 40" {
		t.Errorf("got %+v", got)
	}
}
