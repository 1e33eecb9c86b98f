package alert

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agentwall/model"
)

const (
	// retryPatience is how long a session is stalled before anyone is told. Most retries succeed sooner.
	retryPatience = 30 * time.Second
	// relapseTime is how long an episode is remembered after its flag has cleared.
	relapseTime = time.Minute
)

// episode is one stretch of time in which a session carries a flag. It raises one alert at most.
type episode struct {
	Via     string       `json:"via,omitempty"`
	Began   model.Moment `json:"began"`
	Cleared model.Moment `json:"cleared,omitzero"`
	Raised  bool         `json:"raised,omitempty"`
}

// flagPhrases say what a flag means, after a session's name. They are our own words, so they may leave the machine.
var flagPhrases = map[model.Flag]string{
	model.Orphan:     "is an orphan, and runs on after its launcher died",
	model.TurnFailed: "ended its turn in an error",
	model.Limited:    "is held by a limit",
	model.Stalled:    "is stalled",
	model.Runaway:    "has runaway processes",
	model.Finished:   "has finished its turn",
}

// raiseForFlags raises one alert for each episode of a flag that the settings choose.
func (r *rules) raiseForFlags() {
	chosen, carried := r.settings.AlertingFlags(), map[string]bool{}
	for _, row := range r.snapshot.Sessions {
		for _, flag := range row.Flags {
			if flagPhrases[flag] == "" {
				continue
			}
			// A flag that only another watcher has chosen is carried too, or we would end that watcher's episode.
			key := fmt.Sprint(flag, " ", row.Ref())
			carried[key] = true
			if slices.Contains(chosen, flag) && !row.Has(model.Unreachable) {
				r.followEpisode(key, flag, row)
			}
		}
	}
	for key, e := range r.Episodes {
		switch {
		case carried[key]:
		case !r.canSee(e.Via) && r.age(e.Began) < unwatchedAlertLife:
		case e.Cleared.IsZero() && r.age(e.Began) > 0:
			e.Cleared = r.snapshot.Time
			r.Episodes[key] = e
		case !e.Cleared.IsZero() && r.age(e.Cleared).Abs() > relapseTime:
			delete(r.Episodes, key)
		}
	}
}

// canSee reports that the snapshot has the present rows of this machine, or of a peer.
func (r *rules) canSee(via string) bool {
	watched := slices.ContainsFunc(r.snapshot.Peers, func(p model.Peer) bool { return p.Carries(via) })
	return via == "" || watched && r.snapshot.CanReach(via)
}

func (r *rules) followEpisode(key string, flag model.Flag, row model.Session) {
	e, known := r.Episodes[key]
	cleared := !e.Cleared.IsZero()
	// Another watcher has seen the flag clear since this snapshot was taken.
	if cleared && r.age(e.Cleared) <= 0 && r.age(e.Cleared) > -relapseTime {
		return
	}
	// Retries and CPU use come and go, so a prompt return of their flags is no news.
	relapse := (flag == model.Stalled || flag == model.Runaway) && e.Raised && r.age(e.Cleared) <= relapseTime
	if !known || cleared && !relapse {
		e = episode{Via: row.Via, Began: r.snapshot.Time}
	}
	e.Cleared = model.Moment{}
	if !e.Raised && r.age(e.Began) >= r.patienceFor(flag) {
		e.Raised = true
		r.raised = append(r.raised, r.flagAlert(flag, row, fmt.Sprint("alert ", key, " ", e.Began.UnixMilli())))
	}
	if r.Episodes == nil {
		r.Episodes = map[string]episode{}
	}
	r.Episodes[key] = e
}

// patienceFor is how long a flag must hold before its alert.
func (r *rules) patienceFor(flag model.Flag) time.Duration {
	switch flag {
	case model.Stalled:
		return min(retryPatience, r.settings.DownAfter.Duration)
	case model.Orphan:
		// An agent that exits with its terminal is an orphan for a moment.
		return model.Settle
	default:
		return 0
	}
}

func (r *rules) flagAlert(flag model.Flag, row model.Session, key string) model.Event {
	s, message := eventSession(row), row.Name+" "+flagPhrases[flag]
	if resets := row.Resets(r.snapshot.Time.Time); flag == model.Limited && resets != "" {
		message += ", which " + resets
	}
	if row.Trouble() == model.Finished && flag != model.Finished {
		s.Cause = ""
	}
	// The row's cause is that of its death, or else of its most pressing trouble.
	if row.Status == model.Live && row.InTrouble() && row.Trouble() == flag && s.Cause != "" {
		message += ": " + s.Cause
	}
	return model.Event{
		Time: r.snapshot.Time, Kind: model.EventAlert, Alert: model.AlertKind(flag), Key: key,
		Host: cmp.Or(row.Host, r.snapshot.Host), Message: message, Sessions: []model.EventSession{s},
	}
}
