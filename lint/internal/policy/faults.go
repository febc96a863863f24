package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// What the ID of a rule starts with, for each conftest rule and each Gatekeeper constraint.
const (
	ConftestPrefix   = "conftest/"
	GatekeeperPrefix = "gatekeeper/"
)

// WholeObject is the path of a finding that names no field. Unlike the name, the kind is never set from elsewhere.
var WholeObject = manifest.Path{"kind"}

// NamesField reports whether a fault is about one field. If not, only its message tells it from the rule's other faults.
func NamesField(f fault.Fault) bool {
	// These rules give only a message. The field that is shown for it is a guess, and no part of the fault's identity.
	guessed := strings.HasPrefix(f.Rule, GatekeeperPrefix) || strings.HasPrefix(f.Rule, ConftestPrefix) || f.Rule == fault.AdmissionDenied
	if len(f.Causes) == 0 || f.Causes[0].Object == nil || guessed {
		return false
	}
	return len(f.Causes[0].Path) > 0 && !slices.Equal(f.Causes[0].Path, WholeObject)
}

func failure(r *catalog.Rule, object *manifest.Object, err error) fault.Fault {
	f := fault.Fault{Rule: fault.PolicyFailed, Object: object, Message: fmt.Sprintf("rule %s could not be run: %v", r.ID, err)}
	if object != nil {
		f.Causes = append(f.Causes, fault.Cause{Object: object, Path: WholeObject})
	}
	if r.Source.File != "" {
		f.Causes = append(f.Causes, fault.Cause{At: r.Source, Label: "the rule"})
	}
	return f
}

// withoutRepeatedFailures keeps one report of a rule that fails, or cannot be run, in the same way on many objects.
func withoutRepeatedFailures(faults []fault.Fault) []fault.Fault {
	seen := map[string]bool{}
	return slices.DeleteFunc(faults, func(f fault.Fault) bool {
		if f.Rule != fault.PolicyFailed && f.Rule != fault.PolicyNotRun {
			return false
		}
		repeated := seen[f.Message]
		seen[f.Message] = true
		return repeated
	})
}

func (e *Engine) outOfTime(object *manifest.Object) fault.Fault {
	return fault.Fault{
		Rule: fault.PolicyFailed, Object: object, Causes: []fault.Cause{{Object: object, Path: WholeObject}},
		Message: fmt.Sprintf("no rule was checked on this unit, because its policies ran past the time limit of %v", e.timeout),
	}
}
