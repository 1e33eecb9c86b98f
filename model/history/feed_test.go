package history

import (
	"os"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestEachByTimeSortsAcrossBothLogs(t *testing.T) {
	s := fresh(t)
	at := func(second int64, key string) model.Event {
		return model.Event{Time: model.At(time.Unix(second, 0)), Kind: model.EventDown, Key: key}
	}
	feed := s.Feed()
	defer feed.Close()
	want := func(keys string) {
		t.Helper()
		var events []model.Event
		proctest.Must(t, feed.EachByTime(time.Unix(2, 0), func(e model.Event) { events = append(events, e) }))
		wantKeys(t, events, keys)
	}
	proctest.Must(t, s.Append(at(5, "d"), at(3, "b"), at(1, "too early")))
	proctest.Must(t, os.Rename(s.path(logFile), s.path(oldLogFile)))
	proctest.Must(t, s.Append(at(3, "c"), at(2, "a")))
	scribble(t, s, `{"time":"1970-01-01T00:00:04Z","kind":"down"`+"\n"+`{"time":"1970-01-01T00:00:04Z","kind":"down",`)
	want("abcd")
	scribble(t, s, `"key":"e"}`+"\n")
	want("e")
	want("")
}

func TestASkippedFeedGivesOnlyWhatComesLater(t *testing.T) {
	s := fresh(t)
	proctest.Must(t, s.Append(event("a")))
	s.LogLater(event("b"))
	feed := s.Feed()
	defer feed.Close()
	feed.Skip()
	wantKeys(t, s.Recent(), "ab")
	proctest.Must(t, s.Append(event("c")))
	events, err := feed.Next()
	proctest.Must(t, err)
	wantKeys(t, events, "c")
	wantKeys(t, s.Recent(), "abc")
}
