package watch

import (
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestAPulseThatMissesABeatReportsThePause(t *testing.T) {
	t.Parallel()
	var p pulse
	woke := model.NewNudge()
	go p.run(t.Context(), woke.Send)
	lastBeat := time.Now().Round(0).Add(-time.Hour)
	proctest.Eventually(t, "the pulse runs", func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.last = lastBeat
		return p.next != nil
	})
	<-woke
	if pause := p.beat(); pause.To.Before(lastBeat.Add(time.Hour)) || !pause.From.Before(pause.To) {
		t.Errorf("got %+v", pause)
	}
}
