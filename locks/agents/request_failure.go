package agents

import (
	"fmt"
	"net/http"
	"regexp"

	"agentwall/locks"
)

var (
	outOfCredit    = regexp.MustCompile(`(?i)credit balance|insufficient[_ ](quota|credit|funds)|billing`)
	tooLong        = regexp.MustCompile(`(?i)(prompt|input|context) (is )?too long|context[_ ](length|window|limit)|token count .* exceeds`)
	lostConnection = regexp.MustCompile(`(?i)connection|unable to connect|timed out|ECONN|ENOTFOUND|EAI_AGAIN`)
)

// statusOverloaded is what Anthropic's servers answer under too much load.
const statusOverloaded = 529

// RequestFailure says in plain words why a request to a model failed. The status is HTTP's, or 0 if there is none.
// The message only picks the words: nothing of it is passed on, since it may quote the response.
func RequestFailure(status int, message string) locks.Trouble {
	trouble := locks.Trouble{Kind: locks.TurnFailed}
	switch {
	case status == http.StatusUnauthorized:
		trouble.Cause = "authentication failed: the login or API key was not accepted"
	case status == http.StatusPaymentRequired || outOfCredit.MatchString(message):
		trouble.Cause = "a billing problem: the account is out of credit or needs payment"
	case status == http.StatusForbidden:
		trouble.Cause = "authentication failed: the account may not use this model"
	case status == http.StatusTooManyRequests:
		trouble.Kind, trouble.Cause = locks.Limited, "a rate limit was reached"
	case status == statusOverloaded || status == http.StatusServiceUnavailable:
		trouble.Cause = "the model's server is overloaded"
	case status >= http.StatusInternalServerError:
		trouble.Cause = fmt.Sprintf("the model's server had an error (HTTP %d)", status)
	case status == http.StatusRequestEntityTooLarge || tooLong.MatchString(message):
		trouble.Cause = "the context is too long for the model"
	case status >= http.StatusBadRequest:
		trouble.Cause = fmt.Sprintf("the model's server refused the request (HTTP %d)", status)
	case lostConnection.MatchString(message):
		trouble.Cause = "the connection to the model's server failed"
	default:
		trouble.Cause = "the request to the model failed"
	}
	return trouble
}

// RetryOf is the trouble of an agent that tries a failed request again.
func RetryOf(failure locks.Trouble) locks.Trouble {
	return locks.Trouble{Kind: locks.Retrying, Cause: "it is retrying: " + failure.Cause, Since: failure.Since}
}
