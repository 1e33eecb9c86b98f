// Package xnu asks macOS's kernel about processes through proc_info, the system call behind libproc.
// The call is a parameter, so all of this is tested on any system. Paths in comments are in the source of XNU 11417.
package xnu

import (
	"encoding/binary"
	"errors"
	"syscall"
)

// Call is proc_info (bsd/kern/proc_info.c). It returns the number of bytes that it has filled in.
type Call func(call, pid, flavor int, arg uint64, buffer []byte) (int, error)

var errShortAnswer = errors.New("the kernel's answer is shorter than its structure")

// ask reads one structure.
func ask[T fileInfo | pipeInfo | socketInfo | uniqueInfo](c Call, call, pid, flavor int, fd int32) (info T, err error) {
	buffer := make([]byte, binary.Size(info))
	n, err := c(call, pid, flavor, uint64(fd), buffer)
	if err != nil {
		return info, err
	}
	if n != len(buffer) {
		return info, errShortAnswer
	}
	_, err = binary.Decode(buffer, binary.LittleEndian, &info)
	return info, err
}

// descriptors lists those of one type. Another user's process shows none, except to root.
func (c Call) descriptors(pid int, ofType uint32) (fds []int32) {
	// Asked with no buffer, the kernel says how much it needs, with room to grow (proc_pidfdlist).
	size, err := c(callProcess, pid, flavorDescriptors, 0, nil)
	if err != nil || size <= 0 {
		return nil
	}
	buffer := make([]byte, size)
	if size, err = c(callProcess, pid, flavorDescriptors, 0, buffer); err != nil {
		return nil
	}
	list := make([]descriptor, size/binary.Size(descriptor{}))
	_, _ = binary.Decode(buffer, binary.LittleEndian, list) // the list was cut to fit the buffer
	for _, d := range list {
		if d.Type == ofType {
			fds = append(fds, d.FD)
		}
	}
	return fds
}

// Uses reports whether a process has a file open, and whether flock was ever called on such a descriptor.
// The kernel sets that flag in sys_flock (bsd/kern/kern_descrip.c), so a process that only watches the file lacks it.
func (c Call) Uses(pid int, dev, inode uint64) (open, locked bool) {
	for _, fd := range c.descriptors(pid, typeFile) {
		// The device is signed, as in stat.
		if file, err := ask[fileInfo](c, callDescriptor, pid, flavorFile, fd); err == nil && uint64(file.Dev) == dev && file.Inode == inode {
			open, locked = true, locked || file.Flags&wasLocked != 0
		}
	}
	return open, locked
}

// Locker finds who holds the flock on a file, given each process's parent. A child that inherited the descriptor
// yields to its parent. The answer is 0 if no process has locked the file, or if unrelated ones have.
func (c Call) Locker(parents map[int]int, dev, inode uint64) (locker int) {
	lockers := map[int]bool{}
	for pid := range parents {
		if _, locked := c.Uses(pid, dev, inode); locked {
			lockers[pid] = true
		}
	}
	for pid := range lockers {
		if lockers[parents[pid]] {
			continue
		}
		if locker != 0 {
			return 0
		}
		locker = pid
	}
	return locker
}

// Output is what has become of a process's standard output.
type Output int

// The states of an output. One that cannot be read counts as connected.
const (
	Connected Output = iota
	Revoked
	PipeUnread
	SocketDeserted
)

// OutputOf looks at a process's standard output. A question about the wrong type of descriptor only fails.
func (c Call) OutputOf(pid int) Output {
	const stdout = 1
	// A terminal is revoked when its session's leader exits (bsd/kern/kern_exit.c), and its vnode is then not found (pid_vnodeinfo).
	if _, err := ask[fileInfo](c, callDescriptor, pid, flavorFile, stdout); errors.Is(err, syscall.ENOENT) {
		return Revoked
	}
	// Closing one end clears the other's peer (bsd/kern/sys_pipe.c, pipeclose).
	if pipe, err := ask[pipeInfo](c, callDescriptor, pid, flavorPipe, stdout); err == nil && pipe.ID != 0 && pipe.Peer == 0 {
		return PipeUnread
	}
	// See unp_disconnect in bsd/kern/uipc_usrreq.c.
	socket, err := ask[socketInfo](c, callDescriptor, pid, flavorSocket, stdout)
	if err == nil && socket.Kind == kindUnix && socket.State&stateDisconnected != 0 {
		return SocketDeserted
	}
	return Connected
}
