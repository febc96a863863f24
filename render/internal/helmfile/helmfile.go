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
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/repo"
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
	deployments := slices.Concat(parallel.Map(search.Files, func(file string) []*deployment {
		if !HasFileName(file) {
			return nil
		}
		data, _ := search.Tree.ReadFile(file) // a file that cannot be read is reported with the manifests
		if !Recognises(file, yamlfile.Text(data)) {
			return nil
		}
		return r.deployments(file)
	})...)
	deployments = r.topDeployments(deployments)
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

// topDeployments leaves out the files that are another helmfile's base or values, and the environments of a helmfile for which
// another installs it.
func (r *reader) topDeployments(all []*deployment) []*deployment {
	type use struct{ file, environmentName string }
	included, nested, isNested := map[string]bool{}, map[use]string{}, map[string]string{}
	for _, d := range all {
		for _, file := range d.included {
			included[file] = included[file] || file != d.file
		}
		// Of helmfiles that list each other, the first is kept.
		if parent := nested[use{d.file, d.environmentName}]; parent != "" && slices.Contains(d.nested, parent) {
			continue
		}
		for _, file := range d.nested {
			if file != d.file {
				nested[use{file, d.environmentName}], isNested[file] = d.file, d.file
			}
		}
	}
	top := slices.DeleteFunc(slices.Clone(all), func(d *deployment) bool {
		return included[d.file] || nested[use{d.file, d.environmentName}] != "" || !d.declared && isNested[d.file] != ""
	})
	for _, d := range top {
		r.doubtIfMentioned(d, top)
	}
	return top
}

// doubtIfMentioned handles a helmfile with no environments that another names but was not seen to include, as under a condition
// that is false or unknown. It is then not applied alone, and what it would be given is not known.
func (r *reader) doubtIfMentioned(d *deployment, all []*deployment) {
	if d.declared {
		return
	}
	for _, other := range all {
		dir := filepath.Dir(other.file)
		if other.file == d.file || !repo.Contains(dir, d.file) {
			continue
		}
		name := repo.Relative(dir, d.file)
		text, _ := r.newReading(defaultEnvironment).read(other.file) // it has been read before
		if strings.Contains(text, "- "+name) || strings.Contains(text, "- ./"+name) || strings.Contains(text, "path: "+name) {
			d.onlyPartOf = other.file
			return
		}
	}
}

// declare declares the deployment's releases.
func (d *deployment) declare(host *deploy.Host, clusters clusters) {
	type identity struct{ context, kind, namespace, name string }
	declared := map[identity]*deploy.Release{}
	if d.onlyPartOf != "" {
		name := host.Tree.Rel(d.file)
		release := host.NewReleaseAt(manifest.Helmfile, "Helmfile", name, manifest.Span{File: name, Line: 1, Column: 1})
		release.To, release.Reads = clusters.destination(d, ""), []string{d.onlyPartOf}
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
		release.Fail(located.Span, "%s", located.Cause)
		return
	}
	var lacking []string
	for _, gap := range r.gaps {
		if gap.missing.Kind != "" {
			release.Log.LeaveOutRemote(gap.at, gap.missing, "%s is read without %s", release, gap.what)
			release.Unsure = true
		} else if !slices.Contains(lacking, gap.what) {
			lacking = append(lacking, gap.what)
		}
	}
	switch {
	case r.err != nil:
		release.Skip("it cannot be read without %s (%s)", r.listGaps(), yamlfile.AsError(r.err))
	case r.kind != "Release":
		release.Skip("not all of its releases are known without %s", r.listGaps())
	case r.isUndecided:
		release.Skip("whether or how it is installed is not known without %s", r.listGaps())
	case len(lacking) > 0:
		release.LeaveOut(r.gaps[0].at, "%s", r.listGaps())
	}
}

// listGaps names the first few of the things that the reading lacks.
func (r *reading) listGaps() string {
	const shown = 3
	var all []string
	for _, gap := range r.gaps {
		if !slices.Contains(all, gap.what) {
			all = append(all, gap.what)
		}
	}
	if len(all) > shown+1 {
		all = append(all[:shown], fmt.Sprintf("and %d more files or values", len(all)-shown))
	}
	return strings.Join(all, "; ")
}
