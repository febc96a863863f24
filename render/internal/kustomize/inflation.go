package kustomize

import (
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// FindHelmCharts returns the first entry of helmCharts in the kustomization of a directory, or in one that it includes.
func (l *Loader) FindHelmCharts(dir string) (manifest.Span, bool) {
	if FileIn(dir) == "" {
		return manifest.Span{}, false
	}
	for _, included := range l.Inputs(l.Load(dir)).Kustomizations {
		document := l.Load(included).document
		if yamlfile.Lookup(document.Root, "helmCharts", "0") != nil {
			return manifest.Span(document.Locate("helmCharts", "0")), true
		}
	}
	return manifest.Span{}, false
}
