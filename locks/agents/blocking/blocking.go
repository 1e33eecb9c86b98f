// Package blocking finds the locks that an agent can leave behind and then trip over, and says what each one blocks.
// It adds them to an agent's definition, together with a check for formats that are newer than we know.
package blocking

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
)

const (
	// briefWithOwner is how long a living owner may hold a lock before it gets a row.
	briefWithOwner = 5 * time.Second
	// briefWithoutOwner is the same for a lock that names none. It is longer than the heartbeat that keeps a held one fresh.
	briefWithoutOwner = 10 * time.Second
)

// lock is one line of the table.
type lock struct {
	// in gives the folders under which the patterns are searched. Patterns are separated by spaces.
	in       func(agents.Search) []string
	patterns string
	kind     string
	// blocks completes the sentence "It blocks …". A %s stands for the name of the folder that holds the lock.
	blocks string
	// read gives the claim, or false for a file that is no lock.
	read func(locks.Content) (locks.Claim, bool)
}

// Extend adds an agent's blocking locks to its definition.
func Extend(d agents.Definition) agents.Definition {
	own, more := d.Places, table[d.Name]
	if own == nil && more == nil {
		return d
	}
	d.Places = func(site agents.Search) (places []locks.Place) {
		if own != nil {
			places = own(site)
		}
		for i := range places {
			places[i] = annotated(d.Name, places[i])
		}
		for _, l := range more {
			for _, path := range l.find(site) {
				places = append(places, annotated(d.Name, l.place(d.Name, path)))
			}
		}
		return places
	}
	return d
}

func (l lock) find(site agents.Search) (paths []string) {
	for _, dir := range l.in(site) {
		paths = append(paths, site.Files.Searched(dir+"\x00"+l.patterns, func() (found []string) {
			for pattern := range strings.FieldsSeq(l.patterns) {
				matches, _ := fs.Glob(os.DirFS(dir), pattern) // a test checks the patterns
				for _, match := range matches {
					found = append(found, filepath.Join(dir, match))
				}
			}
			return found
		})...)
	}
	return paths
}

func (l lock) place(agent, path string) locks.Place {
	parse := func(c locks.Content) []locks.Claim {
		claim, ok := l.read(c)
		if !ok {
			return nil
		}
		claim.Role, claim.Lingers = locks.Guard, true
		claim.Blocks = strings.Replace(l.blocks, "%s", filepath.Base(filepath.Dir(path)), 1)
		claim.Activity.Name = cmp.Or(claim.Activity.Name, agent+" "+l.kind)
		return []locks.Claim{claim}
	}
	return locks.Place{Dir: filepath.Dir(path), Name: filepath.Base(path), Kind: l.kind, Parse: parse, Folders: true, Sparse: true}
}

// annotated makes a place's claims say what they block, and what is unfamiliar in their format.
func annotated(agent string, place locks.Place) locks.Place {
	parse := place.Parse
	if parse == nil {
		return place
	}
	place.Parse = func(c locks.Content) []locks.Claim {
		claims := parse(c)
		for i := range claims {
			kind := agentKind{agent, cmp.Or(claims[i].Kind, place.Kind)}
			claims[i].Blocks = cmp.Or(claims[i].Blocks, blockedByOwnClaims[kind])
			if f, known := formats[kind]; known {
				f.check(&claims[i], ownerRecord(c))
			}
		}
		return claims
	}
	return place
}

type agentKind struct{ agent, kind string }
