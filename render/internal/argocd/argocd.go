// Package argocd declares the releases that Argo CD's Applications and ApplicationSets stand for.
package argocd

import (
	"context"
	"strings"
	"sync"

	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// FrontEnd is the front end for Argo CD.
type FrontEnd struct{}

// MayDeclare reports whether a text may hold an Application, an ApplicationSet or the Secret of a cluster.
func (FrontEnd) MayDeclare(text string) bool {
	return strings.Contains(text, "argoproj.io/v1alpha1") && strings.Contains(text, "Application") ||
		strings.Contains(text, secretTypeLabel)
}

// Roots adds nothing: whatever holds an Application is a root already.
func (FrontEnd) Roots(context.Context, *deploy.Search) {}

// Releases declares a release for each Application, and for each that an ApplicationSet generates.
func (FrontEnd) Releases(ctx context.Context, host *deploy.Host) {
	var applications []*application
	clusters := sync.OnceValue(func() []cluster { return knownClusters(host) })
	for _, object := range host.Unit.Objects {
		switch {
		case !strings.HasPrefix(object.APIVersion, "argoproj.io/"):
		case object.Kind == "Application":
			release, content := host.NewRelease(manifest.ArgoCD, object), tracing.OfObject(object)
			applications = append(applications, declareApplication(release, content, clusters()))
			findClusterLater(release, content.Field("spec", "destination"))
		case object.Kind == "ApplicationSet":
			declareSet(ctx, host.NewRelease(manifest.ArgoCD, object), tracing.OfObject(object))
		}
	}
	if host.Release == nil && host.Unit.Kind == manifest.Manifests {
		separateRoots(host, applications)
	}
}

// findClusterLater makes a release that goes to a server wait, since another release may deploy the Secret that names the server.
func findClusterLater(release *deploy.Release, destination tracing.Value) {
	if !strings.Contains(release.To.Name, "://") {
		return
	}
	release.Wait = func(last bool) bool {
		if last {
			release.To = destinationOf(destination, knownClusters(release.Host))
		}
		return last
	}
}
