package proc

// Orphaned is always "": macOS has no public way to see the other end of a process's output.
func Orphaned(int) string { return "" }
