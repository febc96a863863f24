package main

import (
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/project"
)

func verifyFlag(set *pflag.FlagSet, f *flags) {
	set.BoolVar(&f.verify, "verify", false, "compare with Helm's engine; for charts you trust")
}

// verifications gathers how the charts compare with Helm's renderings.
type verifications struct {
	mu   sync.Mutex
	list []project.Verification
}

func (v *verifications) add(verification project.Verification) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.list = append(v.list, verification)
}

// reportVerifications prints what differs from Helm's renderings, and returns errFindings if anything does.
func (s *session) reportVerifications(all []project.Verification) error {
	var lines []string
	agree, differ := 0, 0
	for _, v := range all {
		switch {
		case v.NotCompared != "":
			lines = append(lines, v.Chart+": not compared with Helm, since "+v.NotCompared)
		case len(v.Differences) == 0:
			agree++
		default:
			differ++
		}
		for _, difference := range v.Differences {
			lines = append(lines, v.Chart+": "+difference)
		}
	}
	slices.Sort(lines)
	for _, line := range slices.Compact(lines) {
		s.warn("%s", term.Escape(line))
	}
	s.warn("renderings of charts: %d agree with Helm's, %d differ, %d not compared", agree, differ, len(all)-agree-differ)
	if differ > 0 {
		return errFindings
	}
	return nil
}
