package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func fresh(t *testing.T) *Store { return Open(filepath.Join(t.TempDir(), "state")) }

func event(key string) model.Event {
	return model.Event{Time: model.At(time.Now()), Kind: model.EventDown, Key: key}
}

func wantKeys(t *testing.T, events []model.Event, want string) {
	t.Helper()
	got := ""
	for _, e := range events {
		got += e.Key
	}
	if got != want {
		t.Errorf("got the events %q, want %q", got, want)
	}
}

func scribble(t *testing.T, s *Store, text string) {
	t.Helper()
	log, _ := os.ReadFile(s.path(logFile))
	proctest.Must(t, os.WriteFile(s.path(logFile), append(log, text...), 0o600))
}

func TestAKeyIsLoggedOnceAndHalfALineSpoilsNothing(t *testing.T) {
	s := fresh(t)
	proctest.Must(t, s.Append(event("a"), event("a")))
	scribble(t, s, `{"kind":"down","key":"b",`)
	proctest.Must(t, s.Append(event("a"), event("b")))
	all, err := s.Events(time.Time{})
	proctest.Must(t, err)
	wantKeys(t, all, "ab")
	none, _ := s.Events(time.Now().Add(time.Hour))
	wantKeys(t, none, "")
}

func TestFeedFollowsRotation(t *testing.T) {
	s := fresh(t)
	following, lagging := s.Feed(), s.Feed()
	defer following.Close()
	defer lagging.Close()
	next := func(f *Feed, want string) {
		t.Helper()
		events, err := f.Next()
		proctest.Must(t, err)
		wantKeys(t, events, want)
	}
	next(lagging, "")
	proctest.Must(t, s.Append(event("a")))
	next(following, "a")
	scribble(t, s, strings.Repeat(" ", maxLog)+"\n"+`{"kind":"down","key":"b"}`+"\n"+`{"half`)
	proctest.Must(t, s.Append(event("b"), event("c")))
	proctest.Must(t, s.Append(event("c")))
	if info, err := os.Stat(s.path(logFile)); err != nil || info.Size() > 1000 {
		t.Fatal("the log was not rotated")
	}
	next(following, "bc")
	next(lagging, "abc")
	next(following, "")
	next(lagging, "")
	wantKeys(t, s.Recent(), "bc")
}

// listFile is a document for these tests.
const listFile = "list.json"

func TestADamagedDocumentIsKeptAndNoWritersChangeIsLost(t *testing.T) {
	s := fresh(t)
	proctest.Must(t, s.Append())
	proctest.Must(t, os.WriteFile(s.path(listFile), []byte("{oops"), 0o600))
	cached := NewCached(s, listFile, JSON[[]string]{})
	if _, err := cached.Read(); !errors.Is(err, errDamaged) {
		t.Errorf("a damaged document gave %v", err)
	}
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			if err := Amend(Open(s.dir), listFile, func(list *[]string) []model.Event {
				*list = append(*list, strconv.Itoa(i))
				return []model.Event{event("a")}
			}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if list, err := cached.Read(); err != nil || len(list) != 4 {
		t.Error(list, err)
	}
	if kept, _ := os.ReadFile(s.path(listFile + ".damaged")); string(kept) != "{oops" {
		t.Error("the damaged document was not kept")
	}
	wantKeys(t, s.Recent(), "a")
}

func TestStateIsPrivateAndALaterFormatIsRefused(t *testing.T) {
	s := fresh(t)
	proctest.Must(t, os.Mkdir(s.dir, 0o755))
	update := func() error {
		return Amend(s, listFile, func(*[]string) []model.Event { return []model.Event{event("a")} })
	}
	_, err := s.Begin([]Copy{{}})
	proctest.Must(t, errors.Join(err, update()))
	proctest.Must(t, filepath.Walk(s.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, info.Mode())
		}
		return err
	}))
	proctest.Must(t, os.WriteFile(s.path("format"), []byte("2\n"), 0o600))
	_, document := Read[[]string](s, listFile)
	_, events := s.Events(time.Time{})
	_, begin := s.Begin(nil)
	for i, err := range []error{document, events, begin, update(), s.Append(event("b"))} {
		if err == nil || !strings.Contains(err.Error(), "upgrade") {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func TestBatchesUndoNewestFirst(t *testing.T) {
	s := fresh(t)
	for _, path := range []string{"first", "second\xff"} {
		batch, err := s.Begin([]Copy{{Path: []byte(path)}})
		proctest.Must(t, err)
		if pending, err := s.Pending(); err != nil || len(pending) != 1 || !s.Interrupted() {
			t.Fatal(pending, err)
		}
		proctest.Must(t, s.Commit(batch))
	}
	for _, path := range []string{"second\xff", "first"} {
		batch, err := newest(s)
		if err != nil || len(batch.Copies) != 1 || string(batch.Copies[0].Path) != path || s.Interrupted() {
			t.Fatal(batch, err)
		}
		batch.Copies = nil
		proctest.Must(t, s.Commit(batch))
	}
	if batch, err := newest(s); err != nil || batch.Copies != nil {
		t.Error(batch, err)
	}
}

func TestHeartbeatGaps(t *testing.T) {
	for _, how := range []string{"left", "killed", "running"} {
		s := fresh(t)
		first, gap, err := s.StartHeartbeat(Headless)
		if err != nil || gap != (Gap{}) {
			t.Fatal(gap, err)
		}
		if how != "running" {
			first.Stop(how == "left")
		}
		second, gap, err := s.StartHeartbeat(Dashboard)
		proctest.Must(t, err)
		if running := how == "running"; gap.Since.IsZero() || gap.Covered != running || s.Watching() != running || !running && gap.Killed != (how == "killed") {
			t.Errorf("%s: %+v", how, gap)
		}
		first.Stop(false)
		second.Stop(false)
	}
}
