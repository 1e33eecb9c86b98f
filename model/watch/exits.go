package watch

import (
	"errors"

	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/rows"
	"agentwall/proc"
)

// exitWatches keeps one exit watch for each owner. Where the system gives none, the next refresh finds the death.
type exitWatches struct {
	kernel  proc.Kernel
	byOwner map[proc.Identity]proc.ExitWatch
	// note is told of each exit, and then died is nudged.
	note func(proc.Death)
	died model.Nudge
}

func newExitWatches(kernel proc.Kernel, note func(proc.Death)) *exitWatches {
	return &exitWatches{kernel: kernel, byOwner: map[proc.Identity]proc.ExitWatch{}, note: note, died: model.NewNudge()}
}

// follow watches the owners in a result. It has a problem if there are too many.
func (w *exitWatches) follow(result *rows.Result) (problems []model.Problem) {
	owners, limit := map[proc.Identity]bool{}, maxExitWatches()
	for i := range result.Rows {
		for _, owner := range result.Rows[i].Owners {
			if owners[owner] = true; len(w.byOwner) < limit {
				w.start(owner)
			}
		}
	}
	if len(owners) > limit {
		problems = append(problems, model.Problem{
			Message: "too few files may be open to watch every owner, so some deaths show later and without an exit status: " +
				"raise `ulimit -n`",
		})
	}
	for owner, watch := range w.byOwner {
		// An owner that has let go of its claim may be about to exit, and how it does is worth knowing.
		_, exited := result.ExitOf(owner)
		if !owners[owner] && (exited || !awaitsLog(result.Records, owner)) {
			watch.Close()
			delete(w.byOwner, owner)
		}
	}
	return problems
}

// makeRoom gives up every watch, and reports whether that has freed enough descriptors for a scan.
func (w *exitWatches) makeRoom() bool {
	w.close()
	clear(w.byOwner)
	return !outOfDescriptors()
}

func (w *exitWatches) start(owner proc.Identity) {
	if w.byOwner[owner] != nil {
		return
	}
	watch, err := w.kernel.WatchExit(owner)
	if errors.Is(err, proc.ErrGone) {
		w.died.Send()
	}
	if err != nil {
		return
	}
	w.byOwner[owner] = watch
	go func() {
		if death, err := watch.Wait(); err == nil {
			w.note(death)
			w.died.Send()
		}
	}()
}

func (w *exitWatches) close() {
	for _, watch := range w.byOwner {
		watch.Close()
	}
}

func awaitsLog(records ledger.Records, owner proc.Identity) bool {
	for _, record := range records {
		if record.AwaitsLog() && record.OwnedBy(owner) {
			return true
		}
	}
	return false
}
