// Package flux declares the releases that Flux's objects stand for: a Kustomization as kustomize-controller builds it, and a
// HelmRelease as helm-controller installs it.
//
// One release often needs an object that another deploys, such as a source or a ConfigMap. It then waits until that object has
// been rendered, or until nothing more can appear. What is still absent, or is encrypted, stays unknown.
package flux

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// The API groups of Flux and of the Flux Operator.
const (
	helmGroup      = "helm.toolkit.fluxcd.io"
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
	sourceGroup    = "source.toolkit.fluxcd.io"
	generatorGroup = "source.extensions.fluxcd.io"
	operatorGroup  = "fluxcd.controlplane.io"
)

// A FrontEnd is the front end for Flux, for one run. Its zero value is ready to use.
type FrontEnd struct {
	// unknowns holds an unknownVariables for each *deploy.Release of a Kustomization that has been rendered.
	unknowns sync.Map
	// loose returns the objects that releases may refer to, as they lie in the files of the search. It is nil if there was none.
	loose func() map[string][]*manifest.Object
	// knowsClusters is set if the search has found a directory that Flux syncs.
	knowsClusters bool
}

// MayDeclare reports whether a text may hold an object of Flux's that deploys something, or that such an object needs.
func (*FrontEnd) MayDeclare(text string) bool {
	if !strings.Contains(text, "fluxcd.") {
		return false
	}
	for _, group := range []string{helmGroup, kustomizeGroup, sourceGroup, generatorGroup, operatorGroup} {
		if strings.Contains(text, group+"/v") {
			return true
		}
	}
	return false
}

// Releases declares a release for each HelmRelease and Kustomization.
func (f *FrontEnd) Releases(_ context.Context, host *deploy.Host) {
	isLeftOver := f.isLeftOver(host)
	for _, object := range host.Unit.Objects {
		switch {
		case host.Release == nil && isFragment(object):
		case is(object, helmGroup, "HelmRelease"):
			r := f.newRelease(host, object)
			if isLeftOver {
				r.To = deploy.Destination{Path: host.Destination().Path, Alone: true}
			}
			r.waitFor(r.missingForHelmRelease, r.installChart)
		case is(object, kustomizeGroup, "Kustomization"):
			r := f.newRelease(host, object)
			r.Eager = true
			host.MarkCluster()
			r.waitFor(r.missingForKustomization, r.buildDirectory)
		case is(object, operatorGroup, "ResourceSet"):
			host.NewRelease(manifest.Flux, object).Skip("speclint does not expand it, so the objects that it makes are not checked")
		case is(object, operatorGroup, "FluxInstance"):
			noteInstance(host, object)
		}
	}
}

// isLeftOver reports whether a root is no cluster, in a repository that says which directories its clusters sync. Such a root has
// no Kustomization, and no target is named for it.
func (f *FrontEnd) isLeftOver(host *deploy.Host) bool {
	isKustomization := func(object *manifest.Object) bool {
		return is(object, kustomizeGroup, "Kustomization") && !isFragment(object)
	}
	return f.knowsClusters && host.Release == nil && !slices.ContainsFunc(host.Unit.Objects, isKustomization) &&
		host.ClusterFor(filepath.Base(host.Destination().Path)).Name == ""
}

// isFragment reports whether a HelmRelease or a Kustomization does not say what it deploys, as a patch of one does not.
func isFragment(object *manifest.Object) bool {
	has := func(key string) bool { return object.Lookup("spec", key) != nil }
	return is(object, helmGroup, "HelmRelease") && !has("chart") && !has("chartRef") ||
		is(object, kustomizeGroup, "Kustomization") && !has("sourceRef")
}

func is(object *manifest.Object, group, kind string) bool {
	return object.Kind == kind && strings.HasPrefix(object.APIVersion, group+"/")
}

// A release is a Kustomization or a HelmRelease.
type release struct {
	*deploy.Release
	frontEnd *FrontEnd
	spec     tracing.Value
}

func (f *FrontEnd) newRelease(host *deploy.Host, object *manifest.Object) *release {
	r := &release{Release: host.NewRelease(manifest.Flux, object), frontEnd: f, spec: tracing.OfObject(object).Field("spec")}
	if config := r.spec.Field("kubeConfig"); config.IsMap() {
		r.To = r.otherCluster(cmp.Or(config.Text("secretRef", "name"), config.Text("configMapRef", "name"), "kubeconfig"))
	}
	return r
}

// otherCluster returns the cluster that a kubeconfig leads to. Nothing is known of it but where its Secret lies.
func (r *release) otherCluster(secret string) deploy.Destination {
	own := r.Destination()
	dir := cmp.Or(own.Path, filepath.Join(r.Tree.Root, own.Name))
	name := cmp.Or(strings.TrimSuffix(secret, "-kubeconfig"), secret)
	return deploy.Destination{Path: filepath.Join(dir, r.Namespace, name), Aliases: []string{secret}}
}

// waitFor has the release completed once it lacks no object, or once no more can appear.
func (r *release) waitFor(countMissing func() int, complete func()) {
	r.Wait = func(last bool) bool {
		r.Lacks = countMissing()
		if r.Lacks > 0 && !last {
			return false
		}
		complete()
		r.checkDependencies()
		return true
	}
}
