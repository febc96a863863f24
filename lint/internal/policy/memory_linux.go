package policy

import (
	"math"
	"syscall"
)

// addressSpace returns the bytes that the process may map, as ulimit -v sets them.
func addressSpace() uint64 {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil {
		return math.MaxUint64
	}
	return limit.Cur
}
