// Package helmfile declares the releases of helmfiles, once for each of their environments.
//
// It reads a helmfile as helmfile does, but runs no program, decrypts nothing and reads no variable of the process. What would
// come from those is a placeholder, and a release that depends on one is listed as not wholly checked.
package helmfile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// FrontEnd is the front end for helmfile.
type FrontEnd struct{}

// MayDeclare reports false, since no Kubernetes object stands for a helmfile's release.
func (FrontEnd) MayDeclare(string) bool { return false }

// Releases declares nothing, for the same reason.
func (FrontEnd) Releases(context.Context, *deploy.Host) {}

// Roots adds a root for each helmfile that no other includes, and declares its releases.
func (FrontEnd) Roots(ctx context.Context, search *deploy.Search) {
	r := &reader{ctx: ctx, run: search.Run, tree: search.Tree}
	deployments := r.topDeployments(r.readAll(r.find(search.Files)))
	clusters := nameClusters(search.Tree, deployments)
	hosts := map[string]*deploy.Host{}
	for _, d := range deployments {
		if hosts[d.file] == nil {
			hosts[d.file] = search.NewRoot(d.file, deploy.Destination{Path: d.file})
		}
	}
	// A host is not safe for concurrent use, and nor is the budget that the releases of a deployment share.
	parallel.Map(slices.Collect(maps.Keys(hosts)), func(file string) bool {
		for _, d := range deployments {
			if d.file == file {
				d.declare(hosts[file], clusters)
			}
		}
		return true
	})
}

// declare declares the deployment's releases.
func (d *deployment) declare(host *deploy.Host, clusters clusters) {
	type identity struct{ context, kind, namespace, name string }
	declared := map[identity]*deploy.Release{}
	if d.onlyPartOf != "" {
		name := host.Tree.Rel(d.file)
		release := host.NewReleaseAt(manifest.Helmfile, "Helmfile", name, manifest.Span{File: name, Line: 1, Column: 1})
		release.To, release.Reads = clusters.destination(d, ""), []string{d.file, d.onlyPartOf}
		release.Skip("%s names it, but includes it in no environment as far as can be told", host.Tree.Rel(d.onlyPartOf))
		return
	}
	for _, r := range d.releases {
		id := identity{r.context, r.kind, r.namespace, r.name}
		if earlier := declared[id]; earlier != nil {
			if r.kind == "Release" {
				earlier.Skip("%s declares it again, and that declaration is not checked", r.at.Position())
			}
			continue
		}
		release := host.NewReleaseAt(manifest.Helmfile, r.kind, r.name, r.at)
		release.Namespace, release.To, declared[id] = r.namespace, clusters.destination(d, r.context), release
		if r.err == nil && !r.isUndecided && r.kind == "Release" {
			r.err = r.install(release)
		} else {
			r.noteLocalChart()
		}
		r.report(release)
	}
}

// report tells the release what it reads, what it lacks, and why it fails if it does.
func (r *release) report(release *deploy.Release) {
	release.Reads = append(release.Reads, slices.Compact(slices.Sorted(slices.Values(r.files)))...)
	release.Watches = append(release.Watches, r.watches...)
	for _, file := range release.Reads {
		if tree.IsFile(file) {
			release.Log.Files = append(release.Log.Files, r.tree.Rel(file))
		}
	}
	release.Log.Duplicates(r.duplicates)
	_, isOverLimit := errors.AsType[limitError](r.err)
	if r.err != nil && (len(r.gaps) == 0 || isOverLimit) {
		located := yamlfile.AsError(r.err)
		release.Fail(manifest.Span(located.Span), "%s", located.Cause)
		return
	}
	var needed, optional []gap
	for _, g := range r.gaps {
		switch {
		case g.missing.Kind != "":
			release.Log.LeaveOutRemote(g.at, g.missing, "%s is read without %s", release, g.what)
		case g.optional:
			optional = append(optional, g)
		default:
			needed = append(needed, g)
		}
	}
	release.Unsure = release.Unsure || len(r.gaps) > 0
	switch {
	case r.err != nil:
		release.Skip("it cannot be read without %s (%s)", listGaps(r.gaps), yamlfile.AsError(r.err))
	case r.kind != "Release":
		release.Skip("not all of its releases are known without %s", listGaps(r.gaps))
	case r.isUndecided:
		release.Skip("whether or how it is installed is not known without %s", listGaps(r.gaps))
	case len(needed) > 0:
		release.LeaveOut(needed[0].at, "%s", listGaps(slices.Concat(needed, optional)))
	case len(optional) > 0:
		release.Assume("%s is rendered without %s. The helmfile allows that, and it is taken to change nothing.",
			release, listGaps(optional))
	}
}

// listGaps names the first few gaps.
func listGaps(gaps []gap) string {
	const shown = 2
	var all []string
	for _, g := range gaps {
		if !slices.Contains(all, g.what) {
			all = append(all, g.what)
		}
	}
	if len(all) > shown+1 {
		all = append(all[:shown], fmt.Sprintf("and %d more files or values", len(all)-shown))
	}
	return strings.Join(all, "; ")
}
