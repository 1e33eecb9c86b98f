package locks

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"strings"
	"time"
)

const (
	firstChunk = 32 << 10
	// maxTail bounds what is read of a transcript, so that its size costs nothing.
	maxTail = 4 << 20
)

// Summary is what an agent's record says of a conversation.
type Summary struct {
	Conversation Conversation
	Activity     Activity
	// ShellCall is when the open shell call was recorded, for agents whose records do not show an approval prompt.
	ShellCall time.Time
	// Written is for a record that holds many conversations.
	Written []Written
}

// Written is when a conversation began, and when it had its last message.
type Written struct {
	SessionID   string
	Began, Last time.Time
	// OpenedBy is the pid that opened it at that time, if the record says so.
	OpenedBy int
}

// Summarise makes a summary of a file, or recalls it if the file is unchanged.
// The key tells apart summaries of the same file. A missing file gives none.
func (r *Reader) Summarise(key, path string, summarise func() Summary) (Summary, bool) {
	if path == "" {
		return Summary{}, false
	}
	info, err := statTarget(path)
	if err != nil || !info.Mode().IsRegular() {
		return Summary{}, false
	}
	s := r.activities.get(key+path, describe(path, info), summarise)
	if s.Activity.LastWrite.IsZero() {
		s.Activity.LastWrite = info.ModTime()
	}
	return s, true
}

// Slurp returns a small regular file's bytes, or nothing.
func Slurp(path string) []byte { return SlurpUpTo(path, MaxClaim) }

// SlurpUpTo is Slurp with another bound.
func SlurpUpTo(path string, limit int64) []byte {
	file, _, err := anywhere.openRegular(path, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, limit))
	return content
}

// Backwards yields a file's last lines, newest first, from at most its last 4 MiB.
func Backwards(path string) iter.Seq[[]byte] { return BackwardsUpTo(path, maxTail) }

// BackwardsUpTo is Backwards with another bound.
func BackwardsUpTo(path string, limit int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, info, err := anywhere.openRegular(path, 0)
		if err != nil {
			return
		}
		defer file.Close()
		var partial []byte
		end, floor := info.Size(), max(0, info.Size()-limit)
		for size := int64(firstChunk); end > floor; size = min(2*size, MaxClaim) {
			start := max(floor, end-size)
			chunk := make([]byte, end-start, int(end-start)+len(partial))
			if _, err := file.ReadAt(chunk, start); err != nil {
				return
			}
			partial, end = append(chunk, partial...), start
			for cut := bytes.LastIndexByte(partial, '\n'); cut >= 0; cut = bytes.LastIndexByte(partial, '\n') {
				if line := partial[cut+1:]; len(line) > 0 && !yield(line) {
					return
				}
				partial = partial[:cut]
			}
		}
		if floor == 0 && len(partial) > 0 {
			yield(partial)
		}
	}
}

// Forwards yields the lines of at most the first limit bytes of a file. A line lasts until the next.
func Forwards(path string, limit int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, _, err := anywhere.openRegular(path, 0)
		if err != nil {
			return
		}
		defer file.Close()
		lines := bufio.NewScanner(io.LimitReader(file, limit))
		lines.Buffer(nil, int(limit))
		for lines.Scan() {
			if !yield(lines.Bytes()) {
				return
			}
		}
	}
}

// maxExcerpt is more than is ever shown of a text, or searched for secrets.
const maxExcerpt = 20 << 10

// Excerpt is the start of a text from an agent's file, copied so that keeping it does not keep the file in memory.
func Excerpt(text string) string { return strings.Clone(text[:min(len(text), maxExcerpt)]) }
