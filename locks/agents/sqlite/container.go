package sqlite

import (
	"database/sql"
	"io/fs"
	"net/url"
	"sync"

	"modernc.org/sqlite/vfs"

	"agentwall/locks"
)

// containerFiles opens whole container paths. SQLite's own way would read /proc/PID/root as a link to "/", and open the host's file.
type containerFiles struct{}

func (containerFiles) Open(path string) (fs.File, error) {
	file, err := locks.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

var containerVFS = sync.OnceValues(func() (string, error) {
	name, _, err := vfs.New(containerFiles{})
	return name, err
})

// openInContainer takes no lock and maps no shared memory, so SQLite builds the index of the log in its own memory.
func openInContainer(path string) (*sql.DB, error) {
	name, err := containerVFS()
	if err != nil {
		return nil, err
	}
	options := "mode=ro&_pragma=locking_mode(EXCLUSIVE)"
	if log, err := locks.Stat(path + "-wal"); err != nil || log.Size == 0 {
		options = "mode=ro&immutable=1"
	}
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options + "&vfs=" + name}).String())
}
