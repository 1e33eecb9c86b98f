package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// freeMemory is how much the runtime may take before it starts to economise.
	freeMemory = 52 << 20
	// runtimeOverhead is about what the runtime needs beside the heap.
	runtimeOverhead = 8 << 20
)

// economise keeps memory near what is in use on a machine with thousands of rows, where Go would let the heap grow to
// twice that or more. After each collection it sets the soft limit a fifth above what survived. A fixed limit would
// make the collector run without pause once the rows had outgrown it.
func economise() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(freeMemory, int64(live[0].Value.Uint64())*6/5+runtimeOverhead))
	// The next collection finds this object unused. With a pointer in it, it shares its place with no other.
	runtime.AddCleanup(new(*byte), func(struct{}) { economise() }, struct{}{})
}

// collectMore is for the dashboard, which stays open all day. It saves about a tenth of the memory for a twentieth more CPU time.
func collectMore() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(70)
	}
	economise()
}

// collectLess is for a command that exits after one scan, so that on most machines collecting garbage would only cost time.
func collectLess() {
	debug.SetGCPercent(800)
	economise()
}
