package proc

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Locks finds kernel locks and their holders passively: a trial lock could
// make the real owner's attempt fail. The zero value is ready.
type Locks struct{ holders map[uint64]Identity }

// Expire with all forgets the holders that lsof named.
func (l *Locks) Expire(all bool) {
	if all {
		l.holders = nil
	}
}

// On reports the lock on a file. F_GETLK sees flock too, but names no holder for it.
func (l *Locks) On(file File, _ int, _ bool) KernelLock {
	fd, err := unix.Open(file.Path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return KernelLock{Blind: "the file cannot be opened to ask"}
	}
	query := unix.Flock_t{Type: unix.F_WRLCK}
	err = unix.FcntlFlock(uintptr(fd), unix.F_GETLK, &query)
	_ = unix.Close(fd)
	switch {
	case err != nil:
		return KernelLock{Blind: "its file system does not report locks"}
	case query.Type == unix.F_UNLCK:
		return KernelLock{}
	}
	holder, known := l.holders[file.Inode]
	if !known || !holder.IsZero() && !Running(holder) {
		pid := int(query.Pid)
		if pid <= 0 {
			pid = soleOpener(file.Path)
		}
		p, _ := Lookup(pid)
		if holder = p.Identity; l.holders == nil {
			l.holders = map[uint64]Identity{}
		}
		l.holders[file.Inode] = holder
	}
	return KernelLock{Held: true, Holder: holder}
}

// soleOpener is 0 where several processes have the file open, since lsof does not say which locked it.
func soleOpener(path string) int {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-t", "--", path).Output()
	pid, _ := ParsePID(strings.TrimSpace(string(out)))
	return pid
}
