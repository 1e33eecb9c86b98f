package proc

import (
	"errors"
	"os"
)

// PathOnly is the flag that opens a file only to refer to it.
const PathOnly = os.O_RDONLY

// RootFolder is "": on macOS every process sees the same files.
func RootFolder(int) string { return "" }

// OpenInContainer fails: macOS has no container paths.
func OpenInContainer(string, int) (*os.File, error) { return nil, errors.ErrUnsupported }

// DescriptorPath is a path that leads to an open file.
func DescriptorPath(file *os.File) string { return file.Name() }

func resolveInContainer(int, string) string { return "" }
