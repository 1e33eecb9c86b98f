package fleet

import (
	"reflect"

	"agentwall/model"
	"agentwall/proc/safetext"
)

const (
	// protocol is the version of the JSON lines below. Fields may be added without changing it.
	protocol = 1
	// ServeCommand is the hidden command at the far end.
	ServeCommand = "serve"
	maxLine      = 64 << 20
	// sentEvents is how much of its history a peer shares.
	sentEvents = 50
)

// question is a line to a peer. It has one of its optional fields.
type question struct {
	ID      int            `json:"id"`
	Plan    *model.Request `json:"plan,omitempty"`
	Apply   *model.Plan    `json:"apply,omitempty"`
	Check   *string        `json:"check,omitempty"`
	Screen  *model.Session `json:"screen,omitempty"`
	Recent  bool           `json:"recent,omitempty"`
	Refresh bool           `json:"refresh,omitempty"`

	Changes    *model.Session `json:"changes,omitempty"`
	Postmortem *model.Death   `json:"postmortem,omitempty"`
	Usage      *usageQuestion `json:"usage,omitempty"`
}

// message is a line from a peer: its greeting, an update, or with an id an answer.
type message struct {
	Protocol int     `json:"agentwall,omitempty"`
	Update   *update `json:"update,omitempty"`

	ID      int             `json:"id,omitempty"`
	Plan    *model.Plan     `json:"plan,omitempty"`
	Result  *model.Result   `json:"result,omitempty"`
	Row     *model.Session  `json:"row,omitempty"`
	Recent  []model.Session `json:"recent,omitempty"`
	Screen  []string        `json:"screen,omitempty"`
	Refusal *model.Refusal  `json:"refusal,omitempty"`
	// NotFound repeats a refusal's code for the first release, which knows no codes.
	NotFound bool `json:"not_found,omitempty"`

	Changes    *model.Changes     `json:"changes,omitempty"`
	Postmortem *model.Postmortem  `json:"postmortem,omitempty"`
	Usage      *model.UsageReport `json:"usage,omitempty"`
}

// update is a snapshot that has only the sessions that changed. One comes at every refresh, as a sign of life.
type update struct {
	model.Snapshot
	Removed []string `json:"removed,omitempty"`
	// Events replaces the peer's latest events, when they have changed.
	Events []model.Event `json:"events,omitempty"`
}

// scrub cleans every text in a message. A peer is another user's process, or another machine's.
func scrub(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() {
			v.SetString(safetext.Clean(v.String()))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			scrub(v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			scrub(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			switch field := v.Field(i); {
			case !field.CanSet():
			// A request or a prompt keeps its line breaks, which part one command from the next.
			case field.Kind() == reflect.String && v.Type().Field(i).Name == "Text":
				field.SetString(safetext.CleanLines(field.String()))
			default:
				scrub(field)
			}
		}
	default:
	}
}
