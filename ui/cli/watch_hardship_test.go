package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func (h home) threeSessions() []proctest.Session {
	return []proctest.Session{h.Claude(proctest.Claude{}), h.Claude(proctest.Claude{}), h.Claude(proctest.Claude{})}
}

// awaitPrinted waits until the file "out" has so many events of a kind.
func (h home) awaitPrinted(n int, kind model.EventKind) {
	h.t.Helper()
	proctest.Eventually(h.t, "the watcher has printed "+string(kind), func() bool {
		return strings.Count(h.Read("out"), `"kind":"`+string(kind)+`"`) >= n
	})
}

// sweepIsAlerted ends sessions with TERM, at which each removes its marker, and expects an alert that names them all.
func sweepIsAlerted(t *testing.T, k *hook, sessions []proctest.Session) {
	t.Helper()
	for _, s := range sessions {
		s.Signal(syscall.SIGTERM)
	}
	if alert := k.await(t, model.AlertMassDeath)[0]; len(alert.Sessions) != len(sessions) {
		t.Errorf("%+v", alert)
	}
}

func endsOnTerm(t *testing.T, watcher *proctest.Child) {
	t.Helper()
	watcher.Signal(syscall.SIGTERM)
	proctest.Eventually(t, "the watcher has ended", func() bool { return !watcher.Running() })
}

func TestAWatcherAlertsWithNoStateFolderToWriteAndCatchesUpLater(t *testing.T) {
	t.Parallel()
	h, k := newHome(t), newHook(t)
	obstacle := h.Write(".local/state", "a file where the folder should be")
	sessions := h.threeSessions()
	watcher := h.watch("out", "--webhook", k.URL)
	h.run("doctor").prints(`^ok +watcher`)
	h.awaitPrinted(3, model.EventStart)
	sweepIsAlerted(t, k, sessions)
	h.awaitPrinted(1, model.EventAlert)

	proctest.Must(t, os.Remove(obstacle))
	h.awaitHistory(5, model.EventStart, model.EventMassDeath, model.EventAlert)
	proctest.Eventually(t, "the ledger is written", func() bool { return proctest.Exists(filepath.Join(h.runState(), "sessions.json")) })
	h.run("ls").prints(`(?s)down.*down.*down`)
	h.Claude(proctest.Claude{})
	h.awaitPrinted(4, model.EventStart)
	endsOnTerm(t, watcher)
	k.await(t, model.AlertMassDeath)
	if out := h.Read("out"); len(parseEvents(out)) != 6 || strings.Count(out, "nothing is being recorded") != 1 {
		t.Errorf("want each event and the warning once:\n%s", out)
	}
}

func TestAWatcherOutlastsItsStateFolder(t *testing.T) {
	t.Parallel()
	h, k := newHome(t), newHook(t)
	sessions := h.threeSessions()
	watcher := h.watch("out", "--webhook", k.URL, "--down-after", "1s")
	h.awaitHistory(3, model.EventStart)
	deleteState := func() { proctest.Must(t, os.Rename(h.runState(), h.Path(proctest.UUID()))) }
	deleteState()
	h.run("doctor").prints(`^ok +watcher`)
	for _, s := range sessions {
		s.Signal(syscall.SIGTERM)
	}
	k.await(t, model.AlertMassDeath, model.AlertDown)

	deleteState()
	proctest.Eventually(t, "the watcher has written its state anew", func() bool {
		return proctest.Exists(filepath.Join(h.runState(), "sessions.json")) && proctest.Exists(filepath.Join(h.runState(), "alerts.json"))
	})
	h.run("ls").prints(`(?s)down.*down.*down`)
	endsOnTerm(t, watcher)
	k.await(t, model.AlertMassDeath, model.AlertDown)
	h.run("doctor").prints(`^note +watcher`)
}

func TestAWatcherAlertsWhenNobodyReadsItsOutput(t *testing.T) {
	t.Parallel()
	for _, pipe := range []string{"full", "closed"} {
		h, k := newHome(t), newHook(t)
		reader, writer, err := os.Pipe()
		proctest.Must(t, err)
		defer reader.Close()
		defer writer.Close()
		if pipe == "closed" {
			proctest.Must(t, reader.Close())
		}
		go func() { _, _ = writer.Write(make([]byte, 4<<20)) }()
		h.Write("run/broken.json", "{") // this makes a warning
		sessions := h.threeSessions()
		cmd := h.command("watch", "--webhook", k.URL)
		cmd.Stdout, cmd.Stderr = writer, writer
		watcher := h.Launch(cmd)
		h.awaitHistory(3, model.EventStart)
		sweepIsAlerted(t, k, sessions)
		endsOnTerm(t, watcher)
	}
}

func TestAnAlertCommandThatHangsHoldsUpNothingAndIsNotLeftBehind(t *testing.T) {
	t.Parallel()
	h, k := newHome(t), newHook(t)
	sessions := h.threeSessions()
	watcher := h.watch("out", "--webhook", k.URL, "--alert-command", "sleep 600 & echo $! >~/hung.pid; wait")
	h.awaitHistory(3, model.EventStart)
	sweepIsAlerted(t, k, sessions)
	hung := h.AwaitPID("hung.pid")
	endsOnTerm(t, watcher)
	proctest.Eventually(t, "the command has ended", func() bool { return !hung.Running() })
}

func TestAWatcherAlertsWithMoreOwnersThanDescriptors(t *testing.T) {
	t.Parallel()
	h, k := newHome(t), newHook(t)
	const limit = 32
	for range limit {
		owner := h.Start("sleep", "600")
		h.Write("run/"+owner.Number()+".pid", owner.Number())
	}
	sessions := h.threeSessions()
	limited := []string{"sh", "-c", `ulimit -n 32; exec "$@" >~/out 2>&1`, "sh"}
	watcher := h.Start(slices.Concat(limited, h.command("watch", "--webhook", k.URL).Args)...)
	h.awaitHistory(3, model.EventStart)
	sweepIsAlerted(t, k, sessions)
	endsOnTerm(t, watcher)
	if out := h.Read("out"); !strings.Contains(out, "raise `ulimit -n`") {
		t.Errorf("no word of the limit:\n%s", out)
	}
}

func TestNoStateFileCanHangACommand(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sessions.json", "history.jsonl", "history.1.jsonl", "format", "watchers/watch-1", "runs/job.json.new"} {
		h := newHome(t)
		path := filepath.Join(h.runState(), name)
		proctest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		proctest.Must(t, syscall.Mkfifo(path, 0o600))
		h.Claude(proctest.Claude{Name: "shown"})
		h.run("ls").exits(0).prints("shown")
		h.run("run", "--name", "job", "--", "true").exits(0)
		h.run("doctor").exits(0)
		if name != "history.1.jsonl" {
			h.run("log").exits(0).prints("shown started")
		}
	}
}

func TestAnEmptyFormatFileIsWrittenAnew(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	const format = ".local/state/agentwall/format"
	h.Write(format, "")
	h.Claude(proctest.Claude{})
	if problems := decode[model.Snapshot](h.run("ls", "--json")).Problems; len(problems) > 0 || h.Read(format) != "1\n" {
		t.Errorf("%v, and the format is %q", problems, h.Read(format))
	}
	h.Write(format, "one")
	h.run("doctor").prints(`^note +state .*no format number`)
}

func TestARunKeepsItsNameWhenTheStateFolderIsDeleted(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	first := h.Launch(h.command("run", "--name", "job", "--", "sleep", "600"))
	proctest.Eventually(t, "the run has its file", func() bool { return proctest.Exists(filepath.Join(h.runState(), "runs/job.json")) })
	proctest.Must(t, os.RemoveAll(h.runState()))
	h.run("run", "--name", "job", "--", "true").exits(3).complains("running already")
	h.run("run", "--name", "other", "--", "true").exits(0)
	first.Signal(syscall.SIGTERM)
	proctest.Eventually(t, "the name is free", func() bool { return h.run("run", "--name", "job", "--", "true").code == 0 })
}

func TestDoctorAndRunGoOnDespiteAMistakeInTheConfig(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Write(configFile, "refersh = 3\n")
	h.run("doctor").exits(0).prints(`^note +config .*refersh`).prints(`^ok +state`)
	ran := h.run("run", "--", "sh", "-c", "echo ran; exit 7").exits(7).prints("ran")
	ran.match("stderr", ran.stderr, `\Aagentwall: the config is ignored.*refersh.*\n\z`)
	h.run("ls").exits(2).complains("refersh")
}

func TestBrokenJSONInALockFolderIsReported(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Write("run/data.json", `[{"a": 1}]`)
	want := []string{h.Write("run/cut.json", `{"pid": 4`), h.Write("run/empty.json", ""), h.Write("run/word.json", `{"pid": "x"}`)}
	problems := decode[model.Snapshot](h.run("ls", "--json")).Problems
	if !slices.EqualFunc(problems, want, func(p model.Problem, path string) bool { return p.Path == path }) {
		t.Errorf("%v", problems)
	}
}
