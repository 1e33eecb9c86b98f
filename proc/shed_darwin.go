package proc

import "runtime/debug"

// ShedStartUp gives back the memory that only our start needed.
func ShedStartUp() { debug.FreeOSMemory() }
