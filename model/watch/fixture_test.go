package watch

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/history"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestMain(m *testing.M) { proctest.Main(m, nil) }

// never is a refresh so slow that only a hint or an exit can explain a new snapshot.
const never = time.Hour

func storeOf(h *proctest.Home) *history.Store { return history.Open(config.StateDir(h.Dir, nil)) }

func engineOf(h *proctest.Home) *Engine {
	scope := scan.NewScope(h.Dir, true)
	scope.Dirs = []string{h.Path("run")}
	return New(proc.Native, scope, builtin.All(), config.StateDir(h.Dir, nil))
}

func find(sessions []rows.Row, id string) rows.Row {
	if i := slices.IndexFunc(sessions, func(row rows.Row) bool { return row.ID == id }); i >= 0 {
		return sessions[i]
	}
	return rows.Row{}
}

func findSession(sessions []model.Session, id string) model.Session {
	if i := slices.IndexFunc(sessions, func(row model.Session) bool { return row.ID == id }); i >= 0 {
		return sessions[i]
	}
	return model.Session{}
}

// watcher is a running Watch.
type watcher struct {
	t      *testing.T
	cancel context.CancelCauseFunc
	done   sync.WaitGroup

	mu     sync.Mutex
	latest model.Snapshot
}

func startWatcher(t *testing.T, h *proctest.Home, refresh time.Duration) *watcher {
	t.Helper()
	ctx, cancel := context.WithCancelCause(context.Background())
	w := &watcher{t: t, cancel: cancel}
	w.done.Go(func() {
		engineOf(h).Watch(ctx, history.Headless, refresh, func(s model.Snapshot) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.latest = s
		})
	})
	t.Cleanup(func() { w.stop(ErrQuit) })
	proctest.Eventually(t, "the first snapshot", func() bool { return w.snapshot().Version != 0 })
	return w
}

func (w *watcher) stop(cause error) {
	w.cancel(cause)
	w.done.Wait()
}

func (w *watcher) snapshot() model.Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.latest
}

// await waits for a row to have a status. With none, it waits for the row to go.
func (w *watcher) await(id string, status model.Status) {
	w.t.Helper()
	var row model.Session
	proctest.Eventually(w.t, id+" is "+string(status), func() bool {
		row = findSession(w.snapshot().Sessions, id)
		return row.Status == status
	})
}
