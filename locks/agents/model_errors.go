package agents

import (
	"fmt"
	"regexp"
	"slices"

	"agentwall/locks"
)

// modelError is a kind of error that a request to a model can meet.
type modelError struct {
	kind     locks.TroubleKind
	cause    string
	statuses []int
	wording  *regexp.Regexp
}

// modelErrors has the narrower kinds first: providers report a spent balance as 429 too.
var modelErrors = []modelError{
	{locks.TurnFailed, "the conversation is too long for the model", []int{413},
		regexp.MustCompile(`(?i)context.?(window|length|overflow)|prompt is too long|token count.* exceeds`)},
	{locks.TurnFailed, "the account has a billing problem", []int{402},
		regexp.MustCompile(`(?i)insufficient.(quota|balance|credit|funds)|credit balance|spending cap`)},
	{locks.Limited, "a usage limit was reached", nil, regexp.MustCompile(`(?i)usage.?limit|daily quota|exhausted your`)},
	{locks.Limited, "a rate limit was reached", []int{429},
		regexp.MustCompile(`(?i)rate.?limit|too many requests|resource.exhausted|quota`)},
	{locks.TurnFailed, "authentication failed", []int{401},
		regexp.MustCompile(`(?i)authenticat|unauthorized|api.?key|ProviderAuth|invalid_grant`)},
	{locks.TurnFailed, "the provider denied access", []int{403}, regexp.MustCompile(`(?i)permission.denied|forbidden`)},
	{locks.TurnFailed, "the model is overloaded", []int{503, 529}, regexp.MustCompile(`(?i)overloaded|high demand|capacity`)},
	{locks.TurnFailed, "the connection to the model failed", nil,
		regexp.MustCompile(`(?i)(cannot|unable to) connect|connection|fetch failed|socket|ECONN|ENOTFOUND|timed? ?out|terminated`)},
}

// ExplainModelError names the trouble behind an HTTP status, which may be 0, and an error's text. The text is never quoted.
func ExplainModelError(status int, text string) locks.Trouble {
	byStatus := slices.IndexFunc(modelErrors, func(e modelError) bool { return slices.Contains(e.statuses, status) })
	for i, e := range modelErrors {
		// A status that means one thing is not overruled by a word in the text.
		wordingCounts := byStatus < 0 || status == 429
		if i == byStatus || wordingCounts && e.wording.MatchString(text) {
			return locks.Trouble{Kind: e.kind, Cause: e.cause}
		}
	}
	if status >= 400 && status < 600 {
		return locks.Trouble{Kind: locks.TurnFailed, Cause: fmt.Sprintf("the provider answered with error %d", status)}
	}
	return locks.Trouble{Kind: locks.TurnFailed, Cause: "the request to the model failed"}
}

// RetryOf is the trouble of an agent that tries a failed request again.
func RetryOf(failure locks.Trouble) locks.Trouble {
	return locks.Trouble{Kind: locks.Retrying, Cause: "it is retrying: " + failure.Cause, Since: failure.Since}
}
