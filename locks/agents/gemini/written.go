package gemini

import (
	"time"

	"agentwall/locks"
)

// writtenSince goes by the times of messages. A chat's mtime would not do: a new Gemini adds a summary to the last one's.
func writtenSince(root, cwd string, since time.Time, files *locks.Reader) (written []locks.Written) {
	const newest = 50
	for _, chat := range listChats(root, files, newest, func(folder, _ string) bool { return folder == cwd }) {
		head, _ := files.Summarise("head", chat.path, func() locks.Summary { return readHead(chat.path) })
		if prompted := head.Activity.Name != ""; !prompted || head.Activity.LastWrite.Before(since.Add(-time.Second)) {
			continue
		}
		tail, _ := files.Summarise("tail", chat.path, func() locks.Summary { return readTail(chat.path) })
		if tail.Activity.Since.After(since) {
			written = append(written, locks.Written{SessionID: chat.SessionID, Began: chat.started, Last: tail.Activity.Since})
		}
	}
	return written
}
