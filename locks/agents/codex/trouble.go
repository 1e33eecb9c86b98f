package codex

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
)

// causes has each kind of codex_error_info. An error's message is never shown, since it quotes the server's response.
var causes = map[string]string{
	"usage_limit_exceeded":              "its plan's usage limit is reached",
	"rate_limit_exceeded":               "the model's rate limit is reached",
	"context_window_exceeded":           "the conversation is too long for the model",
	"session_budget_exceeded":           "the session's budget is used up",
	"api_key_spend_limit_exceeded":      "its API key's spending limit is reached",
	"project_spend_limit_exceeded":      "its project's spending limit is reached",
	"organization_spend_limit_exceeded": "its organization's spending limit is reached",
	"flex_unavailable":                  "the flex service tier has no capacity",
	"server_overloaded":                 "the model's server is overloaded",
	"model_not_found":                   "the model was not found",
	"policy_capacity_unavailable":       "the provider has no capacity for this kind of request",
	"cyber_policy":                      "the provider's cybersecurity policy refused the request",
	"bio_policy":                        "the provider's biology policy refused the request",
	"misalignment_policy_violation":     "the provider's safety policy ended the turn",
	"too_many_denials":                  "too many of its calls were denied",
	"inference_hook_denied":             "a hook denied the request to the model",
	"internal_server_error":             "the model's server had an error",
	"unauthorized":                      "authentication failed",
	"bad_request":                       "the model's server rejected the request",
	"thread_rollback_failed":            "the conversation could not be rolled back",
	"sandbox_error":                     "its sandbox failed",
	"active_turn_not_steerable":         "the running turn could not take more input",
	"http_connection_failed":            "the model's server could not be reached",
	"response_stream_connection_failed": "the model's server could not be reached",
	"response_stream_disconnected":      "the connection to the model dropped",
	"response_too_many_failed_attempts": "its requests to the model kept failing",
}

// statusInMessage finds the HTTP status in the words with which Codex starts an error.
var statusInMessage = regexp.MustCompile(`(?i)^\W*(?:unexpected status|exceeded retry limit, last status:) (\d{3})\b`)

// troubleOf reads the error that ended a turn. Its codex_error_info is a kind, or an object whose one key is the kind.
func troubleOf(failure gjson.Result, at time.Time) locks.Trouble {
	info, message := failure.Get("codex_error_info"), failure.Get("message").Str
	kind, status := info.Str, 0
	if info.IsObject() {
		kind, status = info.Get("@keys.0").Str, int(info.Get("*.http_status_code").Int())
	}
	status = cmp.Or(status, statusOf(message))
	cause := cmp.Or(causeOfStatus(status), causes[kind], causeOfMessage(message), "its turn ended in an error")
	trouble := locks.Trouble{Kind: locks.TurnFailed, Cause: cause, Since: at}
	if kind == "usage_limit_exceeded" || kind == "rate_limit_exceeded" || status == http.StatusTooManyRequests {
		trouble.Kind = locks.Limited
	}
	return trouble
}

func statusOf(message string) (status int) {
	if match := statusInMessage.FindStringSubmatch(message); match != nil {
		status, _ = strconv.Atoi(match[1]) // three digits always parse
	}
	return status
}

// causeOfStatus is "" for a status that is no error.
func causeOfStatus(status int) string {
	const overloaded = 529
	cause := causes["bad_request"]
	switch {
	case status < http.StatusBadRequest:
		return ""
	case status == http.StatusUnauthorized:
		cause = causes["unauthorized"]
	case status == http.StatusPaymentRequired:
		cause = "the account has a billing problem"
	case status == http.StatusForbidden:
		cause = "the account may not use the model"
	case status == http.StatusTooManyRequests:
		cause = causes["rate_limit_exceeded"]
	case status == http.StatusServiceUnavailable, status == overloaded:
		cause = causes["server_overloaded"]
	case status >= http.StatusInternalServerError:
		cause = causes["internal_server_error"]
	}
	return fmt.Sprintf("%s (HTTP %d)", cause, status)
}

// causeOfMessage knows the errors that Codex files under the kind "other".
func causeOfMessage(message string) string {
	switch message = strings.ToLower(strings.TrimLeft(message, " └")); {
	case strings.HasPrefix(message, "stream disconnected"):
		return causes["response_stream_disconnected"]
	case strings.HasPrefix(message, "connection failed"):
		return causes["http_connection_failed"]
	case strings.HasPrefix(message, "missing environment variable"):
		return "the variable with its API key is not set"
	}
	return ""
}

// resetOf is when the last of the windows that are used up starts again. It is zero if none is used up.
func resetOf(limits gjson.Result) (reset time.Time) {
	for _, window := range []gjson.Result{limits.Get("primary"), limits.Get("secondary")} {
		if at := time.Unix(window.Get("resets_at").Int(), 0); window.Get("used_percent").Float() >= 100 && at.After(reset) {
			reset = at
		}
	}
	return reset
}

// retryStatus is the status line of a turn that retries. The rollout has nothing of a retry.
var retryStatus = regexp.MustCompile(`^\S? ?Reconnecting\.\.\..*\(.*to interrupt\)`)

// retryOn reads a retry off the screen. The line under the status has the reason.
func retryOn(screen []string) locks.Trouble {
	for i, line := range screen {
		if retryStatus.MatchString(line) {
			reason := screen[min(i+1, len(screen)-1)]
			cause := cmp.Or(causeOfStatus(statusOf(reason)), causeOfMessage(reason), "its request to the model failed")
			return locks.Trouble{Kind: locks.Retrying, Cause: "it is retrying: " + cause}
		}
	}
	return locks.Trouble{}
}
