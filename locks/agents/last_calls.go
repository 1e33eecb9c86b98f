package agents

import "agentwall/locks"

// LatestCalls is how many tool calls an activity lists.
const LatestCalls = 5

// NoteEarlierCall is for a record that is read newest first. It lists a call before those that are listed, if there is room.
func NoteEarlierCall(a *locks.Activity, call string) {
	if len(a.LastCalls) < LatestCalls {
		a.LastCalls = append([]string{call}, a.LastCalls...)
	}
}
