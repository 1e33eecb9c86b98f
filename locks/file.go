// Package locks reads and watches claims, the files that say which process owns something, and judges whether each
// owner is alive. Reading never blocks, never follows a link and never takes a lock. Text from a file is handed up raw,
// and is cleaned and masked above this package. Remove is the only function that removes an agent's file.
package locks

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"agentwall/proc"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxClaim is the size above which a file is not read as a claim.
const MaxClaim = 1 << 20

var (
	errTooLarge   = errors.New("it is larger than 1 MiB")
	errNotRegular = errors.New("not a regular file")
)

// Content is a file with its bytes, a symlink with its target, or a folder with its Members.
type Content struct {
	proc.File
	Bytes []byte
}

// Name is the file's base name.
func (c Content) Name() string { return filepath.Base(c.Path) }

// Text is the bytes as UTF-8, whatever byte order mark they were saved with.
func (c Content) Text() string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), c.Bytes)
	return string(text)
}

func describe(path string, info fs.FileInfo) proc.File {
	file := proc.File{Path: path, Mode: info.Mode(), Size: info.Size(), ModTime: info.ModTime()}
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		file.Dev, file.Inode, file.UID = uint64(st.Dev), st.Ino, int(st.Uid) //nolint:unconvert // 32 bits on macOS
	}
	return file
}

// Stat describes a file without reading it.
func Stat(path string) (proc.File, error) {
	info, err := lstat(path)
	if err != nil {
		return proc.File{Path: path}, err
	}
	return describe(path, info), nil
}

func lstat(path string) (fs.FileInfo, error) {
	if proc.IsContainerPath(path) {
		return proc.StatInContainer(path, syscall.O_NOFOLLOW)
	}
	return os.Lstat(path)
}

// statTarget follows links, but none out of a container.
func statTarget(path string) (fs.FileInfo, error) {
	if proc.IsContainerPath(path) {
		return proc.StatInContainer(path, 0)
	}
	return os.Stat(path)
}

// Read takes a claim file whole. With an error it still describes what it could.
func Read(path string) (Content, error) {
	if proc.IsContainerPath(path) {
		return Bounds{}.Read(path)
	}
	return anywhere.read(path, path)
}

// fileTypes maps the kernel's file types to Go's.
var fileTypes = map[uint32]fs.FileMode{
	unix.S_IFDIR: fs.ModeDir, unix.S_IFLNK: fs.ModeSymlink, unix.S_IFIFO: fs.ModeNamedPipe, unix.S_IFSOCK: fs.ModeSocket,
	unix.S_IFBLK: fs.ModeDevice, unix.S_IFCHR: fs.ModeDevice | fs.ModeCharDevice,
}

// stat describes the file of this name in the folder. Path is what to call it.
func (f folder) stat(name, path string) (proc.File, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(int(f), name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return proc.File{Path: path}, err
	}
	mode, dev := uint32(st.Mode), uint64(st.Dev) //nolint:unconvert // narrower on macOS
	return proc.File{
		Path: path, Dev: dev, Inode: st.Ino, UID: int(st.Uid), Size: st.Size, ModTime: time.Unix(st.Mtim.Unix()),
		Mode: fileTypes[mode&unix.S_IFMT] | fs.FileMode(mode).Perm(),
	}, nil
}

func (f folder) target(name string) ([]byte, error) {
	buffer := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(int(f), name, buffer)
	return buffer[:max(n, 0):max(n, 0)], err
}

func (f folder) read(name, path string) (Content, error) {
	content, held, err := f.hold(name, path)
	closeIfOpen(held)
	return content, err
}

// hold reads a file and leaves it open, which keeps its inode from being reused. Only a regular file is opened.
func (f folder) hold(name, path string) (content Content, held *os.File, err error) {
	if content.File, err = f.stat(name, path); err != nil {
		return content, nil, err
	}
	switch mode := content.Mode; {
	case mode.IsDir():
		return f.withMembers(name, content), nil, nil
	case mode&fs.ModeSymlink != 0:
		content.Bytes, err = f.target(name)
	case mode.IsRegular():
		var info fs.FileInfo
		if held, info, err = f.openRegular(name, syscall.O_NOFOLLOW); err != nil {
			return content, nil, err
		}
		if content.File = describe(path, info); content.Size > MaxClaim {
			return content, held, errTooLarge
		}
		content.Bytes, err = io.ReadAll(io.LimitReader(held, MaxClaim))
	default:
		return content, nil, fmt.Errorf("it is a %s, %w", kindOf(mode), errNotRegular)
	}
	sum := sha256.Sum256(content.Bytes)
	content.Digest = hex.EncodeToString(sum[:])
	return content, held, err
}

func (f folder) open(name string, flags int) (*os.File, error) {
	if proc.IsContainerPath(name) {
		return proc.OpenInContainer(name, flags)
	}
	fd, err := unix.Openat(int(f), name, flags|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	_ = syscall.SetNonblock(fd, false) // keeps the file out of Go's poller
	return os.NewFile(uintptr(fd), name), nil
}

// OpenRegular opens a regular file for reading. No link leads it out of a container.
func OpenRegular(path string) (*os.File, error) {
	file, _, err := anywhere.openRegular(path, 0)
	return file, err
}

// openRegular cannot hang on a FIFO that takes the file's place.
func (f folder) openRegular(name string, flags int) (*os.File, fs.FileInfo, error) {
	file, err := f.open(name, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY|flags)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("it is a %s, %w", kindOf(info.Mode()), errNotRegular)
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

func kindOf(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeNamedPipe != 0:
		return "FIFO"
	case mode&fs.ModeSocket != 0:
		return "socket"
	case mode.IsDir():
		return "folder"
	}
	return "device"
}

// Cause is an error without the path that its reader already knows, and that may hold a secret.
func Cause(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return err.Error()
}
