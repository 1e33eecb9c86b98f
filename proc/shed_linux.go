package proc

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/sys/unix"
)

// ShedStartUp gives back the memory that only our start needed. Besides garbage, that is most of our own program: the
// set-up of each library touches a page here and there, and the kernel maps up to 2 MB around each. A page that is
// needed again comes back from the page cache.
func ShedStartUp() {
	debug.FreeOSMemory()
	program, _ := os.Readlink("/proc/self/exe")
	smaps, _ := os.ReadFile("/proc/self/smaps")
	for _, m := range unchangedMappings(string(smaps), program) {
		for _, advice := range []uintptr{unix.MADV_NOHUGEPAGE, unix.MADV_DONTNEED} {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, advice) // if it fails, the pages just stay
		}
	}
}

type mapping struct{ start, end uintptr }

// unchangedMappings lists the read-only mappings of a file that have no page of their own, as a relocation or a
// breakpoint would make. Only those can be read from the file again.
func unchangedMappings(smaps, file string) (found []mapping) {
	var current mapping
	var isReadOnly bool
	var unchanged int
	for line := range strings.Lines(smaps) {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case !strings.HasSuffix(words[0], ":"):
			_, err := fmt.Sscanf(words[0], "%x-%x", &current.start, &current.end)
			isReadOnly = err == nil && !strings.Contains(words[1], "w") && file != "" && strings.HasSuffix(line, " "+file+"\n")
			unchanged = 0
		case isReadOnly && (words[0] == "Anonymous:" || words[0] == "Swap:") && words[1] == "0":
			// Both counts must be zero, since a page of its own may have been swapped out.
			if unchanged++; unchanged == 2 {
				found = append(found, current)
			}
		}
	}
	return found
}
