package history

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"agentwall/model"
)

func FuzzDamagedState(f *testing.F) {
	for _, seed := range []string{`{"kind":"action","time":"2026-01-02T03:04:05.000Z"}` + "\n", `{"kind":"act`, `{"a":null,"b":{"owners":[{"pid":-1}]}}`, "null", "[", "\x00\x00"} {
		f.Add([]byte(seed))
	}
	dir := filepath.Join(f.TempDir(), "state")
	f.Fuzz(func(t *testing.T, damage []byte) {
		s := Open(dir)
		if err := errors.Join(s.Append(), os.WriteFile(s.path(logFile), damage, 0o600), os.WriteFile(s.path(listFile), damage, 0o600)); err != nil {
			t.Fatal(err)
		}
		// Whatever the files held, what is written next is kept.
		err := Amend(s, listFile, func(list *[]string) []model.Event {
			*list = append(*list, "next")
			return []model.Event{{Time: model.At(time.Now()), Kind: model.EventAction, Message: "next"}}
		})
		list, unread := Read[[]string](s, listFile)
		events, unlogged := s.Events(time.Time{})
		if err = errors.Join(err, unread, unlogged); err != nil || !slices.Contains(list, "next") || len(events) == 0 || events[len(events)-1].Message != "next" {
			t.Errorf("got %v, %+v and %+v", err, list, events)
		}
	})
}
