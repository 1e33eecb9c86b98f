package fleet

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/history"
	"agentwall/model/watch"
)

// server is the far end of a peer.
type server struct {
	*Fleet
	mu  sync.Mutex
	out *json.Encoder
	// sent is each row as it was last sent, and lastEvent the same for the history.
	sent      map[string]string
	lastEvent string
}

// Serve streams changes and answers questions until its input ends. An action that has begun is finished first.
func (f *Fleet) Serve(ctx context.Context, in io.Reader, out io.Writer) {
	s := &server{Fleet: f, out: json.NewEncoder(out)}
	// The login shell may have printed half a line, and a caller of the first release finds the greeting only on a line of its own.
	_, _ = io.WriteString(out, "\n")
	s.send(message{Protocol: protocol})
	ctx, leave := context.WithCancelCause(ctx)
	questions, latest := make(chan question), model.NewLatest()
	go func() {
		defer leave(watch.ErrQuit)
		lines := bufio.NewScanner(in)
		for lines.Buffer(nil, maxLine); lines.Scan(); {
			if q := (question{}); json.Unmarshal(lines.Bytes(), &q) == nil {
				questions <- q
			}
		}
	}()
	var work sync.WaitGroup
	defer work.Wait()
	// A caller that has stopped reading must not stop the watching.
	work.Go(func() { f.Watch(ctx, history.Dashboard, latest.Put) })
	for {
		select {
		case <-ctx.Done():
			return
		case snapshot := <-latest:
			// While our own scan hangs, news of other users must not pass for a sign of life.
			if time.Since(f.Progress.LastEnded()) < silenceTimeout {
				s.send(message{Update: s.changes(snapshot)})
			}
		case q := <-questions:
			work.Go(func() { s.send(s.answer(context.WithoutCancel(ctx), q)) })
		}
	}
}

func (s *server) send(m message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.out.Encode(m) // a caller that has gone closes our input too
}

func (s *server) changes(snapshot model.Snapshot) *update {
	u, now := &update{Snapshot: snapshot}, make(map[string]string, len(snapshot.Sessions))
	u.Sessions = slices.DeleteFunc(slices.Clone(snapshot.Sessions), func(row model.Session) bool {
		text, _ := json.Marshal(row)
		now[row.Ref()] = string(text)
		return s.sent[row.Ref()] == string(text)
	})
	for ref := range s.sent {
		if _, stays := now[ref]; !stays {
			u.Removed = append(u.Removed, ref)
		}
	}
	s.sent = now
	if events := s.Events(); len(events) > 0 {
		if last, _ := json.Marshal(events[len(events)-1]); string(last) != s.lastEvent {
			u.Events, s.lastEvent = events[max(0, len(events)-sentEvents):], string(last)
		}
	}
	return u
}

func (s *server) answer(ctx context.Context, q question) message {
	m := message{ID: q.ID}
	var err error
	switch {
	case q.Plan != nil:
		m.Plan = new(s.Plan(*q.Plan))
	case q.Apply != nil:
		m.Result = new(s.Apply(ctx, *q.Apply, nil))
	case q.Check != nil:
		var row model.Session
		row, err = s.Check(*q.Check)
		m.Row, m.NotFound = &row, model.CodeOf(err) == model.CodeNotFound
	case q.Screen != nil:
		m.Screen, err = s.Screen(*q.Screen)
	case q.Changes != nil:
		m.Changes = &model.Changes{}
		*m.Changes, err = s.Changes(*q.Changes)
	case q.Postmortem != nil:
		m.Postmortem = &model.Postmortem{}
		*m.Postmortem, err = s.Postmortem(*q.Postmortem)
	case q.Usage != nil:
		report, _ := s.usage(s.ctx, *q.Usage, nil) // its problems name the peers that are missing
		m.Usage = &report
	case q.Recent:
		m.Recent = s.Recent().Sessions
	case q.Refresh:
		s.Refresh()
	default:
		err = &model.Refusal{Code: model.CodeUnknownAction, Reason: "its agentwall is too old for this", Hint: "upgrade agentwall there"}
	}
	if err != nil {
		m.Refusal = act.AsRefusal(err)
	}
	return m
}
