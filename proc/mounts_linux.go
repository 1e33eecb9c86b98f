package proc

import (
	"os"
	"path/filepath"
	"strconv"
)

func readMounts(who string) []mount { return parseMounts(firstLine("/proc/" + who + "/mountinfo")) }

// Mounts answers who else could write to a folder.
type Mounts struct{ ours []mount }

// ReadMounts takes the mount table as it is now.
func ReadMounts() Mounts { return Mounts{ours: readMounts("self")} }

// Shared says why another host, or this container's host, could write to a folder. It is "" if none can.
func (m Mounts) Shared(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return sharedReason(m.ours, dir, fixedFacts().Namespace != FirstNamespace)
}

// InContainer reports that a folder is mounted into a running process of one of these pid namespaces.
func (m Mounts) InContainer(dir string, namespaces map[uint64]bool) bool {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	pids, _ := PIDs()
	for _, pid := range pids {
		if inOneOf(pid, namespaces) && visibleIn(m.ours, readMounts(strconv.Itoa(pid)), dir) {
			return true
		}
	}
	return false
}

// inOneOf takes any nested process for a match where its namespace may not be
// read, as with a container that runs as root.
func inOneOf(pid int, namespaces map[uint64]bool) bool {
	if namespace := Namespace(pid); namespace != 0 {
		return namespaces[namespace]
	}
	status, _ := os.ReadFile(Path(pid, "status"))
	return nested(string(status))
}
