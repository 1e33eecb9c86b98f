package model

import "errors"

// Refusal says why an action will not be carried out, and what to do about that.
type Refusal struct {
	// Code is for programs, and stays the same between releases. A peer of the first release sends none.
	Code   Code   `json:"code,omitempty"`
	Reason string `json:"reason"`
	Hint   string `json:"hint"`
	// Cause, if set, is the Reason without the session's name, for a line that has named the session already.
	Cause string `json:"-"`
}

func (r *Refusal) Error() string { return r.Reason }

// CodeOf returns the code of the refusal in an error, or "" if the error is no refusal.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Code
	}
	return ""
}

// Code is the kind of a refusal. docs/json.md says what each means.
type Code string

// The codes for a request or a target that cannot be used.
const (
	CodeUnknownAction Code = "unknown_action"
	CodeNoTarget      Code = "no_target"
	CodeNotFound      Code = "not_found"
	CodeAmbiguous     Code = "ambiguous"
	CodeUnseen        Code = "unseen"
	CodeUnreachable   Code = "unreachable"
	CodeOutsideHome   Code = "outside_home"
	CodeOtherUser     Code = "other_user"
	CodeBadPID        Code = "bad_pid"
	CodeBadPort       Code = "bad_port"
	CodeNotInTree     Code = "not_in_tree"
)

// The codes for a session whose state rules an action out.
const (
	CodeLive         Code = "live"
	CodeInconclusive Code = "inconclusive"
	CodeReused       Code = "reused"
	CodeNotRunning   Code = "not_running"
	CodeNotOwner     Code = "not_owner"
	CodeProtected    Code = "protected"
	CodeUntrusted    Code = "untrusted"
	CodeSharedDaemon Code = "shared_daemon"
	CodeNeverRemoved Code = "never_removed"
	CodeInUse        Code = "in_use"
	// CodeNothingToDo only says that an action is not worth offering. Its plan is empty, and is not refused.
	CodeNothingToDo Code = "nothing_to_do"
)

// The codes for a conversation that cannot come back as it was.
const (
	CodeNoConversation Code = "no_conversation"
	CodeUnknownSession Code = "unknown_session"
	CodeUnsupported    Code = "unsupported"
	CodeInContainer    Code = "in_container"
	CodeFolderGone     Code = "folder_gone"
	CodeFlagLost       Code = "flag_lost"
	CodeSecretLost     Code = "secret_lost"
	CodeNoProgram      Code = "no_program"
)

// The codes for an answer or a prompt that is not sent.
const (
	CodeNoRequest    Code = "no_request"
	CodeOtherRequest Code = "other_request"
	CodeNotReady     Code = "not_ready"
	CodeNoPane       Code = "no_pane"
	CodeInDoubt      Code = "in_doubt"
	CodeBadText      Code = "bad_text"
)

// The codes for what stands in the way at the moment of acting.
const (
	CodeNoTerminal    Code = "no_terminal"
	CodeNotConfirmed  Code = "not_confirmed"
	CodeChanged       Code = "changed"
	CodeBusy          Code = "busy"
	CodeCannotRestore Code = "cannot_restore"
	CodeStateFolder   Code = "state_folder"
	CodeError         Code = "error"
)
