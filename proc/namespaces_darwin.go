package proc

import "agentwall/model"

// BootClockOf is always our own clock: macOS has no time namespaces.
func BootClockOf(int) model.BootClock { return model.BootClock{} }

// innerPIDs is empty: macOS has no pid namespaces.
func innerPIDs(int, *buffer) []int { return nil }

// CanWrite is asked only of processes in another pid namespace, of which macOS has none.
func (Mounts) CanWrite(int, model.File) bool { return false }
