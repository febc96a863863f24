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
	"runtime/metrics"
)

func init() { tune() } //nolint:gochecknoinits // main would be too late

// A small run collects only when it has used smallRunMemory. One on a file or a chart then never does, and a search that makes
// much garbage does so seldom. Once more than smallRunLiveHeap stays in use, the heap grows by growthPercent between
// collections, which is less than Go's default.
const smallRunMemory, smallRunLiveHeap, growthPercent = 72 << 20, 32 << 20, 55

// tune does nothing if GOGC or GOMEMLIMIT is set.
func tune() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(smallRunMemory)
	watchNextCollection()
}

func watchNextCollection() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		if live[0].Value.Uint64() <= smallRunLiveHeap {
			watchNextCollection()
			return
		}
		debug.SetGCPercent(growthPercent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, struct{}{})
}
