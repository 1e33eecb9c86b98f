package rows

import (
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/ledger"
)

// stallTime is how long a working session may run no tool and write nothing before it counts as stalled.
const stallTime = 10 * time.Minute

// noteTrouble gives a live row the flag that says why it is not getting on, with its cause.
func (d describer) noteTrouble(row *Row, work locks.Activity, record ledger.Record) {
	trouble, busy := work.Trouble, row.State == model.Working
	quietSince := latest(work.LastWrite, row.Since.Time)
	limitIsOver := !trouble.ResetsAt.IsZero() && d.Time.After(trouble.ResetsAt)
	switch {
	case trouble.Kind == locks.Limited && limitIsOver && !busy:
		row.flag(model.TurnFailed, "a limit ended its turn, and has reset since")
	case trouble.Kind == locks.Limited && !limitIsOver:
		row.flag(model.Limited, d.summary(trouble.Cause))
		row.ResetsAt = model.At(trouble.ResetsAt)
	case trouble.Kind == locks.TurnFailed:
		row.flag(model.TurnFailed, d.summary(trouble.Cause))
	case trouble.Kind == locks.Retrying && busy:
		row.flag(model.Stalled, d.summary(trouble.Cause))
	// An open call is a tool that runs. Without a record of its own, an agent's silence says nothing.
	case busy && row.Doing == "" && !work.LastWrite.IsZero() && d.Time.Sub(quietSince) > stallTime:
		row.flag(model.Stalled, "it has run no tool and written nothing for over ten minutes")
	case row.State == model.Idle && !row.Conversation.Headless && work.Finished.After(record.LookedAt.Time):
		row.flag(model.Finished, "its turn has ended, and nobody has looked since")
	}
}

// flag raises a flag of trouble, and adds its cause to any that the row has.
func (r *Row) flag(trouble model.Flag, cause string) {
	r.Raise(trouble)
	r.Cause = strings.TrimPrefix(r.Cause+"; "+cause, "; ")
}
