package locks

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"agentwall/proc"
)

// A folder with more or larger files than this holds data, and is no mere lock.
const (
	maxMembers    = 8
	maxMemberSize = 16 << 10
)

// Member is a file inside a lock folder, such as the record of its owner.
type Member struct {
	Name  string      `json:"name"`
	Mode  fs.FileMode `json:"mode"`
	Nanos int64       `json:"mtime"`
	Bytes []byte      `json:"bytes"`
}

// Members lists the files of a lock folder. They are the folder's bytes, so they are compared, copied and restored with it.
func (c Content) Members() (members []Member) {
	if c.Mode.IsDir() && json.Unmarshal(c.Bytes, &members) == nil {
		return members
	}
	return nil
}

// withMembers gives a folder's content its files, if it holds nothing but a few small ones.
func (f folder) withMembers(name string, c Content) Content {
	if members := f.members(name); len(members) > 0 {
		c.Bytes, _ = json.Marshal(members)
		sum := sha256.Sum256(c.Bytes)
		c.Digest = hex.EncodeToString(sum[:])
	}
	return c
}

// members reads all the files of a folder, or none.
func (f folder) members(name string) (members []Member) {
	fd, err := unix.Openat(int(f), name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	open, inside := os.NewFile(uintptr(fd), name), folder(fd)
	defer open.Close()
	names, _ := open.Readdirnames(maxMembers + 1)
	if len(names) > maxMembers {
		return nil
	}
	slices.Sort(names)
	for _, name := range names {
		file, err := inside.stat(name, name)
		if err != nil || !file.Mode.IsRegular() || file.Size > maxMemberSize || !utf8.ValidString(name) {
			return nil
		}
		c, err := inside.read(name, name)
		if err != nil || !c.Mode.IsRegular() {
			return nil
		}
		members = append(members, Member{Name: name, Mode: c.Mode, Nanos: c.ModTime.UnixNano(), Bytes: c.Bytes})
	}
	return members
}

// stageMembers writes the files of a folder's copy into a folder that has just been made.
func (f folder) stageMembers(c Content) error {
	for _, m := range c.Members() {
		if m.Name != filepath.Base(m.Name) || !m.Mode.IsRegular() {
			return errors.New("its copy is damaged")
		}
		file := proc.File{Mode: m.Mode, UID: c.UID, ModTime: time.Unix(0, m.Nanos)}
		if err := f.stage(m.Name, Content{File: file, Bytes: m.Bytes}); err != nil {
			return err
		}
	}
	return nil
}
