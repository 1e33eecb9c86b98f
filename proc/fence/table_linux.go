package fence

import (
	"io"
	"iter"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"agentwall/proc"
)

// mostRead bounds a file under /proc. Only a command line can be longer, and no more of one is ever shown.
const mostRead = 32 << 10

// liveTable answers the rule from /proc.
type liveTable struct {
	mark   Mark
	roleOf func(proc.Process) Role
}

func (liveTable) parent(p proc.Process) (proc.Process, bool) {
	// A parent that exits between two reads leaves the child to another, which a second look finds.
	for range 3 {
		if p.PPID == 0 {
			break
		}
		if parent, presence := proc.Lookup(p.PPID); presence == proc.Present && parent.IsParentOf(&p) {
			return parent, true
		}
		now, _ := proc.Lookup(p.PID)
		if now.Identity != p.Identity {
			break
		}
		p = now
	}
	return proc.Process{}, false
}

func (t liveTable) marked(p proc.Process) bool { return t.mark.isOn(p.PID) }

func (t liveTable) role(p proc.Process) Role { return t.roleOf(p) }

func (liveTable) gone(p proc.Process) bool {
	now, presence := proc.Lookup(p.PID)
	return presence == proc.Absent || now.Zombie
}

// readProc is empty for a file that cannot be read.
func readProc(pid int, file string) string {
	fd, err := unix.Open(proc.Path(pid, file), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	opened := os.NewFile(uintptr(fd), file)
	defer opened.Close()
	content, _ := io.ReadAll(io.LimitReader(opened, mostRead))
	return string(content)
}

// fieldsAfter is the rest of the line that starts with a label.
func fieldsAfter(text, label string) []string {
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(line, label); found {
			return strings.Fields(rest)
		}
	}
	return nil
}

// sameProcess reports that two threads belong to one process.
func sameProcess(a, b int) bool {
	return a == b || a > 0 && unix.Access(proc.Path(a, "task/"+strconv.Itoa(b)), unix.F_OK) == nil
}

// processOf is the process that has a number, or that a thread of this number belongs to. One that is hidden from us has only its pid.
func processOf(number int) (p proc.Process, exists bool) {
	p, presence := proc.Lookup(number)
	if presence == proc.Thread {
		leader := proc.StatusNumbers(readProc(number, "status"), "Tgid")
		if leader == nil {
			return p, false
		}
		p, presence = proc.Lookup(leader[0])
	}
	if presence == proc.Hidden {
		p.PID = number
	}
	return p, presence != proc.Absent
}

// processesWhere reads the processes whose pid passes a test.
func processesWhere(wanted func(pid int) bool) iter.Seq[proc.Process] {
	return func(yield func(proc.Process) bool) {
		pids, err := proc.PIDs()
		if err != nil {
			yield(proc.Process{})
			return
		}
		for _, pid := range pids {
			if wanted(pid) {
				if p, exists := processOf(pid); exists && !yield(p) {
					return
				}
			}
		}
	}
}
