package locks

import (
	"path/filepath"

	"agentwall/proc"
)

// ReachSocket follows the links to a socket, though none out of a container. The path holds until it is released.
func ReachSocket(link string) (path string, release func(), err error) {
	if !proc.IsContainerPath(link) {
		path, err = filepath.EvalSymlinks(link)
		return path, func() {}, err
	}
	file, err := proc.OpenInContainer(link, proc.PathOnly)
	if err != nil {
		return "", nil, err
	}
	return proc.DescriptorPath(file), func() { _ = file.Close() }, nil
}
