package claude

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// usualWait is how long a request may go unanswered before the screen is asked whether it has failed.
const usualWait = 10 * time.Second

var (
	planLimit = regexp.MustCompile(`(?i)^(You've hit your .*limit|[\w -]*(usage|hour|weekly|session) limit reached)`)
	// Older versions have the end of a limit only in the text: as epoch seconds, or as a time of day.
	resetEpoch = regexp.MustCompile(`\|(\d{10})\s*$`)
	resetClock = regexp.MustCompile(`resets (\d{1,2})(:\d\d)?([ap]m) \(([\w/+-]+)\)`)
	statusText = regexp.MustCompile(`^(?:API Error:? \(?)?([45]\d\d)\b`)
	// retryLine is the spinner's line. A reply starts with another sign, and its further lines are indented.
	retryLine = regexp.MustCompile(`^[·✢✳✶✻✽*] (.*) · [Rr]etrying in .*attempt \d+`)
	atPrompt  = regexp.MustCompile(`\? for shortcuts|esc to interrupt|shift\+tab to cycle`)
)

// statusOfError stands in where a line names its error but has no status.
var statusOfError = map[string]int{
	"authentication_failed": http.StatusUnauthorized,
	"billing_error":         http.StatusPaymentRequired,
	"rate_limit":            http.StatusTooManyRequests,
}

var limitNames = map[string]string{"five_hour": "five-hour", "seven_day": "weekly"}

// failureOf reads the line with which Claude Code gave up a turn.
func failureOf(line gjson.Result, text string, at time.Time) locks.Trouble {
	status := cmp.Or(int(line.Get("apiErrorStatus").Int()), statusOfError[line.Get("error").Str], statusIn(text))
	trouble := agents.ExplainModelError(status, text)
	quota := line.Get("quotaLimits")
	switch kind := line.Get("apiError").Str; {
	case kind == "usage_limit_reached" || quota.Get("status").Str == "rejected" || planLimit.MatchString(text):
		trouble = locks.Trouble{
			Kind: locks.Limited, Cause: "the plan's " + cmp.Or(limitNames[quota.Get("rateLimitType").Str], "usage") + " limit was reached",
			ResetsAt: resetTime(quota, text, at),
		}
	case kind == "no_credential" || strings.HasPrefix(text, "Not logged in"):
		trouble.Cause = "authentication failed: it is not logged in"
	case strings.HasPrefix(text, "Invalid API key"):
		trouble = agents.ExplainModelError(http.StatusUnauthorized, "")
	case line.Get("error").Str == "max_output_tokens":
		trouble.Cause = "the reply was longer than the model may write"
	}
	trouble.Since = at
	return trouble
}

func statusIn(text string) (status int) {
	if found := statusText.FindStringSubmatch(text); found != nil {
		status, _ = strconv.Atoi(found[1]) // the pattern has only digits
	}
	return status
}

// resetTime is when a limit that was met at some time ends, or zero.
func resetTime(quota gjson.Result, text string, met time.Time) time.Time {
	if seconds := quota.Get("resetsAt").Int(); seconds > 0 {
		return time.Unix(seconds, 0)
	}
	if found := resetEpoch.FindStringSubmatch(text); found != nil {
		seconds, _ := strconv.ParseInt(found[1], 10, 64) // the pattern has only digits
		return time.Unix(seconds, 0)
	}
	found := resetClock.FindStringSubmatch(text)
	if found == nil || met.IsZero() {
		return time.Time{}
	}
	zone, err := time.LoadLocation(found[4])
	if err != nil {
		return time.Time{}
	}
	day, clock := met.In(zone).Format(time.DateOnly), found[1]+cmp.Or(found[2], ":00")+found[3]
	reset, err := time.ParseInLocation("2006-01-02 3:04pm", day+" "+clock, zone)
	if err == nil && reset.Before(met) {
		return reset.AddDate(0, 0, 1)
	}
	return reset
}

// checkRetry asks the screen what a transcript does not say: why a request is repeated, whether the last try got
// through, and whether the first one has failed.
func checkRetry(a *locks.Activity, look agents.Look) {
	awaitsModel := a.OpenTurn && a.Doing == "" && a.LastWrite.After(look.Owner.Started)
	if a.Trouble.Kind != locks.Retrying && (!awaitsModel || look.Now.Sub(a.LastWrite) < usualWait) {
		return
	}
	lines := look.Screen()
	for _, line := range slices.Backward(lines) {
		if found := retryLine.FindStringSubmatch(line); found != nil {
			since := cmp.Or(a.Trouble.Since, a.LastWrite)
			a.Trouble = agents.RetryOf(agents.ExplainModelError(statusIn(found[1]), found[1]))
			a.Trouble.Since = since
			return
		}
	}
	screen := agents.ScreenText(lines)
	if atPrompt.MatchString(screen) && !strings.Contains(screen, "etrying") && look.Now.Sub(a.LastWrite) > time.Second {
		a.Trouble = locks.Trouble{}
	}
}
