package deploy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/speclint/speclint/internal/redact"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// A Destination says which cluster a release goes to. The zero value is the cluster of what declares the release.
type Destination struct {
	// Name is for a cluster that has one. Releases that name the same cluster share an environment, whatever their roots.
	Name string
	// Path is for a cluster that is known only by where it is described. It is absolute, and need not exist. The environment
	// is named by its last element, or by as much of it as makes the name unique.
	Path string
	// Unknown stands for any number of clusters about which nothing is known.
	Unknown bool
	// Alone is set, with Path, if no cluster is known to get the release. It is then checked alone, in no environment.
	Alone bool
	// Guessed is set if nothing shows that the root deploys to this cluster, but that it has settings for it.
	Guessed bool
	// Aliases are further names by which a target may match the environment.
	Aliases []string
}

func (d Destination) isZero() bool { return d.Name == "" && d.Path == "" && !d.Unknown }

// A clusterKey is a Destination that can be compared.
type clusterKey struct {
	name, path     string
	unknown, alone bool
}

func (d Destination) key() clusterKey { return clusterKey{d.Name, d.Path, d.Unknown, d.Alone} }

// A Host is a unit whose objects may declare releases.
type Host struct {
	*Run
	// Unit is nil for a root that a front end has added.
	Unit *manifest.Unit
	// Release is what deploys the unit. It is nil for a root.
	Release *Release
	root    *Root
}

// Destination returns the cluster that the host's objects go to.
func (h *Host) Destination() Destination {
	if h.Release != nil {
		return h.Release.destination()
	}
	return h.root.destination
}

// A Found is an object that goes to a cluster, with the namespace that it goes to.
type Found struct {
	*manifest.Object
	Namespace string
}

// Objects returns the objects of a kind that the host's root sends to the same cluster as the host's own, as far as they have
// been rendered. A release that needs one of them can wait for it; see Release.Wait.
func (h *Host) Objects(kind string) []Found {
	var found []Found
	for _, entry := range h.root.objects[objectKey{h.Destination().key(), kind}] {
		if entry.host.Release.isLive() {
			found = append(found, Found{entry.object, cmp.Or(entry.object.Namespace, entry.host.Unit.Namespace)})
		}
	}
	return found
}

// A Release is one Application, HelmRelease, Flux Kustomization or helmfile release in one environment.
type Release struct {
	*Host
	Tool                  manifest.Tool
	Kind, Namespace, Name string
	// File declares the release, and is relative to the working directory. At returns the line that does.
	File string
	At   func() manifest.Span
	// To is the cluster that the release goes to.
	To Destination

	// Wait, if set, fills in the release later. It is called after each round of rendering until it reports true. With last
	// set, nothing more will appear, and it must make do. It may declare further releases on the host.
	Wait func(last bool) bool
	// Eager renders the release's parts at once, because other releases may wait for their objects. If several releases are
	// still waiting at the end, the eager ones are asked to make do first.
	Eager bool
	// Lacks counts what Wait is waiting for. Those that lack the least make do first, since they may deploy what the others lack.
	Lacks int
	// Generator marks something that only makes releases, such as an ApplicationSet. It counts as a release only if it is
	// not wholly checked.
	Generator bool

	// Log holds what is wrong with the release's declaration, or is left out of it. If it holds a failure, no part is rendered.
	Log unitlog.Log
	// Reads lists absolute paths that decide what the release is, beside those that its parts read. They need not exist.
	Reads []string
	// PluginDirs are the absolute paths of the directories that a plugin renders for the release.
	PluginDirs []string
	// Watches stand for the files that the release finds by a pattern.
	Watches []Watch
	// Implied are cluster-scoped objects that the tool creates for the release, unless something else in the environment does.
	Implied []*manifest.Object
	// Unsure is set if some values are not known, so that a chart's failure to render may not be the author's fault.
	Unsure bool
	// Assumes, Pinned and Replaces are copied to the release's units.
	Assumes          []string
	Pinned, Replaces bool

	// lacksPath is set if a source of the release was looked for in this repository, and is not there.
	lacksPath bool
	parts     []*Part
	inputs    inputs
	// children are the releases that the parts declare. dropped is set if another declaration stands for this one.
	children []*Release
	dropped  bool
}

// NewRelease declares the release that an object stands for.
func (h *Host) NewRelease(tool manifest.Tool, object *manifest.Object) *Release {
	r := h.NewReleaseAt(tool, object.Kind, object.Name, manifest.Span{File: object.File})
	r.Namespace = object.Namespace
	r.At = func() manifest.Span { return object.Locate(manifest.Path{"metadata", "name"}).Span }
	return r
}

// NewReleaseAt declares a release that is not an object.
func (h *Host) NewReleaseAt(tool manifest.Tool, kind, name string, at manifest.Span) *Release {
	r := &Release{Host: h, Tool: tool, Kind: kind, Name: name, File: at.File, At: func() manifest.Span { return at }}
	r.Log.Files = []string{at.File}
	if h.Release != nil {
		h.Release.children = append(h.Release.children, r)
	}
	h.root.pending = append(h.root.pending, r)
	return r
}

// String returns the release's kind and name, as messages give them.
func (r *Release) String() string { return r.Kind + "/" + r.Name }

// Skip lists the release as not checked, for a reason that is not its author's fault.
func (r *Release) Skip(format string, args ...any) { r.skipRemote(manifest.Remote{}, format, args...) }

func (r *Release) skipRemote(missing manifest.Remote, format string, args ...any) {
	reason := fmt.Sprintf("%s: %s", r, fmt.Sprintf(format, args...))
	r.Log.Skips = append(r.Log.Skips, unitlog.Lacks(r.File, missing, reason))
}

// LeaveOut notes that the release is rendered without something that would change it. The text follows "is rendered without".
func (r *Release) LeaveOut(at manifest.Span, format string, args ...any) {
	r.leaveOutRemote(at, manifest.Remote{}, format, args...)
}

func (r *Release) leaveOutRemote(at manifest.Span, missing manifest.Remote, format string, args ...any) {
	r.Log.LeaveOutRemote(at, missing, "%s is rendered without %s", r, fmt.Sprintf(format, args...))
	r.Unsure = true
}

// Fail records that the tool would refuse the release as it is written.
func (r *Release) Fail(at manifest.Span, format string, args ...any) {
	r.Log.Fail(at, "%s: %s", r, fmt.Sprintf(format, args...))
}

// Assume records a sentence about what was taken for granted.
func (r *Release) Assume(format string, args ...any) {
	if sentence := redact.URLs(fmt.Sprintf(format, args...)); !slices.Contains(r.Assumes, sentence) {
		r.Assumes = append(r.Assumes, sentence)
	}
}

// AddChart adds a part that renders the chart at an absolute path, and returns it so that its request can be filled in.
// at is the line that names the chart.
func (r *Release) AddChart(path string, at manifest.Span) *Part {
	request := r.Charts
	request.Tree, request.Chart, request.At, request.Shared = r.Tree.Containing(path), path, at, true
	// The cluster's version is filled in when the destination is known, unless the front end sets one.
	request.KubeVersion = ""
	return r.addPart(&Part{Path: path, Chart: &request})
}

// AddKustomization adds a part that builds the kustomization in a directory.
func (r *Release) AddKustomization(dir string) *Part { return r.addPart(&Part{Path: dir}) }

// AddResources adds a part that builds a kustomization which the tool would write in dir. It lists files, and directories
// that have a kustomization.
func (r *Release) AddResources(dir string, resources []string) *Part {
	return r.addPart(&Part{Path: dir, generated: true, resources: resources})
}

// AddManifests adds a part that holds the objects of some files under dir, as they are. Files with no object are passed over.
func (r *Release) AddManifests(dir string, files []string) *Part {
	return r.addPart(&Part{Path: dir, plain: true, resources: files})
}

func (r *Release) addPart(part *Part) *Part {
	part.release = r
	r.parts = append(r.parts, part)
	return part
}

// Parent returns the release that declares this one, or nil.
func (r *Release) Parent() *Release { return r.Release }

func (r *Release) destination() Destination {
	if r.To.isZero() {
		return r.Destination()
	}
	return r.To
}

// isLive reports whether neither the release nor one above it has been dropped. A root's own objects, with no release, are live.
func (r *Release) isLive() bool { return r == nil || !r.dropped && r.Parent().isLive() }

// isChecked reports whether all of the release was rendered.
func (r *Release) isChecked() bool {
	return isWhole(r.Log.Problems, r.Log.Skips) && !slices.ContainsFunc(r.parts, func(p *Part) bool {
		return p.unit == nil || !isWhole(p.unit.Problems, p.skips)
	})
}

func isWhole(problems []manifest.Problem, skips []manifest.Skip) bool {
	return !unitlog.Failed(problems) && !slices.ContainsFunc(skips, func(skip manifest.Skip) bool { return skip.Unchecked })
}
