package act

import (
	"fmt"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func init() { standIns["agent-code"] = idle }

func (f *fixture) agentCodeLock(pid int, acquired time.Time) string {
	return f.Write(".config/agent-code/agent-code.process-lock.json", fmt.Sprintf(
		"{\n  \"token\": %q,\n  \"pid\": %d,\n  \"startedAt\": %q,\n  \"argv0\": \"/opt/Agent Code/agent-code\"\n}\n",
		planted, pid, acquired.UTC().Format("2006-01-02T15:04:05.000Z")))
}

func TestAgentCodesLockGoesByStartTimeAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	lock := f.agentCodeLock(f.Bystander.PID, time.Now())
	f.expect(lock, model.Live)
	f.refuses(model.Request{Action: model.Reap, Targets: []string{lock}, Force: true}, model.CodeLive)

	f.Age(f.agentCodeLock(f.Bystander.PID, time.Now().Add(time.Hour)), -time.Hour)
	f.expect(lock, model.Inconclusive)

	f.agentCodeLock(f.Bystander.PID, time.Now().Add(-time.Hour))
	f.expect(lock, model.Reused)
	app := f.Start("agent-code")
	f.refuses(reap(lock), model.CodeInUse, "kept while agent-code runs")
	app.Kill()
	if f.Look(freshQuery).IsRunning("agent-code") {
		t.Skip("Agent Code itself is running on this machine")
	}
	f.keepsSecrets(f.do(reap(lock)))
	f.present(false, lock)
}

func TestEachGatewayHasARowAndTheRegistryStays(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	gateway := f.Start("sleep", "600")
	const entry = `{"pid":%d,"port":%d,"agent_name":"billing","started_at":%q}`
	now := time.Now().Format(time.RFC3339Nano)
	content := fmt.Sprintf("["+entry+","+entry+"]", gateway.PID, 18081, now, proctest.DeadPID(0), 18082, now)
	registry := f.Write(".config/context-gateway/instances.json", content)
	live, dead := "context-gateway:"+registry+"#18081", "context-gateway:"+registry+"#18082"
	f.expect(live, model.Live)
	f.expect(dead, model.Stale)
	f.refuses(reap(dead), model.CodeNeverRemoved)
	f.do(stop(live))
	f.gone(gateway)
	if f.do(reapAll); f.Read(".config/context-gateway/instances.json") != content {
		t.Error("the registry changed")
	}
}
