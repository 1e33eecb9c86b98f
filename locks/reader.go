package locks

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentwall/proc/redact"

	"golang.org/x/sys/unix"
)

const (
	// settled is the age from which an unchanged mtime means an unchanged file, however coarse the clock.
	settled = 2 * time.Second
	// A file that is being rewritten in place gets a few more reads before it counts as garbled.
	tornTries = 3
	tornPause = 5 * time.Millisecond
	tornAge   = 200 * time.Millisecond
	// crowded is the number of names from which a folder's claims would take much memory.
	crowded = 500
)

// Place is a folder that holds claims of one format.
type Place struct {
	Dir string
	// Kind names the format for people: "session marker".
	Kind string
	// Name is the one file that can hold a claim, or else Match picks among the folder's names.
	Name  string
	Match func(name string) bool
	// Parse gives a regular file's claims, or none if it proves to be no claim.
	// It is also asked about a file that could not be read, with no bytes, for what its name tells.
	// Without Parse, the place is only watched.
	Parse func(Content) []Claim
	// Check, if set, is asked about a file that gave no claim. Its error is reported as a problem.
	Check func(Content) error
	// Links lets Parse see symlinks, whose bytes are their target.
	Links bool
	// Folders lets Parse see lock folders, with their Members.
	Folders bool
	// Sparse is for one of very many folders: it is watched only while it holds a claim.
	Sparse bool
	// Skip picks, by their paths, listed files that need not be read.
	Skip func(path string) bool
	// Required makes a missing folder a problem.
	Required bool
}

// Holds reports whether a file of this name would be read.
func (p Place) Holds(name string) bool {
	return name == p.Name || p.Match != nil && p.Match(name)
}

type listing struct {
	names []string
	err   error
}

type parsed struct {
	claims []Claim
	err    error
}

// Reader reads claims and agents' records, and skips the work for files that
// have not changed. The zero value is ready. It is not safe for concurrent use.
type Reader struct {
	// Bounds limits the links that are followed to a folder of claims.
	Bounds Bounds

	// turns counts the scans.
	turns int
	// listed holds for one scan, in which each claim of a busy folder may ask for its neighbours.
	listed     map[string]listing
	listings   memo[listing]
	claims     memo[parsed]
	activities memo[Summary]
	searches   map[string]searched
	located    map[string]located
	// skipped are the folders that this scan found out of bounds.
	skipped map[string]bool
}

// Turn starts a new scan, and drops what the last did not use. With fresh, no claim is taken from memory.
func (r *Reader) Turn(fresh bool) {
	r.turns++
	r.listed, r.skipped = map[string]listing{}, nil
	r.dropSearches(fresh)
	r.dropLocated(fresh)
	r.listings.turn()
	r.claims.turn()
	r.activities.turn()
	if fresh {
		r.listings.before, r.claims.before = nil, nil
	}
}

// Relist makes List look at each folder again, as a new scan would. It drops nothing that the last scan used.
func (r *Reader) Relist() { clear(r.listed) }

// List gives the sorted names in a folder. The caller must not change them.
func (r *Reader) List(dir string) ([]string, error) {
	if l, ok := r.listed[dir]; ok {
		return l.names, l.err
	}
	info, err := statTarget(dir)
	if err != nil {
		return nil, err
	}
	l := r.listings.get(dir, describe(dir, info), func() listing {
		f, err := r.Bounds.open(dir)
		if err != nil {
			return listing{err: err}
		}
		defer f.close()
		fd, err := unix.Openat(int(f), ".", unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return listing{err: err}
		}
		open := os.NewFile(uintptr(fd), dir)
		defer open.Close()
		names, err := open.Readdirnames(-1)
		slices.Sort(names)
		return listing{names, err}
	})
	if passing(l.err) {
		r.listings.forget(dir)
	}
	r.skips(dir, l.err)
	if r.listed != nil {
		r.listed[dir] = l
	}
	return l.names, l.err
}

// skips notes a folder as skipped if the error says that it is out of bounds.
func (r *Reader) skips(dir string, err error) bool {
	if !errors.Is(err, ErrLinkOut) {
		return false
	}
	if r.skipped == nil {
		r.skipped = map[string]bool{}
	}
	r.skipped[dir] = true
	return true
}

// Skipped has a problem for each folder that this scan found out of bounds.
func (r *Reader) Skipped() (problems []Problem) {
	for _, dir := range slices.Sorted(maps.Keys(r.skipped)) {
		problems = append(problems, SkippedProblem(dir))
	}
	return problems
}

// SkippedProblem is how a folder that is out of bounds is reported.
func SkippedProblem(dir string) Problem {
	return Problem{Path: dir, Message: "skipped: " + ErrLinkOut.Error()}
}

// Claims reads every claim in a place. What cannot be read is a problem, and spoils nothing else.
func (r *Reader) Claims(place Place) (claims []Claim, problems []Problem) {
	names := []string{place.Name}
	if place.Parse == nil {
		return nil, nil
	}
	if place.Match != nil {
		var err error
		if names, err = r.List(place.Dir); err != nil && !r.skips(place.Dir, err) && (place.Required || !missing(err)) {
			problems = append(problems, problem(place.Dir, err))
		}
	}
	// The folder is opened only once a file has to be read, which most ticks never come to.
	dir := lazyFolder{bounds: r.Bounds, path: place.Dir}
	defer dir.close()
	// The claims of a crowded folder are dead but for a few, and a watcher soon skips those. So a first reading keeps none.
	remembered := &r.claims
	if len(names) > crowded && r.turns <= 1 {
		remembered = nil
	}
	for _, name := range names {
		if name == "" || !place.Holds(name) || isAside(name) || dependencyFile(name) {
			continue
		}
		path := strings.TrimSuffix(place.Dir, "/") + "/" + name
		if place.Skip != nil && place.Match != nil && place.Skip(path) {
			continue
		}
		file, err := Stat(path)
		p := parsed{err: err}
		if err == nil {
			p = remembered.get(place.Kind+path, file, func() parsed { return readSettled(place, &dir, path) })
		}
		if passing(p.err) {
			r.claims.forget(place.Kind + path)
		}
		if r.skips(place.Dir, p.err) {
			continue
		}
		if p.err != nil && !missing(p.err) {
			problems = append(problems, problem(pathToShow(place, name, p.claims), p.err))
		}
		if claims == nil && len(p.claims) > 0 && place.Skip == nil {
			claims = make([]Claim, 0, len(names))
		}
		claims = append(claims, p.claims...)
	}
	return claims, problems
}

// pathToShow names a file in a problem. An agent may put a secret in a file's name, which only its claim knows how to mask.
func pathToShow(place Place, name string, claims []Claim) string {
	switch {
	case len(claims) > 0:
		return claims[0].Path
	case place.Required:
		return filepath.Join(place.Dir, redact.Text(name))
	}
	return place.Dir
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// passing reports an error of the system, such as a lack of descriptors. It may be gone while the file stays the same.
func passing(err error) bool {
	_, fromSystem := errors.AsType[syscall.Errno](err)
	return fromSystem && !errors.Is(err, fs.ErrPermission)
}

func problem(path string, err error) Problem {
	return Problem{Path: path, Message: Cause(err)}
}

// lazyFolder is a folder that is opened at its first use.
type lazyFolder struct {
	bounds Bounds
	path   string
	opened bool
	folder folder
}

func (l *lazyFolder) open() (_ folder, err error) {
	if !l.opened {
		l.folder, err = l.bounds.open(l.path)
		l.opened = err == nil
	}
	return l.folder, err
}

func (l *lazyFolder) close() {
	if l.opened {
		l.folder.close()
	}
}

func readSettled(place Place, lazy *lazyFolder, path string) parsed {
	dir, err := lazy.open()
	if err != nil {
		return parsed{err: err}
	}
	for try := 1; ; try++ {
		p := readOnce(place, dir, path)
		torn := p.err == nil && len(p.claims) == 1 && p.claims[0].Flaw != "" && time.Since(p.claims[0].File.ModTime).Abs() < tornAge
		if !torn || try == tornTries {
			return p
		}
		time.Sleep(tornPause)
	}
}

func readOnce(place Place, dir folder, path string) parsed {
	content, err := dir.read(filepath.Base(path), path)
	if missing(err) {
		return parsed{err: err}
	}
	readable := err == nil && (content.Mode.IsRegular() || place.Links && content.Mode&fs.ModeSymlink != 0)
	readable = readable || err == nil && place.Folders && content.Mode.IsDir() && len(content.Bytes) > 0
	if !readable {
		content.Bytes = nil
	}
	claims := place.Parse(content)
	if readable && len(claims) == 0 && place.Check != nil {
		err = place.Check(content)
	}
	for i := range claims {
		c := &claims[i]
		c.File = content.File
		if c.Kind == "" {
			c.Kind = place.Kind
		}
		if c.Path == "" {
			c.Path = path
		}
		if !readable {
			markUnread(c, err)
		}
	}
	return parsed{claims, err}
}

// markUnread makes a claim of something that is there but gave no bytes.
func markUnread(c *Claim, err error) {
	c.PID, c.LockOnly, c.Follows = 0, false, ""
	switch {
	case err != nil:
		c.Flaw = "cannot be read: " + Cause(err)
		c.Removal.Never = "no copy of it can be kept"
	case c.File.Mode.IsDir():
		c.Flaw = "a folder, which names no owner"
		c.Removal.NamedOnly = "a folder lock gives no sign of its holder"
		if entries, err := os.ReadDir(c.File.Path); err != nil || len(entries) > 0 {
			c.Removal.Never = "it is a folder with something in it"
		}
	default:
		c.Flaw = "a symlink, which is not followed"
		c.Removal.NamedOnly = "it is a symlink"
	}
}
