package alert

import (
	"context"
	"strings"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/history"
	"agentwall/proc/fence"
)

func TestRefusedSignalsAreOneAlertInFiveMinutesWithNoCommandLine(t *testing.T) {
	for name, tc := range map[string]struct {
		flags  *[]model.Flag
		remote bool
		want   int
	}{"here": {want: 2}, "on a peer": {remote: true, want: 2}, "turned off": {flags: &[]model.Flag{}}} {
		var sent []string
		route := Route{id: "test", send: outward(false, func(_ context.Context, e model.Event) error {
			sent = append(sent, e.Message+e.Sessions[0].Cause)
			return nil
		})}
		a := New(history.Open(t.TempDir()), config.Alerts{Flags: tc.flags}, []Route{route}, func(string) {})
		// Each pair is when a signal was refused and when it is seen, in seconds. The last is old news.
		for _, at := range [][2]int{{0, 1}, {0, 2}, {200, 201}, {200, 400}, {420, 421}, {2000, 3000}} {
			signal := &model.RefusedSignal{
				Time: model.At(midnight.Add(time.Duration(at[0]) * time.Second)), Signal: "SIGTERM", Reach: fence.OneProcess, Why: fence.Outside,
				Target: model.Party{PID: 7, Name: "tmux: server"}, Sender: model.Party{Command: "sh ./private-plan.sh"},
			}
			wall := model.Snapshot{Time: model.At(midnight.Add(time.Duration(at[1]) * time.Second))}
			logged := []model.Event{{Kind: model.EventFence, Refused: signal, Sessions: []model.EventSession{{ID: "claude:a", Name: "api"}}}}
			if tc.remote {
				wall.Sessions, logged = []model.Session{{ID: "claude:a", Via: "far", Name: "api", Fence: &model.Fence{Last: signal}}}, nil
			}
			a.Observe(wall, logged)
		}
		if err := a.drain(t.Context(), route); err != nil || len(sent) != tc.want {
			t.Errorf("%s: sent %q, %v", name, sent, err)
		}
		for _, text := range sent {
			if !strings.HasPrefix(text, "api: the fence refused SIGTERM to pid 7 tmux server") || strings.Contains(text, "private") {
				t.Errorf("%s: sent %q", name, text)
			}
		}
	}
}
