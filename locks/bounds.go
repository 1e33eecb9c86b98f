package locks

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"agentwall/proc"
)

// maxLinks is how many symlinks one path may pass through, as in Linux.
const maxLinks = 40

// ErrLinkOut says that the way to a folder is through a symlink that may not be followed.
var ErrLinkOut = errors.New("a symlink on the way to it leads out of the home, or out of its owner's folders, and is not followed")

// Bounds says which symlinks may be followed on the way to a folder. Whatever it
// holds, root follows another user's link only to a folder of that same user.
type Bounds struct {
	// Home, if set, is a folder whose links must lead to somewhere inside it.
	Home string
}

// folder is an open folder. What is done through it stays there, whatever becomes of its path.
type folder int

// anywhere takes whole paths in place of names, and follows every link on the way.
const anywhere = folder(unix.AT_FDCWD)

func (f folder) close() { _ = unix.Close(int(f)) }

func (f folder) enter(name string, flags int) (folder, error) {
	fd, err := unix.Openat(int(f), name, searchOnly|unix.O_DIRECTORY|unix.O_CLOEXEC|flags, 0)
	return folder(fd), err
}

// Check gives ErrLinkOut if a folder is out of bounds, or would be once it was made.
func (b Bounds) Check(dir string) error {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		f, err := b.open(dir)
		if err == nil {
			f.close()
			return nil
		}
		if errors.Is(err, ErrLinkOut) {
			return &fs.PathError{Op: "skipped", Path: dir, Err: err}
		}
	}
	return nil
}

// Stat describes a file within the bounds.
func (b Bounds) Stat(path string) (proc.File, error) {
	dir, err := b.open(filepath.Dir(path))
	if err != nil {
		return proc.File{Path: path}, err
	}
	defer dir.close()
	return dir.stat(filepath.Base(path), path)
}

// Read takes a claim file within the bounds whole.
func (b Bounds) Read(path string) (Content, error) {
	dir, err := b.open(filepath.Dir(path))
	if err != nil {
		return Content{File: proc.File{Path: path}}, err
	}
	defer dir.close()
	return dir.read(filepath.Base(path), path)
}

// link is a symlink that a path passed through.
type link struct {
	// dir is the path, free of links, of the folder that holds it.
	dir   string
	owner int
}

func (b Bounds) open(dir string) (folder, error) {
	if b.Home == "" && os.Geteuid() != 0 && !proc.IsContainerPath(dir) {
		return anywhere.enter(dir, 0)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return 0, err
	}
	f, reached, links, err := walk(dir)
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(links, func(l link) bool { return !b.allows(l, f, reached) }) {
		f.close()
		return 0, ErrLinkOut
	}
	return f, nil
}

// allows judges a link by the folder that the whole path led to.
func (b Bounds) allows(l link, end folder, endPath string) bool {
	if b.Home != "" {
		home, err := filepath.EvalSymlinks(b.Home)
		if err != nil {
			return false
		}
		if proc.Within(l.dir, home) {
			return proc.Within(endPath, home)
		}
	}
	if os.Geteuid() != 0 || l.owner == 0 {
		return true
	}
	file, err := end.stat(".", endPath)
	return err == nil && file.UID == l.owner
}

// walk opens a folder one name at a time and resolves each symlink itself, so that none
// is followed unseen. os.Root would refuse every absolute link, also one that stays in the home.
func walk(dir string) (f folder, reached string, links []link, err error) {
	if f, err = anywhere.enter("/", 0); err != nil {
		return 0, "", nil, err
	}
	// top is where an absolute link leads, and what ".." cannot leave.
	reached, top := "/", "/"
	for names := strings.Split(dir, "/"); len(names) > 0; {
		name := names[0]
		if names = names[1:]; name == "" || name == "." {
			continue
		}
		var next folder
		var detour string
		switch {
		case name == ".." && reached == top:
			continue
		case name == "..":
			detour = filepath.Dir(reached)
		case filepath.Dir(reached) == "/proc" && name == "root":
			// Only the kernel can follow this link, into a container's own files.
			next, err = f.enter(name, 0)
			top = filepath.Join(reached, name)
		default:
			if next, err = f.enter(name, unix.O_NOFOLLOW); err == nil {
				break
			}
			if c, unread := f.readLink(name); unread == nil && len(links) == maxLinks {
				err = unix.ELOOP
			} else if unread == nil {
				links, err = append(links, link{dir: reached, owner: c.UID}), nil
				if detour = string(c.Bytes); filepath.IsAbs(detour) {
					detour = top + detour
				} else {
					detour = reached + "/" + detour
				}
			}
		}
		if reached = filepath.Join(reached, name); detour != "" {
			names, reached, top = append(strings.Split(detour, "/"), names...), "/", "/"
			next, err = anywhere.enter("/", 0)
		}
		if f.close(); err != nil {
			return 0, "", nil, err
		}
		f = next
	}
	return f, reached, links, nil
}

// readLink gives a symlink's target with its owner, and fails if the link was swapped meanwhile.
func (f folder) readLink(name string) (Content, error) {
	before, err := f.stat(name, name)
	if err != nil {
		return Content{}, err
	}
	target, err := f.target(name)
	if after, _ := f.stat(name, name); err == nil && after != before {
		err = ErrChanged
	}
	return Content{File: before, Bytes: target}, err
}
