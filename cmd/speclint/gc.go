package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// tuneGC delays the first garbage collection, so that a run on one file or chart needs none. After that collection it keeps
// the heap smaller than Go's default would. It does nothing if GOGC or GOMEMLIMIT is set.
func tuneGC() {
	const firstAt, growthPercent = 48 << 20, 55
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstAt)
	runtime.AddCleanup(new(*byte), func(struct{}) {
		debug.SetGCPercent(growthPercent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, struct{}{})
}
