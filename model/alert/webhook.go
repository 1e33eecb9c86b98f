package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"agentwall/model"
	"agentwall/model/config"
)

// HeartbeatEvery is how often the heartbeat address is called.
const HeartbeatEvery = time.Minute

// client follows no redirect, which would turn a POST into a GET that seems to succeed.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// errRejected is about one message. Trying that again would only hold up the next.
var errRejected = errors.New("the server rejected it")

type webhook struct {
	address *url.URL
	form    config.WebhookForm
}

func (w webhook) send(ctx context.Context, event model.Event) error {
	header := http.Header{"Content-Type": {"application/json"}}
	body, _ := json.Marshal(event)
	switch w.form {
	case config.Slack:
		text := escapeMarkup(title(event) + "\n" + event.Message)
		body, _ = json.Marshal(struct {
			Text   string `json:"text"`
			Markup bool   `json:"mrkdwn"`
		}{Text: text})
	case config.Ntfy:
		priority, tag := "high", "warning"
		if event.Alert == model.AlertAllClear || event.Alert == model.AlertTest || event.Alert == model.AlertFinished {
			priority, tag = "default", "white_check_mark"
		}
		body = []byte(event.Message)
		header = http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "Title": {title(event)}, "Priority": {priority}, "Tags": {tag}}
	default:
	}
	return request(ctx, http.MethodPost, w.address, header, body)
}

func request(ctx context.Context, method string, address *url.URL, header http.Header, body []byte) error {
	r, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	var response *http.Response
	if err == nil {
		r.Header = header
		response, err = client.Do(r)
	}
	// The wrapper would repeat the address.
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	switch code := response.StatusCode; {
	case code/100 == 2:
		return nil
	case code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge, code == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w with %d %s", errRejected, code, http.StatusText(code))
	default:
		return fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	}
}

// Heartbeat is a route that only says that the watcher is there.
func Heartbeat(text string) (Route, error) {
	address, _, err := config.ParseURL(text)
	if err != nil {
		return Route{}, fmt.Errorf("--heartbeat: %w", err)
	}
	return Route{Name: "heartbeat " + address.Host, send: func(ctx context.Context, _ model.Event) error {
		return request(ctx, http.MethodGet, address, http.Header{}, nil)
	}}, nil
}
