package act

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func deadPID(n int) string { return strconv.Itoa(proctest.DeadPID(n)) }

func dead(n int) proc.Identity { return proc.Identity{PID: proctest.DeadPID(n), Start: 1} }

func forced(targets ...string) model.Request {
	return model.Request{Action: model.Reap, Targets: targets, Force: true}
}

func changeTime(t *testing.T, path string) unix.Timespec {
	t.Helper()
	var st unix.Stat_t
	if err := unix.Lstat(path, &st); err != nil {
		t.Fatal(err)
	}
	return st.Ctim
}

func TestOnlyIDELocksWhoseOwnerIsGoneAreRemoved(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	live := []string{
		f.Write(".claude/ide/4001.lock", fmt.Sprintf(`{"pid":%d,"ideName":"Code","authToken":"t"}`, f.Bystander.PID)),
		f.Write(".claude/ide/4002.lock", f.Bystander.Number()),
	}
	stale := []string{f.Write(".claude/ide/4003.lock", `{"pid":`+deadPID(0)+`}`), f.Write(".claude/ide/4004.lock", deadPID(1))}
	windows := f.Write(".claude/ide/4005.lock", `{"pid":`+deadPID(2)+`,"runningInWindows":true}`)
	before := changeTime(t, live[0])
	f.do(model.Request{Action: model.Reap, All: true, Expired: true})
	f.present(false, stale...)
	f.present(true, append(live, windows)...)
	if f.expect(windows, model.Inconclusive); changeTime(t, live[0]) != before {
		t.Error("the live lock was touched")
	}
}

func TestNeitherCommandLineNorAgeMakesALiveLockReapable(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	moved := f.Write("run/app.lock", fmt.Sprintf(`{"pid":%d,"argv0":"/Applications/Moved.app/app","startedAt":%q}`, f.Bystander.PID, time.Now().Format(time.RFC3339Nano)))
	session := f.Claude(proctest.Claude{})
	for _, path := range []string{moved, session.Marker} {
		f.expect(path, model.Live)
		f.refuses(forced(path), model.CodeLive)
	}
	f.refuses(forced(session.ID), model.CodeLive)

	future := f.Age(f.Write("run/future.pid", "garbled"), -time.Hour)
	f.do(model.Request{Action: model.Reap, All: true, Expired: true})
	f.present(false, future)
	f.present(true, moved, session.Marker)
}

func TestInconclusiveClaimsGoOnlyOnTheirTerms(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	young, old, named := f.Write("run/young.pid", ""), f.Age(f.Write("run/old.pid", ""), time.Hour), f.Age(f.Write("run/named.pid", "x"), time.Hour)
	foreign := f.Age(f.Write("run/gc.pid", deadPID(0)+" another-host"), time.Hour)
	torn := f.Age(f.Write(".claude/sessions/"+f.Bystander.Number()+".json", `{"pid":`), time.Hour)
	folder := f.Path("run/folder.lock")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	f.Age(folder, time.Hour)

	f.do(reapAll)
	f.do(model.Request{Action: model.Reap, All: true, Force: true})
	f.present(true, young, old, named, foreign, torn, folder)
	f.do(reap(named))
	f.do(model.Request{Action: model.Reap, All: true, Expired: true})
	f.present(false, old, named)
	f.present(true, young, foreign, torn, folder)
	for _, path := range []string{young, foreign, torn} {
		f.refuses(reap(path), model.CodeInconclusive)
	}
	f.do(forced(young, foreign))
	f.do(reap(folder))
	f.present(false, young, foreign, folder)
}

func TestSomeFilesAreNeverRemoved(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := proctest.UUID()
	f.DeadClaude(id, "dead", dead(0))
	kept := []string{
		f.Write("run/postmaster.pid", deadPID(1)+"\n/data\n"), f.Write("run/Cargo.lock", deadPID(2)),
		proctest.Transcript(f.Path(".claude"), f.Path("proj"), id),
	}
	state := f.Write("run/state.json", `{"pid":`+deadPID(3)+`,"queue":[1]}`)
	f.do(model.Request{Action: model.Reap, All: true, Expired: true})
	f.refuses(forced(kept[0]), model.CodeNeverRemoved)
	f.refuses(forced(kept[1]), model.CodeNotFound, "not a lock")
	f.refuses(forced(kept[2]), model.CodeNotFound, "not a lock")
	f.present(true, append(kept, state)...)
}

func TestAKernelLockKeepsAFileWhateverItsPidSays(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, path := range []string{f.Write("run/app.pid", deadPID(0)), f.DeadClaude(proctest.UUID(), "held", dead(1))} {
		file, err := os.Open(path)
		if err != nil || unix.Flock(int(file.Fd()), unix.LOCK_EX) != nil {
			t.Fatal(err)
		}
		f.refuses(forced(path), model.CodeLive, "kernel lock")
		file.Close()
	}
}

func TestANewOwnerBetweenPlanAndRemovalKeepsItsLock(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	// A successor that is dead too is still not the file that the person agreed to.
	for _, successor := range []string{f.Bystander.Number(), deadPID(9)} {
		path, other := f.Write("run/app.pid", deadPID(0)), f.Write("run/other.pid", deadPID(1))
		named, all := f.Plan(reap(path, other)), f.Plan(reapAll)
		f.Write("run/app.pid", successor)
		late := f.Write("run/late.pid", deadPID(2))
		if result := f.apply(named); result.Outcome != model.Refused {
			t.Errorf("%+v", result)
		}
		f.present(true, other)
		if result := f.apply(all); result.Outcome != model.Done || f.Read("run/app.pid") != successor {
			t.Errorf("%+v", result)
		}
		f.present(false, other)
		f.present(true, late)
		_ = os.Remove(late)
	}
}

func TestReapTakesCompanionsAndUndoPutsAllBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{})
	session.Kill()
	scheduler := f.Write("proj/.claude/scheduled_tasks.lock", proctest.Marker(session.Identity, "older-id", "", ""))
	tasks := f.Write("proj/.claude/scheduled_tasks.json", "{}")
	key := strings.TrimSuffix(session.Marker, "json") + "0a1b.key"
	if err := os.Chmod(session.Marker, 0o640); err != nil {
		t.Fatal(err)
	}
	before, _ := locks.Read(session.Marker)

	f.do(reap(session.ID))
	f.present(false, session.Marker, key, scheduler)
	if f.present(true, tasks); len(f.rows()) > 0 {
		t.Errorf("still on the wall: %+v", f.rows())
	}
	f.restart().do(undo)
	after, _ := locks.Read(session.Marker)
	if after.Digest != before.Digest || after.Mode != before.Mode || !after.ModTime.Equal(before.ModTime) {
		t.Errorf("before %+v, after %+v", before.File, after.File)
	}
	if f.present(true, key, scheduler); f.row(session.RowID).State != model.Down || !f.Plan(undo).Empty() {
		t.Errorf("it is %q after the undo", f.row(session.RowID).State)
	}
}

func TestUndoNeverOverwrites(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	taken, free := f.Write("run/taken.pid", deadPID(0)), f.Write("run/free.pid", deadPID(1))
	f.do(reapAll)
	f.Write("run/taken.pid", f.Bystander.Number())
	if result := f.apply(f.Plan(undo)); result.Outcome != model.Failed {
		t.Errorf("a partial undo gave %+v", result)
	}
	if f.present(true, free); f.Read("run/taken.pid") != f.Bystander.Number() {
		t.Fatal("the new lock was overwritten")
	}
	f.refuses(undo, model.CodeCannotRestore, "another file has its name")
	_ = os.Remove(taken)
	if f.do(undo); f.Read("run/taken.pid") != deadPID(0) {
		t.Error("the copy was lost")
	}
}

func TestUndoRefusesAnotherReapThanItsPlanNamed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.do(reap(f.Write("run/first.pid", deadPID(0))))
	plan := f.Plan(undo)
	f.do(reap(f.Write("run/second.pid", deadPID(1))))
	if result := f.apply(plan); result.Outcome != model.Refused {
		t.Errorf("%+v", result)
	}
}

func TestWithNoRoomForACopyNothingIsRemoved(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	path := f.Write("run/app.pid", deadPID(0))
	f.Write(".local/state/agentwall/reaped", "a file where the folder should be")
	if result := f.apply(f.Plan(reapAll)); result.Outcome != model.Refused || !strings.Contains(result.Summary, "no copy") {
		t.Errorf("%+v", result)
	}
	f.present(true, path)
}

func TestFilesSetAsideByAnInterruptedReapAreRecovered(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var copies []history.Copy
	for _, name := range []string{"run/back.pid", "run/taken.pid"} {
		content, _ := locks.Read(f.Write(name, deadPID(0)))
		doomed := locks.Doom(content.File)
		copies = append(copies, history.Copy{Shown: name, Path: []byte(content.Path), Aside: []byte(doomed.Aside), Content: content.Bytes})
		if err := os.Rename(content.Path, doomed.Aside); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := f.Store.Begin(copies); err != nil {
		t.Fatal(err)
	}
	f.Write("run/taken.pid", f.Bystander.Number())
	if restored, err := f.Recover(); restored != 1 || err != nil || f.Read("run/back.pid") != deadPID(0) || f.Read("run/taken.pid") != f.Bystander.Number() {
		t.Fatalf("restored %d: %v", restored, err)
	}
	f.present(true, string(copies[1].Aside))
	if events := f.Store.Recent(); !strings.Contains(events[0].Message, filepath.Base(string(copies[1].Aside))) {
		t.Errorf("nothing says where the second file is: %+v", events)
	}
}

func TestAContainerAndItsHostDoNotReapEachOthersRecords(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	bare, own := f.Write(".claude/ide/4100.lock", deadPID(0)), f.DeadClaude(proctest.UUID(), "ours", dead(1))
	f.expect(bare, model.Stale)

	// As the host: a container with this profile has written a record.
	id := proctest.UUID()
	f.Start(proctest.Need(t, "unshare"), "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-c", "claude --session-id "+id+" & wait")
	proctest.Eventually(t, "the container's record is there", func() bool { return f.row("claude:" + id).Filed() })
	f.expect(bare, model.Inconclusive)
	f.do(model.Request{Action: model.Reap, All: true, Expired: true})
	f.present(false, own)
	f.refuses(resume(id), model.CodeInContainer)
	if rows := f.rows(); len(rows) != 2 || slices.ContainsFunc(rows, func(row Row) bool { return row.Status.Gone() }) {
		t.Errorf("%+v", rows)
	}

	// As the container: the folder is mounted in from the host.
	pidFile := f.Write("run/app.pid", deadPID(2))
	f.expect(pidFile, model.Stale)
	if out, err := f.Command("mount", "--bind", f.Path("run"), f.Path("run")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	defer func() { _ = unix.Unmount(f.Path("run"), 0) }()
	f.expect(pidFile, model.Inconclusive)
}

func TestAHintsPathIsSafeToPaste(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	path := f.Write("run/a b;echo x.pid", "")
	if hint := f.Plan(reap(path)).Refusal.Hint; !strings.Contains(hint, "--force '"+path+"'`") {
		t.Error(hint)
	}
}
