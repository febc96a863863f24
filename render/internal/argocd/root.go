package argocd

import (
	"path/filepath"
	"slices"

	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/discover"
	"github.com/speclint/speclint/render/manifest"
)

// noteVariant records the environment that a part is named for, if it makes further Applications: NAME for a chart with
// values-NAME.yaml, and for overlays/NAME.
func (a *application) noteVariant(part *deploy.Part) {
	source := discover.Source{Kind: manifest.Kustomization, Path: part.Path}
	name := ""
	if part.Chart != nil {
		source.Kind = manifest.Chart
		for _, layer := range part.Chart.Values {
			if environment := discover.EnvironmentOf(part.Path, layer.File); environment != "" {
				name = environment
			}
		}
	} else if discover.IsOverlaysDir(filepath.Dir(part.Path)) {
		name = filepath.Base(part.Path)
	}
	if name != "" && a.Parent() == nil && a.MayDeclare(source) {
		a.variant = name
	}
}

// separateRoots tells apart the apps of apps in one directory of manifests. Each may be applied by hand to a cluster of its own,
// though they all say in-cluster.
func separateRoots(host *deploy.Host, applications []*application) {
	var variants []string
	applications = slices.DeleteFunc(applications, func(a *application) bool { return a.variant == "" || a.To.Name != "" || a.To.Unknown })
	for _, a := range applications {
		variants = append(variants, a.variant)
	}
	several := len(slices.Compact(variants)) > 1
	for _, a := range applications {
		if several {
			a.To.Path = filepath.Join(host.Destination().Path, a.variant)
		} else {
			a.To.Aliases = append(a.To.Aliases, a.variant)
		}
	}
}
