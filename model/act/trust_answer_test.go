package act

import (
	"strings"
	"sync"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// answerCounts are how some rounds went. Astray are the answers that reached another request than the one in their plan.
type answerCounts struct{ done, refused, unconfirmed, astray int }

// A key that is on its way cannot be called back, so a few go astray. None of those may be reported as done.
func TestTrustAnswersMeetRequestsThatSwapAtRandom(t *testing.T) {
	askers, rounds := 2, 10
	if proctest.Long() {
		askers, rounds = 10, 100
	}
	counts := make([]answerCounts, askers)
	var all sync.WaitGroup
	for i := range askers {
		a := newFixture(t).asker("swap")
		all.Go(func() { counts[i] = a.answerRounds(rounds) })
	}
	all.Wait()
	var sum answerCounts
	for _, c := range counts {
		sum = answerCounts{sum.done + c.done, sum.refused + c.refused, sum.unconfirmed + c.unconfirmed, sum.astray + c.astray}
	}
	t.Logf("%d rounds: %+v", askers*rounds, sum)
	// An overloaded machine refuses every round, and the long run then proves nothing.
	if sum.done == 0 && rounds > 10 || sum.astray > 2+askers*rounds/50 {
		t.Errorf("too few answers arrived, or too many went astray: %+v", sum)
	}
}

func (a askerPane) answerRounds(rounds int) (counts answerCounts) {
	for round := 0; round < rounds; {
		action, word := model.Approve, "allowed "
		if round%2 == 1 {
			action, word = model.Deny, "denied "
		}
		plan, before := a.plan(action, ""), a.answers()
		// A round begins once a request has been shown.
		if plan.Refusal != nil && (plan.Refusal.Code == model.CodeInDoubt || plan.Refusal.Code == model.CodeNoRequest) {
			time.Sleep(recordPoll)
			continue
		}
		round++
		result := a.apply(plan)
		got, want := strings.TrimPrefix(a.answers(), before), word+plan.Request.RequestID+"\n"
		switch {
		case result.Outcome == model.Done && got == want:
			counts.done++
		case result.Outcome == model.Refused && got == "":
			counts.refused++
		case result.Outcome == model.Failed && (got == "" || got == want):
			counts.unconfirmed++
		case result.Outcome == model.Failed:
			counts.astray++
		default:
			a.t.Errorf("the result is %+v, but the agent got %q for %q", result, got, want)
		}
	}
	return counts
}
