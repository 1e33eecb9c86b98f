package act

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func init() { standIns["goose"], standIns["amp"] = idle, idle }

var freshQuery = scan.Query{Depth: scan.Fresh}

// keepsSecrets looks for a planted secret in the wall, in the history and in these results.
func (f *fixture) keepsSecrets(results ...model.Result) {
	f.t.Helper()
	events, err := f.Store.Events(time.Time{})
	if err != nil || len(events) == 0 {
		f.t.Fatalf("no history to search: %v", err)
	}
	hidesPlanted(f.t, f.Look(freshQuery).Snapshot())
	hidesPlanted(f.t, events)
	hidesPlanted(f.t, results)
}

func hidesPlanted[T any](t *testing.T, value T) {
	t.Helper()
	if text, err := json.Marshal(value); err != nil || strings.Contains(string(text), planted) {
		t.Errorf("a %T gives a secret away (%v): %s", value, err, text)
	}
}

func (f *fixture) openClawLock(owner proc.Identity) string {
	return f.Write(fmt.Sprintf(".openclaw/tmp/openclaw-%d/gateway.state.lock", os.Getuid()),
		fmt.Sprintf(`{"pid":%d,"createdAt":%q,"ownerId":%q,"startTime":%d}`, owner.PID, time.Now().Format(time.RFC3339Nano), planted, owner.Start))
}

func TestNoSecretOfTheOtherAgentsIsShownOrLogged(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, _ := f.gjcSession()
	dead := proctest.DeadPID(0)
	withSecrets := fmt.Sprintf(`{"pid":%d,"ppid":%[1]d,"token":%q,"authToken":%[2]q,"lifecycleRequestId":%[2]q,"url":"ws://localhost/%[2]s"}`, dead, planted)
	files := []string{f.openClawLock(proc.Identity{PID: dead, Start: 1})}
	for _, suffix := range []string{"json", "ready.json", "committed", "failure." + planted + ".json", "failure." + planted + ".json.promoting"} {
		files = append(files, f.Write(gjcDir+id+".lifecycle."+suffix, deadGjcMarker(0)))
	}
	for _, name := range []string{
		gjcDir + id + ".json", ".gjc/agent/sdk/broker.json", ".qwen/ide/4100.lock", ".qwen/sessions/77.json",
		".kiro/sessions/cli/" + proctest.UUID() + ".lock", ".t3/dev/server-runtime.json",
	} {
		files = append(files, f.Write(name, withSecrets))
	}
	f.Write(gjcDir+"torn.lifecycle.failure."+planted+".json", `{"effectMarker":"`+planted)
	f.Write(".config/context-gateway/instances.json", "["+withSecrets+"]")
	f.agentCodeLock(f.Bystander.PID, time.Now())
	goose := f.Start("goose", "run", "--text", planted)

	hidesPlanted(t, f.Look(freshQuery).Snapshot())
	hidesPlanted(t, f.Plan(resume("gjc:torn")))
	for _, request := range []model.Request{reapAll, undo, stop("goose:pid-" + goose.Number()), reapAll, resume(id), stop(id)} {
		hidesPlanted(t, f.Plan(request))
		if f.keepsSecrets(f.do(request)); request.All {
			f.present(false, files...)
		}
	}
}

// openclaw 75028.
func TestTheSamePidWithOtherStartTicksIsReused(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	f := newFixture(t)
	// The gateway is node with its title for arguments.
	content, err := os.ReadFile(proctest.Need(t, "sh"))
	node := f.Write("bin/node", string(content))
	if err != nil || os.Chmod(node, 0o700) != nil {
		t.Fatal("no copy of the shell:", err)
	}
	cmd := f.Command("sh", "-c", `until test "$(./node -c 'echo ok')"; do :; done`) // a parallel fork can keep the copy busy
	cmd.Dir = f.Path("bin")
	f.Home.Launch(cmd).Wait()
	cmd = f.Command(node, "-c", "sleep 600; :")
	cmd.Args[0] = "openclaw-gateway"
	gateway := f.Home.Launch(cmd)
	lock := f.openClawLock(gateway.Identity)
	f.expect(lock, model.Live)
	if !f.Look(freshQuery).IsRunning("openclaw") {
		t.Fatal("the gateway is not recognised")
	}
	f.openClawLock(proc.Identity{PID: gateway.PID, Start: gateway.Start - 1})
	f.expect(lock, model.Reused)
	f.refuses(stop(lock), model.CodeReused)
	f.do(reap(lock))
	f.present(false, lock)
	f.untouched(gateway)
}

func TestProgramsThatOnlyShareANameGetNoRow(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Start("nvim", "claude.md")
	f.Start("sh", "-c", "sleep 600 | grep gemini")
	f.Start("goose", "postgres", "dbname=shop", "up")
	f.Start("amp", "main.rs")
	goose := f.Start("goose", "session")
	if rows := f.rows(); len(rows) != 1 || rows[0].ID != "goose:pid-"+goose.Number() || rows[0].SessionID != "" || rows[0].State != model.Unknown {
		t.Fatalf("%+v", rows)
	}
	f.refuses(resume("goose:pid-"+goose.Number()), model.CodeUnknownSession)
}

func TestAmpsChildIsNotGivenToTheClaudeWhoseMarkItCarries(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{})
	marks := "export CLAUDECODE=1 CLAUDE_PID=" + session.Number() + " CLAUDE_CODE_SESSION_ID=" + session.ID
	f.Start("sh", "-c", marks+"; "+detached(sleeper("claudes"))+"; export AMP_CURRENT_THREAD_ID=T-1; "+detached(sleeper("amps"))).Wait()
	claudes, amps := f.adopted("proj/claudes"), f.adopted("proj/amps")
	f.do(stop(session.ID))
	f.gone(claudes)
	f.untouched(amps)
}

func TestQwensMarkerGoesByBootAndNamespace(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	f, here := newFixture(t), proc.ThisMachine()
	for _, c := range []struct {
		boot             string
		start, namespace uint64
		want             model.Status
	}{
		{here.Boot, f.Bystander.Start, here.Namespace, model.Live},
		{here.Boot, f.Bystander.Start - 1, here.Namespace, model.Reused},
		{proctest.UUID(), f.Bystander.Start, here.Namespace, model.Stale},
		{here.Boot, f.Bystander.Start, here.Namespace + 1, model.Inconclusive},
	} {
		id := proctest.UUID()
		f.Write(".qwen/sessions/"+f.Bystander.Number()+"-0a1b2c3d.json",
			fmt.Sprintf(`{"pid":%d,"procStart":"%s:%d","pidNs":%d,"sessionId":%q}`, f.Bystander.PID, c.boot, c.start, c.namespace, id))
		f.expect("qwen:"+id, c.want)
	}
}

func TestQwenAndKiroResumeOnceTheirDeadClaimIsRetired(t *testing.T) {
	f, id := newFixture(t), proctest.UUID()
	dead := fmt.Sprintf(`{"pid":%d,"sessionId":%q,"cwd":%q}`, proctest.DeadPID(0), id, f.Path("proj"))
	f.Write(".kiro/sessions/cli/"+id+".json", dead)
	t.Setenv("PATH", f.Path("bin")+":"+os.Getenv("PATH"))
	for agent, c := range map[string]struct{ claim, command string }{
		"qwen": {".qwen/sessions/77.json", "qwen --resume " + id},
		"kiro": {".kiro/sessions/cli/" + id + ".lock", "kiro-cli chat --resume-id " + id},
	} {
		claim := f.Write(c.claim, dead)
		if err := os.Chmod(f.Write("bin/"+strings.Fields(c.command)[0], "#!/bin/sh\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		plan := f.Plan(resume(agent + ":" + id))
		if !slices.EqualFunc(plan.Steps, []string{claim, "its launch was never seen", c.command}, func(s model.Step, what string) bool { return s.What == what }) {
			t.Errorf("%s: %+v", agent, plan)
		}
	}
}

func TestCrushsLockGoesByItsFlockAndIsNeverRemoved(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	f := newFixture(t)
	f.Write(".local/share/crush/projects.json", fmt.Sprintf(`{"projects":[{"path":%q}]}`, f.Path("proj")))
	lock := f.Write("proj/.crush/crush.lock", fmt.Sprintf(`{"pid":%d}`, f.Bystander.PID))
	f.expect("crush:"+lock, model.Stale)
	f.refuses(model.Request{Action: model.Reap, Targets: []string{lock}, Force: true}, model.CodeNeverRemoved)
	held, err := os.Open(lock)
	if err != nil || syscall.Flock(int(held.Fd()), syscall.LOCK_EX) != nil {
		t.Fatal("no lock:", err)
	}
	defer held.Close()
	f.expect("crush:"+lock, model.Live)
}

func TestAnOpenClawGatewayIsOneRowAndItsCrashIsDown(t *testing.T) {
	t.Parallel()
	proctest.NeedLinux(t)
	f := newFixture(t)
	gateway := f.Home.Launch(f.Command("sleep", "600"))
	stateLock := f.openClawLock(gateway.Identity)
	content, err := os.ReadFile(stateLock)
	proctest.Must(t, err)
	configLock := f.Write(fmt.Sprintf(".openclaw/tmp/openclaw-%d/gateway.e3891a90.lock", os.Getuid()), string(content))
	if rows := f.rows(); len(rows) != 1 || rows[0].Status != model.Live || len(rows[0].Claims) != 2 {
		t.Fatalf("a running gateway is %+v", rows)
	}
	proctest.Must(t, syscall.Kill(gateway.PID, syscall.SIGKILL))
	gateway.Wait()
	rows := f.rows()
	if len(rows) != 1 || rows[0].State != model.Down {
		t.Fatalf("a killed gateway is %+v", rows)
	}
	f.refuses(resume(rows[0].ID), model.CodeUnsupported)
	f.do(reap(rows[0].ID))
	f.present(false, stateLock, configLock)
}
