package alert

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"agentwall/model"
	"agentwall/model/config"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

// sendTimeout bounds one delivery.
const sendTimeout = 15 * time.Second

// Route is one way to reach a person.
type Route struct {
	// Name is safe to show.
	Name string
	// Doubt is set where a Send that succeeds does not prove a delivery, and says why.
	Doubt string
	id    string
	send  func(context.Context, model.Event) error
}

// Send delivers one alert.
func (r Route) Send(ctx context.Context, event model.Event) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	err := r.send(ctx, event)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it gave no answer in %s", sendTimeout)
	}
	return err
}

// Routes makes the routes that the settings ask for.
func Routes(settings config.Alerts, desktop *Desktop) ([]Route, error) {
	var routes []Route
	add := func(wanted bool, name, secret string, send func(context.Context, model.Event) error) {
		sum := sha256.Sum256([]byte(name + secret))
		route := Route{Name: name, id: fmt.Sprintf("%x", sum[:8]), send: send}
		if name == "desktop" {
			route.Doubt = desktopDoubt(runtime.GOOS)
		}
		if wanted && !slices.ContainsFunc(routes, func(other Route) bool { return other.id == route.id }) {
			routes = append(routes, route)
		}
	}
	for _, text := range settings.Webhooks {
		address, form, err := config.ParseURL(text)
		if err != nil {
			return nil, fmt.Errorf("--webhook: %w", err)
		}
		add(true, fmt.Sprintf("webhook %s (%s)", address.Host, form), text, outward(settings.Commands, webhook{address, form}.send))
	}
	// A command is there to pass the alert on, by mail or chat.
	script := func(ctx context.Context, event model.Event) error { return command(ctx, settings.Command, event) }
	add(settings.Command != "", "command", settings.Command, outward(settings.Commands, script))
	add(settings.Desktop, "desktop", "", desktop.send)
	add(settings.Bell, "bell", "", bell)
	add(settings.Tmux, "tmux", "", tellTmux)
	return routes, nil
}

// tellTmux keeps no alert for a client that attaches later, in whose status line each would only replace the last.
func tellTmux(_ context.Context, event model.Event) error {
	server, _ := tmux.Current()
	err := server.Tell("agentwall: " + strings.ReplaceAll(body(event), "\n", " · "))
	if errors.Is(err, tmux.ErrNoClient) {
		return refusal{err}
	}
	return err
}

// refusal is a failure that trying again would not mend, and would only hold up the next alert.
type refusal struct{ error }

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

// escapeMarkup keeps text from being taken for a tag, a link, or in Slack a call to everyone.
var escapeMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

func title(event model.Event) string {
	return fmt.Sprintf("agentwall on %s: %s", event.Host, event.Alert)
}

// command hands the alert over as data only, so that nothing in it is ever read by the shell.
func command(ctx context.Context, script string, event model.Event) error {
	body, _ := json.Marshal(event)
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", script)
	cmd.Stdin = bytes.NewReader(append(body, '\n'))
	cmd.Env = append(os.Environ(), "AGENTWALL_ALERT="+string(event.Alert), "AGENTWALL_HOST="+event.Host, "AGENTWALL_MESSAGE="+event.Message)
	cmd.Cancel = func() error { return proc.KillChild(cmd.Process.Pid) }
	return proc.RunToEnd(cmd)
}

func bell(ctx context.Context, _ model.Event) error {
	terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err != nil {
		return errors.New("there is no terminal to ring")
	}
	// A terminal that was paused with Ctrl-S takes nothing.
	defer context.AfterFunc(ctx, func() { _ = terminal.SetWriteDeadline(time.Now()) })()
	_, err = terminal.WriteString("\a")
	return errors.Join(err, terminal.Close())
}
