//go:build !linux

package policy

import "math"

// addressSpace returns the bytes that the process may map. Only Linux enforces a limit on them.
func addressSpace() uint64 { return math.MaxUint64 }
