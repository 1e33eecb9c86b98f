package model

import "strings"

// KeyKind is the sort of thing that a step's key names.
type KeyKind string

// The kinds of key. Their values are in the JSON of a plan, which travels between releases, so they must not change.
const (
	// OwnerKey names a process together with the session that it owns.
	OwnerKey KeyKind = "owner"
	// OnlyKey names the one owner, out of several, whose tree is stopped.
	OnlyKey KeyKind = "only"
	// ProcessKey names a process that can be stopped without its session.
	ProcessKey KeyKind = "process"
	// SparedKey names a process that the plan promises not to signal.
	SparedKey KeyKind = "spared"
	// FileKey names one version of a file to remove.
	FileKey KeyKind = "file"
	// CopyKey names a copy that an undo puts back, and DamagedKey a reap whose record cannot be read.
	CopyKey    KeyKind = "copy"
	DamagedKey KeyKind = "damaged"
	// DismissalKey names one dismissal of a row, which an undo takes back.
	DismissalKey KeyKind = "dismissal"
	// StaysDownKey marks a session that `resume --down` had to refuse. It has no subject.
	StaysDownKey KeyKind = "stays down"
)

// StepKey names the very process or file of a step, so that Apply can tell it from a successor.
// In JSON it is one string: the kind, a space and the subject.
type StepKey struct {
	Kind    KeyKind
	Subject string
}

// MarshalText implements encoding.TextMarshaler.
func (k StepKey) MarshalText() ([]byte, error) {
	if k.Subject == "" {
		return []byte(k.Kind), nil
	}
	return []byte(string(k.Kind) + " " + k.Subject), nil
}

// UnmarshalText implements encoding.TextUnmarshaler. A kind from a later release is kept as it is.
func (k *StepKey) UnmarshalText(text []byte) error {
	kind, subject, _ := strings.Cut(string(text), " ")
	if KeyKind(text) == StaysDownKey {
		kind, subject = string(text), ""
	}
	*k = StepKey{KeyKind(kind), subject}
	return nil
}
