package lint

import (
	"cmp"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/release"
	"github.com/speclint/speclint/render/manifest"
)

// addReleaseFaults checks how the job's releases are put together.
func (l *linter) addReleaseFaults(r *result) {
	installedIn := r.input.DefaultNamespace()
	in := release.Input{Units: r.units, Deployed: r.together, Namespace: func(object *manifest.Object) string {
		if _, namespaced, known := r.definitions.Resource(object); known && !namespaced || policy.TypeOf(object).ClusterScoped() {
			return ""
		}
		return cmp.Or(object.Namespace, installedIn(object))
	}}
	if previous := l.previous[r.name()]; previous != nil && previous != r.job {
		in.Earlier = previous.input.Objects
	}
	var faults []fault.Fault
	if l.enabled(fault.OwnershipConflict) {
		faults = append(faults, release.Conflicts(in)...)
	}
	if l.enabled(fault.HookOrder) {
		faults = append(faults, release.Misordered(in)...)
	}
	for _, f := range faults {
		l.addFault(r, foundFault{Fault: f})
	}
}
