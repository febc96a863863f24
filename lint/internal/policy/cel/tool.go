package cel

import (
	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/render/manifest"
)

// addToolMetadata gives an object's content the labels and annotations with which its tool marks what it deploys.
// A policy that admits only what is deployed from Git looks for these. It adds none if the tool is not known.
func addToolMetadata(content map[string]any, object *manifest.Object, from *manifest.Unit) {
	if from == nil || from.Tool == "" {
		return
	}
	metadata := childOf(content, "metadata")
	add := func(section string, keys ...string) {
		for _, key := range keys {
			if written := childOf(metadata, section); written[key] == nil {
				written[key] = Unknown("the " + key + " that the tool which deploys it sets")
			}
		}
	}
	isHelmRelease := from.Tool == manifest.Helmfile || from.Tool == manifest.Flux && from.Kind == manifest.Chart
	switch {
	case from.Tool == manifest.ArgoCD && object.Kind != crd.Kind:
		add("annotations", "argocd.argoproj.io/tracking-id")
	case from.Tool == manifest.Flux && isHelmRelease:
		add("labels", "helm.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/namespace")
	case from.Tool == manifest.Flux:
		add("labels", "kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace")
	}
	// Helm does not take a hook for the release's own.
	if isHelmRelease && object.Lookup("metadata", "annotations", "helm.sh/hook") == nil {
		childOf(metadata, "labels")["app.kubernetes.io/managed-by"] = "Helm"
		add("annotations", "meta.helm.sh/release-name", "meta.helm.sh/release-namespace")
	}
}
