package opencode

import (
	"bytes"
	"iter"
	"path/filepath"
	"regexp"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// logOf is the log that all the processes of a profile share.
func logOf(database string) string {
	return filepath.Join(filepath.Dir(database), "log", "opencode.log")
}

// logSince yields the time and the rest of each entry from a time on, newest first.
func logSince(path string, since time.Time) iter.Seq2[time.Time, []byte] {
	return func(yield func(time.Time, []byte) bool) {
		for line := range locks.Backwards(path) {
			stamp, rest, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("timestamp=")), []byte(" "))
			at, err := time.Parse(time.RFC3339, string(stamp))
			if err == nil && (at.Before(since) || !yield(at, rest)) {
				return
			}
		}
	}
}

var (
	// failedRequest leaves out the small requests, which are for a title.
	failedRequest = regexp.MustCompile(
		`^level=ERROR run=\S+ message="stream error" providerID=\S+ modelID=\S+ session\.id=(\S+) small=false .*? error\S*?=(.*)`)
	permissionRequest = regexp.MustCompile(`^level=INFO run=\S+ message=asking `)
)

// lastFailure is the newest failed request of a session from a time on.
func lastFailure(log, sessionID string, since time.Time) (trouble locks.Trouble) {
	for at, entry := range logSince(log, since) {
		if match := failedRequest.FindSubmatch(entry); match != nil && string(match[1]) == sessionID {
			trouble = agents.ExplainModelError(0, string(match[2]))
			trouble.Since = at
			break
		}
	}
	return trouble
}

// permissionRequests lists when a person was asked about a call. The log does not say in which session, or what the answer was.
func permissionRequests(log string, since time.Time) (times []time.Time) {
	for at, entry := range logSince(log, since) {
		if permissionRequest.Match(entry) {
			times = append(times, at)
		}
	}
	return times
}

// abortedByExit reports that the log has a reply's start, but no interruption by a person.
// On its way out, OpenCode closes an open reply in the database just as it does for Escape.
func abortedByExit(log, sessionID string, began time.Time) (logged bool) {
	for _, entry := range logSince(log, began.Add(-time.Second)) {
		if bytes.Contains(entry, []byte(" message=cancel session.id="+sessionID)) {
			return false
		}
		logged = logged || bytes.HasPrefix(entry, []byte("level=INFO ")) && bytes.Contains(entry, []byte(" session.id="+sessionID))
	}
	return logged
}

// longWait is the pause after a rate limit from which the limit counts as holding the session.
const longWait = time.Minute

// noteRetry is for a session that waits for the model. The database shows a slow reply and a failing one alike.
func noteRetry(s *locks.Summary, root string, look agents.Look) {
	a, id, log := &s.Activity, s.Conversation.Likely, logOf(root)
	read, _ := look.Files.Summarise("failure"+id, log, func() locks.Summary {
		return locks.Summary{Activity: locks.Activity{Trouble: lastFailure(log, id, a.LastWrite)}}
	})
	failure := read.Activity.Trouble
	if failure.Kind == 0 || failure.Since.Before(a.LastWrite) {
		return
	}
	if failure.Kind == locks.Limited {
		left := retryWaitOn(look.Screen())
		if wait := look.Now.Sub(failure.Since) + left; wait > longWait {
			a.Trouble = failure
			if left > 0 {
				// The screen rounds the wait down. Counting whole minutes from the failure keeps the time from wavering.
				a.Trouble.ResetsAt = failure.Since.Add((wait + time.Minute - 2*time.Second).Truncate(time.Minute))
			}
			return
		}
	}
	a.Trouble = locks.Trouble{Kind: locks.Retrying, Cause: "it is retrying: " + failure.Cause, Since: failure.Since}
}
