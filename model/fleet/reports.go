package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"

	"agentwall/model"
	"agentwall/model/changes"
	"agentwall/model/postmortem"
	"agentwall/proc/redact"
)

// Changes reads what has changed in the checkout of a session.
func (l *Local) Changes(row model.Session) (model.Changes, error) {
	switch {
	case row.Cwd == "":
		return model.Changes{}, errors.New("its folder is not known")
	case row.Status == model.Inconclusive:
		return model.Changes{}, errors.New("its owner is inconclusive, so its folder may be another machine's")
	case os.Geteuid() == 0 && row.User != "root":
		return model.Changes{}, changes.NotAsRoot("the session")
	}
	scratch, err := l.Store.Scratch()
	if err != nil {
		return model.Changes{}, fmt.Errorf("git needs a few files in the state folder: %w", err)
	}
	return changes.Read(context.Background(), row.Cwd, scratch)
}

// Changes has git run where the session is, and as its user.
func (f *Fleet) Changes(row model.Session) (model.Changes, error) {
	p, onward := f.peerOf(row.Via)
	if p == nil {
		return f.Local.Changes(row)
	}
	m, err := p.inquire(question{Changes: &model.Session{Via: onward, Cwd: row.Cwd, User: row.User, Status: row.Status}})
	if err != nil || m.Changes == nil {
		return model.Changes{}, p.whyNoReport(err)
	}
	return *m.Changes, nil
}

// Postmortem reports on a death.
func (l *Local) Postmortem(death model.Death) (model.Postmortem, error) {
	return postmortem.ReportOn(l.Engine, death)
}

// Postmortem asks the host or user whose history has the death. The times in it are by that host's clock.
func (f *Fleet) Postmortem(death model.Death) (model.Postmortem, error) {
	p, onward := f.peerOf(death.Via)
	if p == nil {
		return f.Local.Postmortem(death)
	}
	death.Via = onward
	m, err := p.inquire(question{Postmortem: &death})
	if err != nil || m.Postmortem == nil {
		return model.Postmortem{}, p.whyNoReport(err)
	}
	// Its release may know fewer kinds of secret.
	report := *m.Postmortem
	report.Died = model.Event{Sessions: report.Died}.Masked().Sessions
	report.Survived = model.Event{Sessions: report.Survived}.Masked().Sessions
	for i := range report.Calls {
		report.Calls[i].Text = redact.Text(report.Calls[i].Text)
	}
	return report, nil
}

func (p *peer) whyNoReport(err error) error {
	if err == nil {
		return fmt.Errorf("%s sent no report", p.via)
	}
	return err
}
