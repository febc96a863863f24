package release

import (
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// Misordered reports each hook or sync wave that needs an object which its own release makes only after it.
func Misordered(in Input) []fault.Fault {
	var faults []fault.Fault
	for _, units := range byRelease(in.Units) {
		r := ordering{Input: in, unit: units[0]}
		for _, unit := range units {
			r.objects = append(r.objects, slices.DeleteFunc(slices.Clone(unit.Objects), func(object *manifest.Object) bool {
				return inCRDsDirectory(object, unit) && unit.Tool != manifest.ArgoCD
			})...)
		}
		for _, m := range r.check() {
			faults = append(faults, m.fault())
		}
	}
	return faults
}

// byRelease joins the units that are the sources of one Argo CD Application. Any other unit is a release of its own.
func byRelease(units []*manifest.Unit) [][]*manifest.Unit {
	var releases [][]*manifest.Unit
	applications := map[string]int{}
	for _, unit := range units {
		i, known := applications[unit.Release]
		if !known || unit.Tool != manifest.ArgoCD {
			i, releases = len(releases), append(releases, nil)
		}
		if unit.Tool == manifest.ArgoCD && unit.Release != "" {
			applications[unit.Release] = i
		}
		releases[i] = append(releases[i], unit)
	}
	return releases
}

// An ordering is the check of one release.
type ordering struct {
	Input
	// unit is the first of the release's units, and objects are those of all of them.
	unit    *manifest.Unit
	objects []*manifest.Object
}

func (r ordering) has(keys ...string) bool {
	return slices.ContainsFunc(r.objects, func(object *manifest.Object) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return annotation(object, key) != "" })
	})
}

func (r ordering) check() []misorder {
	switch {
	case !r.has(helmHook, argoHook, argoWave):
		return nil
	case r.unit.Tool == manifest.ArgoCD, r.unit.Tool == "" && r.has(argoHook, argoWave):
		return r.checkSchedule(argoSchedule{}, true)
	case r.unit.Kind != manifest.Chart:
		return nil
	}
	waits := r.unit.Tool == manifest.Flux
	install, upgrade := helmSchedule{event: "install", waits: waits}, helmSchedule{event: "upgrade", waits: waits}
	if !slices.ContainsFunc(r.objects, r.existed) {
		return r.checkSchedule(install, true)
	}
	// The change is deployed by an upgrade, which finds the earlier revision's objects in the cluster. What only an install
	// would meet is a warning.
	found := slices.DeleteFunc(r.checkSchedule(upgrade, true), func(m misorder) bool { return !m.isNew })
	for _, m := range r.checkSchedule(install, false) {
		sameNeed := func(other misorder) bool {
			return other.user.Object == m.user.Object && other.key() == m.key()
		}
		if !slices.ContainsFunc(found, sameNeed) {
			found = append(found, m)
		}
	}
	return found
}

// A misorder is an object that waits for one that comes later.
type misorder struct {
	need
	schedule    schedule
	user, maker scheduled
	// isNew is set if the needed object is known to be missing when the change is deployed.
	isNew bool
}

// checkSchedule finds the objects that wait for one that comes later. deploysChange says that the schedule is the one by
// which the change reaches the cluster.
func (r ordering) checkSchedule(s schedule, deploysChange bool) []misorder {
	var all []scheduled
	makers := map[identity][]scheduled{}
	for _, object := range r.objects {
		if at, applied := s.stepOf(object); applied {
			key := provides(object, r.identityOf(object))
			all, makers[key] = append(all, scheduled{object, at}), append(makers[key], scheduled{object, at})
		}
	}
	var found []misorder
	for _, user := range all {
		reported := map[identity]bool{}
		for _, n := range needsOf(user.Object, r.identityOf(user.Object)) {
			candidates := makers[n.key()]
			inTime := func(maker scheduled) bool { return !s.blocks(user, maker) }
			// The release's own namespace exists before anything is applied, or Helm could not store the release.
			isOwnNamespace := n.kind == "Namespace" && n.name == r.unit.Namespace
			if len(candidates) == 0 || reported[n.key()] || isOwnNamespace || slices.ContainsFunc(candidates, inTime) {
				continue
			}
			reported[n.key()] = true
			isNew := deploysChange && r.Earlier != nil && !r.wasProvided(n)
			found = append(found, misorder{need: n, schedule: s, user: user, maker: candidates[0], isNew: isNew})
		}
	}
	return found
}

// existed reports whether the earlier revision has an object of the same kind and name.
func (r ordering) existed(object *manifest.Object) bool {
	return slices.ContainsFunc(r.Earlier, func(earlier *manifest.Object) bool {
		return earlier.Kind == object.Kind && earlier.Name == object.Name
	})
}

// wasProvided reports whether the earlier revision meets a need, if in another way: with a Secret, where there is now an
// ExternalSecret.
func (r ordering) wasProvided(n need) bool {
	return slices.ContainsFunc(r.Earlier, func(earlier *manifest.Object) bool {
		provided := provides(earlier, identity{group: groupOf(earlier), kind: earlier.Kind, name: earlier.Name})
		return provided.kind == n.kind && provided.name == n.name
	})
}

func (m misorder) fault() fault.Fault {
	s, user, maker, n := m.schedule, m.user, m.maker, m.need
	needed := n.kind + "/" + n.name
	if maker.Kind != n.kind {
		needed += ", from " + maker.Kind + "/" + maker.Name
	}
	f := fault.Fault{
		Rule: fault.HookOrder, Severity: finding.Warning, Object: user.Object,
		Message: fmt.Sprintf("it is applied %s and needs %s, which comes later, %s", s.describe(user.step), needed, s.describe(maker.step)),
		Causes:  []fault.Cause{{Object: user.Object, Path: n.path, Label: "needed here"}},
	}
	if annotation(user.Object, user.key) != "" {
		f.Causes = append(f.Causes,
			fault.Cause{At: user.Locate(manifest.Path{"metadata", "annotations", user.key}).Span, Label: "applied early"})
	}
	f.Causes = append(f.Causes, fault.Cause{At: maker.Locate(manifest.Path{"metadata", "name"}).Span, Label: "made after it"})
	if user.hook != "" && user.phase == maker.phase && user.weight == maker.weight {
		f.Details = append(f.Details, "hooks of one weight run in order of name")
	}
	// A release that is running has the object from an earlier deployment, and goes on working.
	if m.isNew && !holdsOthers(n.kind) {
		f.Severity = finding.Error
	} else {
		f.Details = append(f.Details, "a first install fails or hangs; a later one works only because the object is already there")
	}
	return f
}
