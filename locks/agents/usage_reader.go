package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/tidwall/gjson"
)

const (
	// MaxUsageLine is the longest line that is read for its usage.
	MaxUsageLine = 16 << 20
	// UsageBuffer is how much is read between two flushes. It is small enough to stay in the processor's cache.
	UsageBuffer = 256 << 10
	// checkedBytes is how much of the start and of the end of what was read must be unchanged, for a read to go on from there.
	checkedBytes = 256
	// kindBytes is how near its start a line says what kind it is.
	kindBytes = 128
)

// UsagePosition is how far a record has been read. The zero value is its start.
type UsagePosition struct {
	Offset, Lines int64
	// Checksum tells a file that has grown from one that was replaced.
	Checksum uint32
	// State is the reader's own, as JSON.
	State []byte
}

// UsageReader adds to found what a record has after a position, and returns the next position, also beside an error.
// It calls flush now and then, which may empty found.
type UsageReader func(path string, from UsagePosition, found *UsageFound, flush func()) (UsagePosition, error)

// UsageSource makes the reader of a database, or of a file that is rewritten whole. Read is called whenever the file or its
// write-ahead log has changed. Its state is kept between reads as JSON, and must hold no text of a conversation.
// The state is not reset when the file is replaced.
func UsageSource[State any](read func(path string, state *State, found *UsageFound) error) UsageReader {
	return func(path string, from UsagePosition, found *UsageFound, _ func()) (UsagePosition, error) {
		state := decodeState[State](from.State)
		if err := read(path, state, found); err != nil {
			return from, err
		}
		encoded, err := json.Marshal(state)
		return UsagePosition{State: encoded}, err
	}
}

// UsageLines makes the reader of a file of JSON lines that grows at its end. Parse gets each valid line that contains one of
// the needles, in order. A needle is found fastest if its first byte is rare, so leave out a key's opening quote.
// The state is kept between reads as JSON, and must hold no text of a conversation. A file that was cut or replaced is read
// again from its start, with a new state.
//
// A line that has one of the bulky kinds near its start is not searched. That saves time where there are many needles.
func UsageLines[State any](
	needles []string, parse func(path string, line gjson.Result, state *State, found *UsageFound), bulkyKinds ...string,
) UsageReader {
	isWanted, isBulky := containsOneOf(needles), containsOneOf(bulkyKinds)
	return UsageRawLines(func(path string, line []byte, state *State, found *UsageFound) bool {
		if isBulky(line[:min(len(line), kindBytes)]) || !isWanted(line) {
			return true
		}
		if !gjson.ValidBytes(line) {
			return false
		}
		parse(path, gjson.Result{Type: gjson.JSON, Raw: string(line)}, state, found)
		return true
	})
}

func containsOneOf(texts []string) func(line []byte) bool {
	var needles [][]byte
	for _, text := range texts {
		needles = append(needles, []byte(text))
	}
	return func(line []byte) bool {
		return slices.ContainsFunc(needles, func(needle []byte) bool { return bytes.Contains(line, needle) })
	}
}

// UsageRawLines is UsageLines for records so large that the reader must pick and parse lines in its own way. Parse gets every line
// that is in braces, and reports false for a damaged one. The line's bytes are valid only until it returns.
func UsageRawLines[State any](parse func(path string, line []byte, state *State, found *UsageFound) bool) UsageReader {
	return func(path string, from UsagePosition, found *UsageFound, flush func()) (UsagePosition, error) {
		file, err := openRegular(path)
		if err != nil {
			return from, err
		}
		defer file.Close()
		if from.Offset > 0 && checksum(file, from.Offset) != from.Checksum {
			from, found.Restarted = UsagePosition{}, true
		}
		state := decodeState[State](from.State)
		lines := lineReader{file: file, at: from, found: found, flush: flush}
		lines.parse = func(line []byte) bool { return parse(path, line, state, found) }
		readErr := lines.readAll()
		lines.at.Checksum = checksum(file, lines.at.Offset)
		lines.at.State, err = json.Marshal(state)
		return lines.at, errors.Join(readErr, err)
	}
}

func decodeState[State any](encoded []byte) *State {
	state := new(State)
	if len(encoded) > 0 && json.Unmarshal(encoded, state) != nil {
		return new(State)
	}
	return state
}

// openRegular does not wait for the writer of a named pipe.
func openRegular(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, errors.New("it is not a regular file")
	}
	return file, nil
}

// checksum covers the two ends of a file's first bytes. Of a file that is shorter, it covers less, and so differs.
func checksum(file *os.File, length int64) (sum uint32) {
	piece := make([]byte, min(length, checkedBytes))
	for _, offset := range []int64{0, length - int64(len(piece))} {
		n, _ := file.ReadAt(piece, offset)
		sum = crc32.Update(sum, crc32.IEEETable, piece[:n])
	}
	return sum
}

var usageBuffers = sync.Pool{New: func() any { return new([UsageBuffer]byte) }}

// lineReader is one read of a file of JSON lines.
type lineReader struct {
	file  *os.File
	at    UsagePosition
	parse func(line []byte) bool
	found *UsageFound
	flush func()
}

func (r *lineReader) readAll() error {
	pooled := usageBuffers.Get().(*[UsageBuffer]byte)
	defer usageBuffers.Put(pooled)
	// The buffer starts with the held bytes of an unfinished line. Of a line that is too long, earlier bytes were dropped.
	buffer, held, dropped := pooled[:], 0, int64(0)
	for {
		n, err := r.file.ReadAt(buffer[held:], r.at.Offset+dropped+int64(held))
		rest := buffer[:held+n]
		for end := bytes.IndexByte(rest, '\n'); end >= 0; end = bytes.IndexByte(rest, '\n') {
			if r.at.Lines++; dropped > 0 {
				r.report(fmt.Sprintf("is longer than %d MiB", MaxUsageLine>>20))
			} else if !r.take(rest[:end]) {
				r.report("is damaged")
			}
			r.at.Offset += dropped + int64(end) + 1
			rest, dropped = rest[end+1:], 0
		}
		if errors.Is(err, io.EOF) {
			// A last line without its line break may be whole, or still being written.
			if dropped == 0 && len(rest) > 0 && gjson.ValidBytes(rest) && r.take(rest) {
				r.at.Offset += int64(len(rest))
			}
			return nil
		} else if err != nil {
			return err
		}
		r.flush()
		switch {
		case len(rest) < len(buffer):
			held = copy(buffer, rest)
		case len(buffer) < MaxUsageLine:
			buffer = make([]byte, 4*len(buffer))
			held = copy(buffer, rest)
		default:
			held, dropped = 0, dropped+int64(len(rest))
		}
	}
}

// take reports whether a line is sound. Only a line that the reader wants is checked in full.
func (r *lineReader) take(line []byte) bool {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 {
		return true
	}
	return line[0] == '{' && line[len(line)-1] == '}' && r.parse(line)
}

func (r *lineReader) report(what string) {
	r.found.Problems = append(r.found.Problems, fmt.Sprintf("line %d %s, so any usage in it is not counted", r.at.Lines, what))
}
