package custom

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// patching is what the units of a run show of how their objects are patched.
type patching struct {
	// hasFlux says that Flux deploys some unit.
	hasFlux bool
	// kustomized has the kind and name of each object in a kustomization.
	kustomized map[[2]string]bool
}

func patchingOf(units []*manifest.Unit) patching {
	p := patching{kustomized: map[[2]string]bool{}}
	for _, unit := range units {
		p.hasFlux = p.hasFlux || unit.Tool == manifest.Flux
		if unit.Kind == manifest.Kustomization {
			for _, object := range unit.Objects {
				p.kustomized[[2]string{object.Kind, object.Name}] = true
			}
		}
	}
	return p
}

// mayBePartial reports whether an object that no release deploys may not be meant to be complete. A Flux Kustomization
// often patches required fields into all that it deploys, and a patch that no kustomization lists any more is linted
// as a plain manifest.
func (r *Registry) mayBePartial(request Request) bool {
	unit, object := request.Unit, request.Object
	if unit == nil || unit.Release != "" || unit.Kind == manifest.Chart {
		return false
	}
	if r.patching().hasFlux || strings.HasSuffix(kindOf(object).Group, ".toolkit.fluxcd.io") {
		return true
	}
	return unit.Kind == manifest.Manifests && r.patching().kustomized[[2]string{object.Kind, object.Name}]
}

// excuseMissingFields makes a warning of each error that a further field could clear, or a note if the object is plainly a patch.
func excuseMissingFields(faults []fault.Fault, errs field.ErrorList, object *manifest.Object) {
	missing := refusals(object, slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool {
		return err.Type != field.ErrorTypeRequired && err.Origin != ruleOrigin && !strings.Contains(err.Detail, " must validate ")
	}))
	severity, detail := finding.Warning, "no release is known to deploy it as it is, so it may be a patch or be patched"
	if isFluxPatch(object) {
		severity, detail = finding.Note, "it looks like a patch, but no kustomization patches with it, so it changes nothing"
	}
	for i, f := range faults {
		if f.Severity == "" && slices.ContainsFunc(missing, func(other fault.Fault) bool { return other.Message == f.Message }) {
			faults[i].Severity, faults[i].Details = severity, append(faults[i].Details, detail)
		}
	}
}

// isFluxPatch reports whether a HelmRelease or a Kustomization says neither what it deploys nor how often.
func isFluxPatch(object *manifest.Object) bool {
	has := func(key string) bool { return object.Lookup("spec", key) != nil }
	return strings.HasSuffix(kindOf(object).Group, ".toolkit.fluxcd.io") &&
		(object.Kind == "HelmRelease" || object.Kind == "Kustomization") &&
		!slices.ContainsFunc([]string{"chart", "chartRef", "sourceRef", "interval"}, has)
}
