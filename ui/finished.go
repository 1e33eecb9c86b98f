package ui

import "agentwall/model"

// finished knows the rows that went from working to idle, until a person has looked at them.
type finished struct {
	// owed holds the rows that are at work, and those that have been idle ever since.
	owed map[string]bool
	// resting is the row that was seen last. It keeps its place while the cursor is on it.
	resting string
}

func (f *finished) observe(snapshot model.Snapshot) {
	owed := make(map[string]bool, len(f.owed))
	for _, row := range snapshot.Sessions {
		if ref := row.Ref(); row.State == model.Working || row.State == model.Idle && f.owed[ref] {
			owed[ref] = true
		}
	}
	f.owed = owed
}

func (f *finished) unseen(row model.Session) bool {
	return row.State == model.Idle && !row.Has(model.Unreachable) && f.owed[row.Ref()]
}

// leads reports a row that goes ahead of the others that are as urgent.
func (f *finished) leads(row model.Session) bool {
	return f.unseen(row) || row.State == model.Idle && row.Ref() == f.resting
}

// noteSeen follows every key. A cursor that only lies on a row is no sign that anybody is there.
func (d *dashboard) noteSeen() {
	f := &d.list.finished
	if f.resting != d.list.cursor {
		f.resting = ""
	}
	if row, ok := d.list.selected(); ok && d.page == listPage && !d.filter.Focused() && f.unseen(row) {
		delete(f.owed, row.Ref())
		f.resting = row.Ref()
	}
}
