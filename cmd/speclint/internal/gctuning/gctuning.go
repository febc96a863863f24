// Package gctuning sets up the garbage collector for a short run, as soon as it is imported.
//
// It is a package of its own, with few imports, so that Go initialises it before the large libraries. They allocate enough
// while they start for three collections, which are a fifth of the CPU time of a run on one file.
package gctuning

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

func init() { tune() } //nolint:gochecknoinits // main would be too late

// tune delays the first garbage collection, so that a run on one file or chart needs none. After that collection it keeps
// the heap smaller than Go's default would. It does nothing if GOGC or GOMEMLIMIT is set.
func tune() {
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
