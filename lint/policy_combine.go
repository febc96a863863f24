package lint

import (
	"slices"

	"github.com/speclint/speclint/render/manifest"
)

// combine gives each job the objects that conftest's rules see at once under PolicyOptions.Combine. Those of a chart, a
// kustomization or a target are its own. Plain manifests all go to one job, as the files on conftest's command line do.
func combine(jobs []*job) {
	var plain *job
	for _, j := range jobs {
		switch {
		case j.together || j.units[0].Kind != manifest.Manifests:
			j.combined = j.input.Objects
		case plain != nil:
			plain.combined = append(plain.combined, j.input.Objects...)
		case len(j.input.Objects) > 0:
			plain, j.combined = j, slices.Clone(j.input.Objects)
		}
	}
}
