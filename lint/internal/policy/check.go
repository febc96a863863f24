package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/render/manifest"
)

// Input is one unit, or the units of one target.
type Input struct {
	Objects []*manifest.Object
	// Only, if set, limits the objects that are checked. Rules still see the others.
	Only []*manifest.Object
	// Incomplete says that some of the objects could not be rendered.
	Incomplete bool
	// Combined is the input of conftest's rules under Options.Combine.
	Combined []*manifest.Object
	// Namespace gives the namespace of an object that states none. Nil, or an empty answer, is "default".
	Namespace func(*manifest.Object) string
	// Cluster is nil, or assumed, when there is no inventory.
	Cluster  *cluster.Cluster
	Outcomes []scenario.Outcome
}

// Check runs the rules that are on, and returns their faults in the order of the objects. A policy that fails or runs
// out of time is a fault too; the error is ctx's.
func (e *Engine) Check(ctx context.Context, in Input) ([]fault.Fault, error) {
	limited, release := context.WithTimeout(ctx, e.timeout)
	defer release()
	cancel, stop := cancelOn(limited)
	defer stop()

	u := e.newUnit(limited, cancel, in)
	subjects := u.chosen(in.Only)
	var err error
	if u.builtin, err = builtins.program(u.selectChecks(subjects)); err != nil {
		return nil, err
	}
	faults := within(limited, func() []fault.Fault {
		return append(slices.Concat(parallel.Map(subjects, u.check)...), u.checkCombined(in.Combined)...)
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// How far a run gets in its time differs from one to the next, so none of its findings is kept.
	if limited.Err() != nil && len(subjects) > 0 {
		return []fault.Fault{e.outOfTime(subjects[0].Object)}, nil
	}
	return withoutRepeatedFailures(faults), nil
}

// An evaluation is the checking of one object. Each kind of policy has its own view of it, made when first needed.
type evaluation struct {
	unit                       *unit
	subject                    *subject
	nativeScope, conftestScope *scope
	reviews                    []*review
}

func (ev *evaluation) native() *scope {
	if ev.nativeScope == nil {
		cache := &indexCache{VirtualCache: topdown.NewVirtualCache(), shared: &ev.unit.indexes}
		ev.nativeScope = ev.unit.scope(ev.subject.term(), ev.unit.data(ev.subject), cache)
	}
	return ev.nativeScope
}

func (u *unit) check(s *subject) []fault.Fault {
	var faults []fault.Fault
	ev := &evaluation{unit: u, subject: s}
	for _, c := range s.checks {
		if u.cancel.Cancelled() {
			break
		}
		found, err := c.run(ev)
		if err != nil {
			found = []fault.Fault{failure(c.rule(), s.Object, err)}
		}
		faults = append(faults, found...)
	}
	return faults
}

// wholeObject is the path of a finding that names no field. Unlike the name, the kind is never set from elsewhere.
var wholeObject = manifest.Path{"kind"}

// NamesField reports whether a fault is about one field. If not, only its message tells it from its rule's others.
func NamesField(f fault.Fault) bool {
	if len(f.Causes) == 0 || f.Causes[0].Object == nil || strings.HasPrefix(f.Rule, gatekeeperPrefix) {
		return false
	}
	return len(f.Causes[0].Path) > 0 && !slices.Equal(f.Causes[0].Path, wholeObject)
}

func failure(r *Rule, object *manifest.Object, err error) fault.Fault {
	f := fault.Fault{Rule: fault.PolicyFailed, Object: object, Message: fmt.Sprintf("rule %s could not be run: %v", r.ID, err)}
	if object != nil {
		f.Causes = append(f.Causes, fault.Cause{Object: object, Path: wholeObject})
	}
	if r.Source.File != "" {
		f.Causes = append(f.Causes, fault.Cause{At: r.Source, Label: "the rule"})
	}
	return f
}

// withoutRepeatedFailures keeps one report of a rule that fails in the same way on many objects.
func withoutRepeatedFailures(faults []fault.Fault) []fault.Fault {
	seen := map[string]bool{}
	return slices.DeleteFunc(faults, func(f fault.Fault) bool {
		if f.Rule != fault.PolicyFailed {
			return false
		}
		repeated := seen[f.Message]
		seen[f.Message] = true
		return repeated
	})
}

func (e *Engine) outOfTime(object *manifest.Object) fault.Fault {
	return fault.Fault{
		Rule: fault.PolicyFailed, Object: object, Causes: []fault.Cause{{Object: object, Path: wholeObject}},
		Message: fmt.Sprintf("no rule was checked on this unit, because its policies ran past the time limit of %v", e.timeout),
	}
}
