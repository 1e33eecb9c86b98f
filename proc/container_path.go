package proc

import (
	"os"
	"strings"
)

// SplitContainerPath splits a path of the form /proc/PID/root/FILE into the process's root folder and the path inside it.
func SplitContainerPath(path string) (root, inside string, ok bool) {
	rest, ok := strings.CutPrefix(path, "/proc/")
	if !ok {
		return "", "", false
	}
	pid, rest, _ := strings.Cut(rest, "/")
	name, rest, _ := strings.Cut(rest, "/")
	if name != "root" {
		return "", "", false
	}
	return "/proc/" + pid + "/root", "/" + rest, true
}

// IsContainerPath reports a path that leads through /proc/PID/root. The kernel would follow an absolute symlink there
// to the host's file, so such a path must be opened with OpenInContainer.
func IsContainerPath(path string) bool {
	_, _, ok := SplitContainerPath(path)
	return ok
}

// StatInContainer describes what a container path leads to. With O_NOFOLLOW as its flags, it describes a last link itself.
func StatInContainer(path string, flags int) (os.FileInfo, error) {
	file, err := OpenInContainer(path, PathOnly|flags)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Stat()
}
