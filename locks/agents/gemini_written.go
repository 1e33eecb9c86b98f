package agents

import (
	"time"

	"agentwall/locks"
)

// WrittenSince goes by the times of messages. A chat's mtime would not do: a new Gemini adds a summary to the last one's.
func (gemini) WrittenSince(root, cwd string, since time.Time, files *locks.Reader) (written []locks.Written) {
	const newest = 50
	for _, chat := range geminiChats(root, files, newest, func(folder, _ string) bool { return folder == cwd }) {
		head, _ := files.Summarise("head", chat.path, func() locks.Summary { return geminiHead(chat.path) })
		if prompted := head.Activity.Name != ""; !prompted || head.Activity.LastWrite.Before(since.Add(-time.Second)) {
			continue
		}
		if tail, _ := files.Summarise("tail", chat.path, func() locks.Summary { return readGeminiTail(chat.path) }); tail.Activity.Since.After(since) {
			written = append(written, locks.Written{SessionID: chat.SessionID, Began: chat.started, Last: tail.Activity.Since})
		}
	}
	return written
}
