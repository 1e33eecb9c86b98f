package act

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
	"agentwall/proc/redact"
)

const gjcDir = "proj/.gjc/state/sdk/"

// gjcSession puts a session in the index and writes its transcript. Its id sorts after any UUID, and has a dot.
func (f *fixture) gjcSession() (id, transcript string) {
	id = "z." + proctest.UUID()
	f.Write(gjcDir+".staging.tmp", "")
	f.Write(".gjc/agent/sdk/sessions/index.jsonl",
		fmt.Sprintf(`{"type":"host_registered","lifecycleRequestId":%q,"locator":{"cwd":"unknown","stateRoot":%q}}`+"\n", planted, f.Path("proj/.gjc/state")))
	return id, f.Write(".gjc/agent/sessions/v2-abc/2026-12-01_"+id+".jsonl", fmt.Sprintf(`{"type":"session","id":%q,"cwd":%q,"title":"billing"}`+"\n", id, f.Path("proj")))
}

func deadGjcMarker(n int) string {
	return gjcMarker(proc.Identity{PID: proctest.DeadPID(n), Start: 4242}, planted)
}

// gjcHostOf checks that a session has one live owner, and returns it.
func (f *fixture) gjcHostOf(id string) *proctest.Child {
	f.t.Helper()
	row := f.row("gjc:" + id)
	if row.Status != model.Live || len(row.Owners) != 1 || len(row.Flags) > 0 || row.Name != "billing" {
		f.t.Fatalf("want one live host, got %+v", row)
	}
	return f.Adopt(row.Owners[0].PID)
}

func TestResumeRetiresDeadMarkersMatchedOrNot(t *testing.T) {
	t.Parallel()
	for name, ready := range map[string]string{"matched": deadGjcMarker(0), "mismatched": deadGjcMarker(1), "empty": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			id, transcript := f.gjcSession()
			neighbours := []string{f.Write(gjcDir+".gjc-reap-1.json", ""), f.Path(gjcDir + ".staging.tmp")}
			for i := range 96 {
				stem := gjcDir + proctest.UUID()
				neighbours = append(neighbours, f.Write(stem+".lifecycle.json", deadGjcMarker(2+i)), f.Write(stem+".lifecycle.ready.json", deadGjcMarker(2+i)))
			}
			f.Write(gjcDir+id+".lifecycle.json", deadGjcMarker(0))
			blocker := f.Write(gjcDir+id+".lifecycle.ready.json", ready)
			if entries, _ := os.ReadDir(f.Path(gjcDir)); len(entries) != 196 || len(f.rows()) != 97 {
				t.Fatalf("%d entries gave %d rows", len(entries), len(f.rows()))
			}
			// By itself, gjc fails and leaves a pair that names two owners.
			if name == "mismatched" {
				input := fmt.Sprintf(`{"sessionId":%q,"sessionPath":%q,"cwd":%q}`, id, transcript, f.Path("proj"))
				if exit := f.Start("gjc", "sdk", "session", "--op", "session.resume", "--json-input", input).Wait(); exit.Code != 1 {
					t.Fatalf("the ready file did not block the stand-in: %v", exit)
				}
			}
			f.expect(blocker, model.Stale)
			if first := f.Plan(resume(id)).Steps[0]; first.Verb != model.Remove || first.Path != blocker {
				t.Errorf("the ready file does not go first: %+v", first)
			}
			f.do(resume(id))
			f.gjcHostOf(id)
			f.present(true, append(neighbours, transcript)...)
		})
	}
}

func TestResumeWorksAfterOurOwnStopAndAfterAKill(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, _ := f.gjcSession()
	f.do(resume(id))
	host := f.gjcHostOf(id)
	f.refuses(resume(id), model.CodeLive)
	f.refuses(reap(id), model.CodeLive)

	f.do(stop(id))
	f.gone(host)
	f.present(true, f.Path(gjcDir+id+".lifecycle.ready.json"))
	if state := f.row("gjc:" + id).State; state != model.Ended {
		t.Errorf("after a stop it is %s", state)
	}
	f.do(resume(id))

	f.gjcHostOf(id).Kill()
	if state := f.row("gjc:" + id).State; state != model.Down {
		t.Errorf("after a kill it is %s", state)
	}
	f.do(resume(id))

	host = f.gjcHostOf(id)
	replace := resume(id)
	replace.Replace = true
	f.do(replace)
	f.gone(host)
	f.gjcHostOf(id)
}

func TestAFailureShowsItsRealCause(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, _ := f.gjcSession()
	for _, cause := range []string{"ENOSPC: no space left", "EACCES: permission denied"} {
		f.Write("fail-to-start", cause)
		result := f.apply(f.Plan(resume(id)))
		if result.Outcome != model.Failed || !strings.HasSuffix(result.Summary, cause+" in launch "+redact.Mask) {
			t.Fatalf("want the cause %q, got %+v", cause, result)
		}
		f.keepsSecrets(result)
	}
}

func TestAStartingGjcHostKeepsEveryFileOfItsSession(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, _ := f.gjcSession()
	files := []string{
		f.Write(gjcDir+id+".lifecycle.json", gjcMarker(f.Bystander.Identity, planted)),
		f.Age(f.Write(gjcDir+id+".lifecycle.ready.json", ""), time.Hour),
		f.Write(gjcDir+id+".lifecycle.committed", deadGjcMarker(0)),
	}
	f.expect(files[1], model.Live)
	f.do(model.Request{Action: model.Reap, All: true, Expired: true})
	f.present(true, files...)
}

// gajae-code 669.
func TestAVeryOldGjcMarkerWithALiveOwnerIsNeverReaped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, _ := f.gjcSession()
	marker := f.Write(gjcDir+id+".lifecycle.json", gjcMarker(f.Bystander.Identity, planted))
	f.expect(id, model.Live)
	f.Age(marker, 400*24*time.Hour)
	f.expect(id, model.Live)
	f.refuses(model.Request{Action: model.Reap, Targets: []string{id}, Force: true}, model.CodeLive)
	f.present(true, marker)
}

// gajae-code 5653.
func TestForceIsTheWayOutOfAGjcOwnerTakenForForeign(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, _ := f.gjcSession()
	f.Write(gjcDir+id+".lifecycle.json", deadGjcMarker(0))
	ready := f.Write(gjcDir+id+".lifecycle.ready.json", fmt.Sprintf(`{"effectMarker":"a","incarnation":"windows:133","pid":%d}`, proctest.DeadPID(0)))
	f.expect(id, model.Inconclusive)
	f.refuses(resume(id), model.CodeInconclusive)
	f.do(reapAll)
	f.present(true, ready, f.Path(gjcDir+id+".lifecycle.json"))
	f.do(model.Request{Action: model.Reap, Targets: []string{ready}, Force: true})
	f.do(resume(id))
	f.gjcHostOf(id)
}

func TestTheGjcBrokerIsSparedByTheSessionThatStartedIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{Tool: "echo $$ >broker; exec gjc sdk broker-internal --agent-dir x"})
	broker := f.AwaitPID("proj/broker")
	file := f.Write(".gjc/agent/sdk/broker.json", gjcMarker(broker.Identity, planted))
	if row := f.row("gjc:" + file); row.Status != model.Live || row.Role != model.Daemon {
		t.Fatalf("%+v", row)
	}
	f.do(stop(session.ID))
	f.untouched(broker)
}

func TestGjcsIndexLeadsNowhereOutsideAConfinedHome(t *testing.T) {
	t.Parallel()
	f, elsewhere := newFixture(t), proctest.NewHome(t)
	elsewhere.Write(gjcDir+"outside.lifecycle.json", deadGjcMarker(0))
	f.Write("second/.gjc/state/sdk/inside.lifecycle.json", deadGjcMarker(1))
	if err := os.Symlink(elsewhere.Path("proj"), f.Path("link")); err != nil {
		t.Fatal(err)
	}
	var events []string
	for _, workspace := range []string{elsewhere.Path("proj"), f.Path("link"), f.Path("second")} {
		events = append(events, fmt.Sprintf(`{"locator": {"stateRoot": %q}}`, filepath.Join(workspace, ".gjc/state")))
	}
	f.Write(".gjc/agent/sdk/sessions/index.snapshot.json", `{"events":[`+strings.Join(events, ",")+"]}")
	if rows := f.rows(); !slices.EqualFunc(rows, []string{"gjc:inside"}, func(row Row, id string) bool { return row.ID == id }) {
		t.Errorf("%+v", rows)
	}
}
