package usage

import (
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/cespare/xxhash/v2"
)

// record is a transcript or a database, as it was when it was listed.
type record struct {
	source *Source
	path   string
	// stamp changes whenever the file does.
	stamp    uint64
	size     int64
	modified time.Time
}

func listRecords(sources []Source) []record {
	var records []record
	seen := map[string]bool{}
	for i := range sources {
		for _, path := range sources[i].Records(sources[i].Root) {
			if r, exists := statRecord(&sources[i], path); exists && !seen[path] {
				records, seen[path] = append(records, r), true
			}
		}
	}
	return records
}

func statRecord(source *Source, path string) (r record, exists bool) {
	r = record{source: source, path: path}
	files := []string{path, path + "-wal"}
	if strings.HasSuffix(path, ".jsonl") {
		files = files[:1]
	}
	var facts encoder
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			break
		}
		facts.number(info.Size())
		facts.number(info.ModTime().UnixNano())
		facts.word(info.Sys().(*syscall.Stat_t).Ino)
		if r.size += info.Size(); info.ModTime().After(r.modified) {
			r.modified = info.ModTime()
		}
	}
	r.stamp = xxhash.Sum64(facts)
	return r, len(facts) > 0
}

// isOfAny reports a record whose path names one of the sessions.
func (r *record) isOfAny(sessions []sessionKey) bool {
	for _, s := range sessions {
		if s.agent == r.source.Agent && strings.Contains(r.path, s.session) {
			return true
		}
	}
	return false
}
