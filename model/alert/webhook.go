package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"agentwall/model"
	"agentwall/model/config"
)

// client follows no redirect, which would turn a POST into a GET that seems to succeed.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// longestWait bounds what a Retry-After can ask for. No alert is kept for longer.
const longestWait = queueLife

type webhook struct {
	address *url.URL
	form    config.WebhookForm
}

func (w webhook) send(ctx context.Context, event model.Event) error {
	header := http.Header{"Content-Type": {"application/json"}}
	payload, _ := json.Marshal(event)
	switch w.form {
	case config.Slack:
		text := escapeMarkup(title(event) + "\n" + body(event))
		payload, _ = json.Marshal(struct {
			Text   string `json:"text"`
			Markup bool   `json:"mrkdwn"`
		}{Text: text})
	case config.Discord:
		payload, _ = json.Marshal(discordMessageOf(event))
	case config.Ntfy:
		priority, tag := "high", "warning"
		if event.Alert == model.AlertAllClear || event.Alert == model.AlertTest || event.Alert == model.AlertFinished {
			priority, tag = "default", "white_check_mark"
		}
		payload = []byte(body(event))
		header = http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "Title": {title(event)}, "Priority": {priority}, "Tags": {tag}}
	default:
	}
	return request(ctx, client, http.MethodPost, w.address, header, payload)
}

func request(ctx context.Context, via *http.Client, method string, address *url.URL, header http.Header, payload []byte) error {
	r, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(payload))
	var response *http.Response
	if err == nil {
		r.Header = header
		response, err = via.Do(r)
	}
	// The wrapper would repeat the address.
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	return failureOf(response)
}

// passingCodes are the client errors that a later try can get past.
var passingCodes = []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusLocked, http.StatusTooEarly, http.StatusTooManyRequests}

func failureOf(response *http.Response) error {
	code := response.StatusCode
	if code/100 == 2 {
		return nil
	}
	err := fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	switch wait := retryAfter(response.Header); {
	case wait > 0:
		return postponement{err, wait}
	case code == http.StatusMovedPermanently, code == http.StatusPermanentRedirect:
		return refusal{fmt.Errorf("%w; give its new address", err)}
	case code == http.StatusUnauthorized, code == http.StatusForbidden, code == http.StatusNotFound, code == http.StatusGone:
		return refusal{fmt.Errorf("%w; check the address and its login", err)}
	case code/100 == 4 && !slices.Contains(passingCodes, code):
		return refusal{err}
	}
	return err
}

// postponement is a failure with which the server said when to try again.
type postponement struct {
	error
	wait time.Duration
}

// waitAskedBy is 0 for any other error than a postponement.
func waitAskedBy(err error) time.Duration {
	asked, _ := errors.AsType[postponement](err)
	return asked.wait
}

// retryAfter reads seconds or a date. A date is by the server's clock, which need not agree with ours.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(until.Sub(now), longestWait)
}
