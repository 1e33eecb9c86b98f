package proc

import (
	"path/filepath"
	"slices"
	"strings"
)

// mount is a line of mountinfo.
type mount struct {
	id     int
	device string
	// root is the folder of the file system that appears at point.
	root, point string
	kind        string
	options     string
	readOnly    bool
}

func parseMounts(text string) []mount {
	var mounts []mount
	for line := range strings.Lines(text) {
		// The kernel escapes no other kind of space.
		f := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		dash := slices.Index(f, "-")
		if dash < 6 || dash+2 >= len(f) {
			continue
		}
		mounts = append(mounts, mount{
			id: int(decimal([]byte(f[0]))), device: f[2], root: unescape(f[3]), point: unescape(f[4]),
			kind: f[dash+1], options: f[len(f)-1], readOnly: slices.Contains(strings.Split(f[5], ","), "ro"),
		})
	}
	return mounts
}

// unescape undoes the octal escapes of mountinfo, and leaves every other byte as it is.
var unescape = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`, `\043`, "#").Replace

// mountOf finds the mount that holds a path. Of two at one point, the later covers the earlier.
func mountOf(mounts []mount, path string) (found mount, ok bool) {
	for _, m := range mounts {
		if Within(path, m.point) && len(m.point) >= len(found.point) {
			found, ok = m, true
		}
	}
	return found, ok
}

// networked lists file systems that another kernel can write, a VM's host included.
var networked = []string{
	"nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "afs", "ceph", "glusterfs", "lustre", "gpfs", "gfs2", "ocfs2",
	"beegfs", "9p", "drvfs", "virtiofs", "vboxsf", "prl_fs", "fakeowner", "sshfs", "rclone", "s3fs", "gcsfuse", "grpcfuse",
	"vmhgfs-fuse", "juicefs", "ceph-fuse",
}

func networkReason(kind string) string {
	if slices.Contains(networked, strings.TrimPrefix(kind, "fuse.")) {
		return "it lies on a network mount (" + kind + ")"
	}
	return ""
}

// bound reports a folder mounted from inside a file system. A btrfs subvolume only looks like one.
func (m mount) bound() bool {
	return m.root != "/" && m.point != "/" && !slices.Contains(strings.Split(m.options, ","), "subvol="+m.root)
}

// sharedReason says why another pid space could write to a folder, or "".
func sharedReason(mounts []mount, dir string, inContainer bool) string {
	m, ok := mountOf(mounts, dir)
	if !ok {
		return ""
	}
	if reason := networkReason(m.kind); reason != "" {
		return reason
	}
	if inContainer && m.bound() {
		return "its folder is mounted into this container from the host"
	}
	return ""
}

// visibleIn reports that a folder of ours appears, whole or in part, among another namespace's mounts.
func visibleIn(ours, theirs []mount, dir string) bool {
	m, ok := mountOf(ours, dir)
	if !ok {
		return false
	}
	source := m.source(dir)
	return slices.ContainsFunc(theirs, func(other mount) bool {
		return other.device == m.device && (Within(source, other.root) || Within(other.root, source))
	})
}

// source is where a path on this mount lies within its file system.
func (m mount) source(path string) string {
	return filepath.Join(m.root, strings.TrimPrefix(path, m.point))
}

// writableIn reports that a file of a file system appears on a mount that is neither read-only nor covered there.
func writableIn(mounts []mount, device, source string) bool {
	return slices.ContainsFunc(mounts, func(m mount) bool {
		if m.readOnly || m.device != device || !Within(source, m.root) {
			return false
		}
		top, _ := mountOf(mounts, filepath.Join(m.point, strings.TrimPrefix(source, m.root)))
		return top == m
	})
}

// StatusNumbers reads the numbers on one line of a status or fdinfo file.
func StatusNumbers(status, name string) (numbers []int) {
	_, rest, _ := strings.Cut(status, "\n"+name+":")
	line, _, _ := strings.Cut(rest, "\n")
	for word := range strings.FieldsSeq(line) {
		numbers = append(numbers, int(decimal([]byte(word))))
	}
	return numbers
}

// nested reads from a status file that the process has a second pid, in a namespace below ours.
func nested(status string) bool { return len(StatusNumbers(status, "NSpid")) > 1 }
