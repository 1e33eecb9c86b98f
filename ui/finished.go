package ui

import "agentwall/model"

// finishTracker remembers the rows that went from working to idle, until a person has looked at them.
type finishTracker struct {
	// worked holds the rows that are working, and those that have been idle and unseen ever since.
	worked map[string]bool
	// justSeen is the finished row under the cursor. It keeps its place in the order until the cursor leaves.
	justSeen string
}

func (f *finishTracker) observe(snapshot model.Snapshot) {
	worked := make(map[string]bool, len(f.worked))
	for _, row := range snapshot.Sessions {
		if ref := row.Ref(); row.State == model.Working || row.State == model.Idle && f.worked[ref] {
			worked[ref] = true
		}
	}
	f.worked = worked
}

func (f *finishTracker) unseen(row *model.Session) bool {
	return row.State == model.Idle && !row.Has(model.Unreachable) && f.worked[row.Ref()]
}

// sortsFirst reports a row that goes ahead of the others that are as urgent.
func (f *finishTracker) sortsFirst(row *model.Session) bool {
	return f.unseen(row) || row.State == model.Idle && row.Ref() == f.justSeen
}

// noteKeyPress counts the selected row as seen, if the list has the focus. Without a key, nobody may be at the screen.
func (l *list) noteKeyPress(focused bool) {
	if l.finished.justSeen != l.cursor {
		l.finished.justSeen = ""
	}
	if row, ok := l.selected(); ok && focused && l.finished.unseen(&row) {
		delete(l.finished.worked, l.cursor)
		l.finished.justSeen = l.cursor
	}
}
