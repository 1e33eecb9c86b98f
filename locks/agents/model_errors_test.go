package agents

import (
	"testing"

	"agentwall/locks"
)

func TestAnErrorOfTheModelGetsAPlainCause(t *testing.T) {
	for _, c := range []struct {
		status      int
		text, cause string
		kind        locks.TroubleKind
	}{
		{401, "no quota for the key sk-secret", "authentication failed", locks.TurnFailed},
		{429, "", "a rate limit was reached", locks.Limited},
		{429, "insufficient_quota", "the account has a billing problem", locks.TurnFailed},
		{400, "The input token count (9) exceeds the maximum", "the conversation is too long for the model", locks.TurnFailed},
		{529, "", "the model is overloaded", locks.TurnFailed},
		{0, "ECONNRESET", "the connection to the model failed", locks.TurnFailed},
		{500, "sk-secret", "the provider answered with error 500", locks.TurnFailed},
	} {
		if got := ExplainModelError(c.status, c.text); got.Cause != c.cause || got.Kind != c.kind {
			t.Errorf("%d %q: %+v", c.status, c.text, got)
		}
	}
}
