// Package usage counts the tokens and the cost of the agents' model calls, each call once. It keeps an index of the calls
// in the state folder, so that only what is new in a record is read, and so that a call outlasts its transcript.
// The index holds counts and no prices: calls are priced, and sorted into days, whenever they are asked for.
package usage

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model/history"
	"agentwall/model/usage/prices"
)

const (
	// indexFile has its format's number in its name, so that another format never overwrites it.
	indexFile = "usage-1.index"
	// compactionSlack is the least growth that is worth a compaction.
	compactionSlack = 1 << 20
)

// Index is the stored calls of one state folder. It is safe for concurrent use, and keeps no call in memory.
type Index struct {
	journal history.Journal
	bounds  locks.Bounds
	prices  *prices.List

	// mu is held throughout an update and the reading that follows it.
	mu sync.Mutex
	// unsaved are the frames that have yet to be appended. They stay here while the state folder refuses them.
	unsaved []byte
}

// Open touches nothing. No record is read whose path leads out of the bounds.
func Open(store *history.Store, bounds locks.Bounds, priceList *prices.List) *Index {
	return &Index{journal: store.Journal(indexFile), bounds: bounds, prices: priceList}
}

// Source is one profile of one agent.
type Source struct {
	Agent, Root, Home string
	agents.Usage
}

func (s *Source) profile() profile { return profile{s.Agent, s.Root} }

// scan visits every entry, stored or unsaved. An index that cannot be opened counts as empty beside the error.
func (x *Index) scan(visit func(kind byte, entry decoder)) (damaged bool, err error) {
	visitFrame := func(payload []byte) { visit(payload[0], payload[1:]) }
	file, err := x.journal.Open()
	if err == nil {
		defer file.Close()
		damaged, err = readFrames(file, visitFrame)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if len(x.unsaved) > 0 {
		_, _ = readFrames(bytes.NewReader(x.unsaved), visitFrame) // memory does not fail
	}
	return damaged, err
}

func (x *Index) save() error {
	if len(x.unsaved) == 0 {
		return nil
	}
	err := x.journal.Append(x.unsaved)
	if err == nil {
		x.unsaved = nil
	}
	return err
}

// cursors says how far each record has been read, by its path, and whether the index is due for a compaction.
func (x *Index) cursors() (cursors map[string]cursor, damaged, bloated bool) {
	cursors = map[string]cursor{}
	var size, compacted int
	var superseded bool
	// Without the cursors everything is read again, and load reports why.
	damaged, _ = x.scan(func(kind byte, entry decoder) {
		switch size += frameHeader + len(entry); kind {
		case cursorEntry:
			c := decodeCursor(entry)
			_, known := cursors[c.path]
			cursors[c.path], superseded = c, superseded || known
		case compactedEntry:
			compacted = size
		}
	})
	return cursors, damaged, superseded && size > compacted*3/2+compactionSlack
}

// contents are the index's calls, or some sessions' share of them.
type contents struct {
	runs []run
	// totals has each session's latest own total for each model.
	totals   map[sessionModel]sessionTotal
	accounts map[profile]agents.Account
}

type sessionKey struct{ agent, session string }

type sessionModel struct {
	sessionKey
	model string
}

func (o *origin) sessionModel() sessionModel {
	return sessionModel{sessionKey{o.agent, o.session}, o.model}
}

type sessionTotal struct {
	origin
	call
}

// load reads the sessions whose hashes are wanted, or with nil all of them.
func (x *Index) load(wanted map[uint64]bool) (*contents, error) {
	all := &contents{totals: map[sessionModel]sessionTotal{}, accounts: map[profile]agents.Account{}}
	_, err := x.scan(func(kind byte, entry decoder) {
		switch kind {
		case accountEntry:
			of, account := decodeAccount(entry)
			all.accounts[of] = mergeAccounts(all.accounts[of], account)
		case callsEntry, totalEntry:
			session, latest := peekRun(&entry)
			if wanted != nil && !wanted[session] {
				return
			}
			if r := decodeRun(entry, latest); kind == callsEntry {
				all.runs = append(all.runs, r)
			} else if latest >= all.totals[r.sessionModel()].time {
				r.each(func(c *call) { all.totals[r.sessionModel()] = sessionTotal{r.origin, *c} })
			}
		}
	})
	return all, err
}

// compact rewrites the index without its repeated calls. After damage it drops the cursors, so that every record is read again.
func (x *Index) compact() error {
	err := x.journal.Rewrite(func() ([]byte, error) {
		cursors, damaged, _ := x.cursors()
		all, err := x.load(nil)
		var calls runWriter
		// A copy stays, as it is all that tells a fork from its parent.
		all.each(all.fates(), func(from *origin, c *call, f fate) {
			if f != repeated {
				calls.add(from, c)
			}
		})
		out := calls.appendTo(nil)
		for _, total := range all.totals {
			out = appendTotal(out, &total.origin, &total.call)
		}
		for of, account := range all.accounts {
			out = appendAccount(out, of, account)
		}
		for _, path := range slices.Sorted(maps.Keys(cursors)) {
			if _, err := os.Lstat(path); !damaged && !errors.Is(err, fs.ErrNotExist) {
				out = new(cursors[path]).appendTo(out)
			}
		}
		return appendFrame(out, []byte{compactedEntry}), err
	})
	if err == nil {
		x.unsaved = nil
	}
	return err
}

func appendTotal(out []byte, of *origin, total *call) []byte {
	r := run{origin: *of}
	r.add(total)
	return r.appendTo(out, totalEntry)
}
