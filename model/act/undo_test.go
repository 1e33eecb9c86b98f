package act

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// fallsShort applies a request that must do only a part of its work, and say why.
func (f *fixture) fallsShort(request model.Request, why string) {
	f.t.Helper()
	if result := f.apply(f.Plan(request)); result.Outcome != model.Failed || !strings.Contains(result.Summary, why) {
		f.t.Fatalf("want a failure for %q, got %+v", why, result)
	}
}

func TestUndoStepsPastACopyThatCannotGoBack(t *testing.T) {
	t.Parallel()
	for why, block := range map[string]func(f *fixture, dir string){
		"another file has its name": func(f *fixture, _ string) { f.Write("svc/app.pid", f.Bystander.Number()) },
		"no longer there":           func(_ *fixture, dir string) { proctest.Must(t, os.Remove(dir)) },
		"symlink": func(_ *fixture, dir string) {
			proctest.Must(t, errors.Join(os.Remove(dir), os.Symlink(t.TempDir(), dir)))
		},
	} {
		f := newFixture(t)
		first, second, blocked := f.Write("run/1.pid", deadPID(1)), f.Write("run/2.pid", deadPID(2)), f.Write("svc/app.pid", deadPID(3))
		for _, path := range []string{first, second, blocked} {
			f.do(reap(path))
		}
		block(f, f.Path("svc"))
		f.fallsShort(undo, why)
		f.present(true, second)
		f.present(false, first)
		f.do(undo)
		f.present(true, first)
		f.refuses(undo, model.CodeCannotRestore, why)
		proctest.Must(t, errors.Join(os.RemoveAll(f.Path("svc")), os.Mkdir(f.Path("svc"), 0o700)))
		if f.do(undo); f.Read("svc/app.pid") != deadPID(3) {
			t.Errorf("%s: the copy was lost", why)
		}
	}
}

func TestUndoStepsPastACopyThatFailsToBeWritten(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	f.SmallDisk("small")
	earlier, large := f.Write("run/1.pid", deadPID(1)), f.Write("small/app.pid", deadPID(2)+strings.Repeat(" ", 100<<10))
	f.do(reap(earlier))
	f.do(reap(large))
	filler := f.Write("small/filler", strings.Repeat(" ", 100<<10))
	f.fallsShort(undo, "no space")
	f.fallsShort(undo, "no space")
	f.present(true, earlier)
	proctest.Must(t, os.Remove(filler))
	f.do(undo)
	f.present(true, large)
}

func TestADamagedRecordOfAReapBlocksNothing(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"", `{"id":"9","copies":[{"pa`, "null", `{"id":"9","copies":[{}]}`, "a FIFO"} {
		f := newFixture(t)
		damage := func(name string) string {
			path := f.Write(filepath.Join(".local/state/agentwall/reaped", name), content)
			if content == "a FIFO" {
				proctest.Must(t, errors.Join(os.Remove(path), syscall.Mkfifo(path, 0o600)))
			}
			return path + ".damaged"
		}
		path, pending := f.Write("run/app.pid", deadPID(0)), damage("1.pending")
		if result := f.do(reap(path)); !strings.Contains(result.Summary, pending) {
			t.Errorf("%q: nothing says where the record is: %s", content, result.Summary)
		}
		f.present(false, path)
		done := damage("9.json")
		f.fallsShort(undo, done)
		if f.present(true, path, pending, done); !f.Plan(undo).Empty() {
			t.Errorf("%q: there is still something to undo", content)
		}
	}
}

func TestANamedReapThatLeavesAFileFallsShort(t *testing.T) {
	t.Parallel()
	f, id := newFixture(t), proctest.UUID()
	gone := f.DeadClaude(id, "half", dead(0))
	foreign := f.Write(".claude/sessions/"+deadPID(1)+".json", `{"pid":`+deadPID(1)+`,"sessionId":"`+id+`","pidDomain":"win32:elsewhere"}`)
	f.fallsShort(reap(id), "1 file stayed")
	f.present(false, gone)
	f.present(true, foreign)
}
