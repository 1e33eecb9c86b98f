package proc

// BootClockOf is always our own clock: macOS has no time namespaces.
func BootClockOf(int) BootClock { return BootClock{} }

// innerPIDs is empty: macOS has no pid namespaces.
func innerPIDs(int, *buffer) []int { return nil }

// CanWrite is asked only of processes in another pid namespace, of which macOS has none.
func (Mounts) CanWrite(int, File) bool { return false }
