package release

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	kinds "github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// An owned object is one with the unit that makes it.
type owned struct {
	*manifest.Object
	unit *manifest.Unit
}

// Conflicts reports each object that is made a second time, in one release or by two.
func Conflicts(in Input) []fault.Fault {
	var faults []fault.Fault
	made := map[identity][]owned{}
	for _, unit := range in.Units {
		for _, object := range unit.Objects {
			if !isOwned(object, unit) {
				continue
			}
			id, second := in.identityOf(object), owned{object, unit}
			// Only the latest few are compared, so that a directory of a thousand alternatives stays linear.
			const compared = 8
			for _, first := range made[id][max(0, len(made[id])-compared):] {
				if f, ok := in.conflict(first, second); ok {
					faults = append(faults, f)
					break
				}
			}
			made[id] = append(made[id], second)
		}
	}
	return faults
}

// isOwned reports whether the tool that applies an object takes it for its own.
func isOwned(object *manifest.Object, unit *manifest.Unit) bool {
	switch strings.ToLower(annotation(object, "kustomize.toolkit.fluxcd.io/ssa")) {
	case "merge", "ifnotpresent", "ignore":
		return false
	}
	// A hook is deleted before it is made again.
	isHook := annotation(object, helmHook) != "" || annotation(object, argoHook) != ""
	isKnown := object.Name != "" && !kinds.HasPlaceholder(object.Name) && !kinds.HasPlaceholder(object.Namespace)
	return isKnown && !isHook && !inCRDsDirectory(object, unit)
}

func (in Input) conflict(first, second owned) (fault.Fault, bool) {
	f := fault.Fault{
		Rule: fault.OwnershipConflict, Severity: finding.Warning, Object: second.Object,
		Causes: []fault.Cause{
			{Object: second.Object, Path: manifest.Path{"metadata", "name"}, Label: "made again here"},
			{At: first.Locate(manifest.Path{"metadata", "name"}).Span, Label: "first made here"},
		},
	}
	var ok bool
	if first.unit == second.unit {
		ok = in.describeRepeat(&f, first, second)
	} else {
		ok = in.describeRivalry(&f, first, second)
	}
	return f, ok
}

// describeRepeat words the fault for an object that one unit makes twice, and reports whether that is a fault.
func (in Input) describeRepeat(f *fault.Fault, first, second owned) bool {
	unit := second.unit
	// Helm 3 creates each object, and Helm 4 applies it. Flux first passes a chart through kustomize, which refuses a repeat.
	refusesRepeats := unit.Tool == manifest.Flux || unit.Tool != manifest.ArgoCD && !unit.Helm4
	switch {
	case unit.Kind == manifest.Chart && refusesRepeats:
		f.Message = "the chart makes it twice, and Helm 3 fails to install the second"
		if unit.Tool == manifest.Flux {
			f.Message = "the chart makes it twice, which Flux refuses"
		}
		if installedByHelm(unit, in.Deployed) {
			f.Severity = finding.Error
		}
		return true
	case yamlfile.Equal(first.Node(), second.Node()) && first.File != second.File:
		return false // whichever is applied last, the result is the same
	case unit.Tool == "" && unit.Kind == manifest.Manifests && path.Dir(first.File) != path.Dir(second.File):
		return false // separate directories are often alternatives, for different clusters
	}
	f.Message = "it is made twice, and the one that is applied last replaces the other"
	return true
}

// describeRivalry words the fault for an object that two units make, and reports whether that is a fault.
func (in Input) describeRivalry(f *fault.Fault, first, second owned) bool {
	firstByHelm, secondByHelm := installedByHelm(first.unit, in.Deployed), installedByHelm(second.unit, in.Deployed)
	switch {
	case first.unit.Release != "" && first.unit.Release == second.unit.Release && second.unit.Tool == manifest.ArgoCD:
		return false // this is how one source of an Application overrides another
	case strings.Contains(second.Name, unnamedRelease):
		return false // the two releases will have other names
	case second.Kind == "Namespace" && !firstByHelm && !secondByHelm && yamlfile.Equal(first.Node(), second.Node()):
		return false // each release declares the namespace that it needs
	}
	f.Message = fmt.Sprintf("both %s and %s make it", nameOf(first.unit), nameOf(second.unit))
	// Flux's helm-controller takes over an object that another release owns, where Helm itself refuses to.
	if firstByHelm && secondByHelm && first.unit.Tool != manifest.Flux && second.unit.Tool != manifest.Flux {
		f.Severity = finding.Error
		f.Message += ", and Helm refuses to install the second of them"
	} else {
		f.Message += ", so each overwrites the other's, and removing either may delete it"
	}
	f.Details = []string{"make it in only one of them, or put the release's name in its name"}
	return true
}

// unnamedRelease is what a chart is rendered as when nobody says what its release is called.
const unnamedRelease = "release-name"

func nameOf(unit *manifest.Unit) string { return cmp.Or(unit.Release, unit.Name) }
