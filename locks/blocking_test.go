package locks

import (
	"testing"
	"time"
)

func TestOnlyAYoungLockThatMayBeHeldIsPassing(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		status     Status
		brief, age time.Duration
		passing    bool
	}{
		{Live, time.Minute, time.Second, true},
		{Inconclusive, time.Minute, -time.Second, true},
		{Live, time.Minute, time.Hour, false},
		{Live, time.Minute, -time.Hour, false},
		{Stale, time.Minute, time.Second, false},
		{Live, 0, 0, false},
	} {
		claim := Claim{Verdict: Verdict{Status: c.status}, Brief: c.brief}
		if claim.File.ModTime = now.Add(-c.age); claim.Passing(now) != c.passing {
			t.Errorf("%+v: got %v", c, !c.passing)
		}
	}
}

func TestANewerFormatProvesALivingOwnerAndNoDeadOne(t *testing.T) {
	for _, c := range []struct {
		newer        bool
		judged, want Status
	}{{false, Stale, Stale}, {true, Live, Live}, {true, Stale, Inconclusive}, {true, Reused, Inconclusive}} {
		if got := (Claim{Verdict: Verdict{Status: c.judged}, Newer: c.newer}).Tempered().Status; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
