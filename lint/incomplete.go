package lint

import (
	"strings"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// downgradeIfIncomplete turns an invalid manifest into a warning where something that speclint has not seen may well mend it.
func (j *job) downgradeIfIncomplete(f *fault.Fault) {
	unit := j.unitOf[f.Object]
	if f.Rule != fault.InvalidManifest || f.Severity != finding.Error || unit == nil || len(f.Causes) == 0 {
		return
	}
	path := f.Causes[0].Path
	switch {
	case unit.Incomplete && unit.Kind == manifest.Chart && f.Object.Locate(path).Layer != manifest.Override:
		f.Details = append(f.Details, "The release is rendered without some of its values, which may set this.")
	case unit.Environment == "" && isFluxObject(f.Object) && f.Object.Lookup(path...) == nil:
		f.Details = append(f.Details, "No Flux Kustomization here deploys this object. One that does may patch the field in.")
	default:
		return
	}
	f.Severity = finding.Warning
}

func isFluxObject(object *manifest.Object) bool {
	group, _, _ := strings.Cut(object.APIVersion, "/")
	return strings.HasSuffix(group, ".toolkit.fluxcd.io")
}
