package alert

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentwall/model"
	"agentwall/model/config"
)

// sentOutward returns what each route that leads off the machine is given for an event.
func sentOutward(t *testing.T, commands bool, event model.Event) []string {
	t.Helper()
	bodies := make(chan string, 3)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body) + r.Header.Get("Title")
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "sent")
	routes, err := Routes(config.Alerts{
		Commands: commands, Webhooks: []string{server.URL, "ntfy+" + server.URL, "slack+" + server.URL},
		Command: `{ cat; echo "$AGENTWALL_MESSAGE"; } >'` + file + `'`,
	}, &Desktop{})
	if err != nil {
		t.Fatal(err)
	}
	for _, route := range routes {
		if err := route.Send(t.Context(), event); err != nil {
			t.Fatal(err)
		}
	}
	script, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return []string{<-bodies, <-bodies, <-bodies, string(script)}
}

func TestOnlyProgramAndSubcommandLeaveTheMachine(t *testing.T) {
	s := model.EventSession{
		ID: "a", Name: "deploy to staging with marmalade", Doing: "allow git push marmalade --token hunter22?", Cause: "exit 1: marmalade",
		Survivors: []model.Member{{Name: "node marmalade"}},
	}
	event := model.Event{Alert: model.AlertWaiting, Message: s.Name + " is waiting for you: " + s.Doing, Sessions: []model.EventSession{s}}
	for _, sent := range sentOutward(t, false, event) {
		if strings.Contains(sent, "marmalade") || !strings.Contains(sent, "deploy to staging… is waiting for you: allow git push?") {
			t.Errorf("by default, a route got %s", sent)
		}
	}
	for _, sent := range sentOutward(t, true, event) {
		if strings.Contains(sent, "hunter22") || !strings.Contains(sent, "with marmalade is waiting for you: allow git push marmalade --token ***") {
			t.Errorf("with commands set, a route got %s", sent)
		}
	}
}
