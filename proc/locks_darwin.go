package proc

import "golang.org/x/sys/unix"

// Locks finds kernel locks and their holders passively: a trial lock could
// make the real owner's attempt fail. The zero value is ready.
type Locks struct{ holders map[[2]uint64]Identity }

// Expire with all forgets the holders that were found.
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
	if query.Pid > 0 {
		p, _ := Lookup(int(query.Pid))
		return KernelLock{Held: true, Holder: p.Identity}
	}
	return KernelLock{Held: true, Holder: l.flockHolder(file)}
}

// flockHolder searches every process, unless the last holder still has the file.
func (l *Locks) flockHolder(file File) Identity {
	key := [2]uint64{file.Dev, file.Inode}
	if holder, known := l.holders[key]; known && holder.IsZero() {
		return holder
	} else if known {
		if _, locked := procInfo.Uses(holder.PID, file.Dev, file.Inode); locked && Running(holder) {
			return holder
		}
	}
	processes, _ := listProcesses()
	parents, identities := map[int]int{}, map[int]Identity{}
	for _, p := range processes {
		parents[p.PID], identities[p.PID] = p.PPID, p.Identity
	}
	if l.holders == nil {
		l.holders = map[[2]uint64]Identity{}
	}
	l.holders[key] = identities[procInfo.Locker(parents, file.Dev, file.Inode)]
	return l.holders[key]
}
