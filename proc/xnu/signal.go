package xnu

import (
	"encoding/binary"
	"errors"
	"syscall"
)

// Pinned is a process, known by a number that the kernel never gives to another.
type Pinned struct {
	pid int
	id  uint64
}

// Pin takes hold of whoever has a pid now.
func (c Call) Pin(pid int) (Pinned, bool) {
	info, err := ask[uniqueInfo](c, callProcess, pid, flavorUnique, 0)
	return Pinned{pid: pid, id: info.ID}, err == nil
}

// Signal signals a pinned process or nobody, and gives ESRCH if that has gone. The kernel compares the token's version
// of the pid as it delivers (psignal_by_audit_token). An exec changes the version too, so a refusal is worth another try.
func Signal(c Call, p Pinned, signal syscall.Signal) error {
	const tries = 8
	for range tries {
		info, err := ask[uniqueInfo](c, callProcess, p.pid, flavorUnique, 0)
		switch {
		case err != nil:
			return err
		case info.ID != p.id:
			return syscall.ESRCH
		case signal == 0: // the kernel refuses it here, and it asks no more than we now know
			return nil
		}
		token, _ := binary.Append(nil, binary.LittleEndian, auditToken{PID: uint32(p.pid), Version: info.Version})
		if _, err = c(callSignal, 0, int(signal), 0, token); !errors.Is(err, syscall.ESRCH) {
			return err
		}
	}
	return errors.New("the process keeps starting other programs")
}
