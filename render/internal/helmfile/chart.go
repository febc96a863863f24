package helmfile

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// install adds the part that the release deploys, with its values and patches.
func (r *release) install(release *deploy.Release) error {
	// The values come first, so that their files count as the release's even if its chart is not at hand.
	layers, err := r.valueLayers()
	if err != nil {
		return err
	}
	patches, err := r.patches()
	if err != nil {
		return err
	}
	part, err := r.findChart(release)
	if part == nil {
		return err
	}
	release.Replaces = r.setting("force").Bool()
	part.Namespace = r.namespace
	if part.Chart != nil {
		r.configure(part, layers)
	} else if options := r.kustomizeOptions(layers); !options.IsNull() {
		part.Overrides = []tracing.Value{options}
	}
	part.Finish = r.dropUnusedStateValues
	if !patches.IsNull() {
		part.Overrides = append(part.Overrides, patches)
	}
	for _, unsupported := range []struct{ key, what string }{
		{"postRenderer", "its postRenderer, since speclint runs no other program"},
		{"dependencies", "the charts that it adds under dependencies"},
		{"env", "the values that it takes from environment variables"},
	} {
		if field := r.setting(unsupported.key); !isEmpty(field) {
			r.lack(field.Span(), "%s", unsupported.what)
		}
	}
	return nil
}

// noteLocalChart counts a chart of the repository among the files of a release that is not rendered. What that chart lacks when it
// is linted alone is then no error.
func (r *release) noteLocalChart() {
	local := tree.Join(r.dir, r.spec.Text("chart"))
	if r.spec.Text("chart") != "" && !r.isOutside(local) && tree.IsFile(filepath.Join(local, "Chart.yaml")) {
		r.files = append(r.files, local)
	}
}

// dropUnusedStateValues forgives the keys that a chart does not read in a file that holds the environment's state values too.
// They are there for the helmfile's templates.
func (r *release) dropUnusedStateValues(objects []*manifest.Object, log *unitlog.Log) []*manifest.Object {
	log.Problems = slices.DeleteFunc(log.Problems, func(problem manifest.Problem) bool {
		return problem.Rule == manifest.UnusedValue && slices.Contains(r.stateFiles, tree.Join(r.tree.Dir, problem.At.File))
	})
	return objects
}

// setting returns a field of the release, or else that of helmDefaults.
func (r *release) setting(key string) tracing.Value {
	if own := r.spec.Field(key); !own.IsNull() {
		return own
	}
	return r.settings.Field("helmDefaults", key)
}

func (r *release) configure(part *deploy.Part, layers []layer) {
	request := part.Chart
	request.Release, request.Namespace = r.name, cmp.Or(r.namespace, request.Namespace)
	request.SkipCRDs = r.settings.Bool("helmDefaults", "skipCRDs")
	request.SkipSchemaValidation = r.setting("skipSchemaValidation").Bool()
	kubeVersion, apiVersions := r.spec.Field("kubeVersion"), r.spec.Items("apiVersions")
	if isEmpty(kubeVersion) {
		kubeVersion = r.settings.Field("kubeVersion")
	}
	if len(apiVersions) == 0 {
		apiVersions = r.settings.Items("apiVersions")
	}
	if version, known := r.settle(kubeVersion); known {
		request.KubeVersion = version
	}
	request.APIVersions = slices.Concat(request.APIVersions, texts(apiVersions))
	for _, layer := range layers {
		layer.addTo(part)
	}
}

// findChart adds the part for the release's chart. It returns nil, having recorded why, if the chart is not at hand.
func (r *release) findChart(release *deploy.Release) (*deploy.Part, error) {
	field := r.spec.Field("chart")
	if r.spec.Text("directory") != "" {
		field = r.spec.Field("directory")
	}
	if r.settings.Text("chart") != "" {
		field = r.settings.Field("chart")
	}
	chart, known := r.settle(field)
	version, knowsVersion := r.settle(r.spec.Field("version"))
	chart, version, at := strings.TrimSpace(chart), strings.TrimSpace(version), field.Span()
	if !known {
		r.isUndecided = true
		return nil, nil
	}
	local := tree.Join(r.dir, chart)
	remote, within, isURL := parseRemote(chart)
	repository, name, isNamed := strings.Cut(chart, "/")
	switch {
	case chart == "":
		return nil, failure(r.at, "a release needs a chart")
	case !isURL && !r.isOutside(local) && (repo.IsDir(local) || tree.IsFile(local)):
		target, err := r.tree.Containing(local).Resolve(local)
		return r.addLocal(release, target, at), err
	case remote.Kind == manifest.RemoteGit:
		checkout, ok := release.Git(deploy.GitSource{URL: remote.URL, Revision: remote.Version, Path: within})
		if !ok {
			return nil, nil
		}
		return r.addLocal(release, checkout.Path, at), nil
	case isURL && !strings.HasPrefix(chart, "oci://"):
		return r.addPackage(release, remote, at), nil
	case !isURL && (!isNamed || repository == "" || repository == "." || repository == ".." || strings.Count(chart, "/") > 2):
		return nil, r.missingChart(release, local, field)
	}
	url := r.repositoryURL(repository)
	if isURL {
		url, name = "oci://", strings.TrimPrefix(chart, "oci://")
	}
	// In a registry, all but the last element of the name belongs to the repository's address.
	if dir := path.Dir(name); dir != "." && url != "" {
		url = strings.TrimSuffix(url, "/") + "/" + dir
	}
	name, tag, _ := strings.Cut(path.Base(name), ":")
	if !knowsVersion {
		url, version = "", "" // there is nothing to pull, but the chart may be in the checkout
	}
	return release.RemoteChart(field, url, name, cmp.Or(version, tag)), nil
}

// repositoryURL returns the address of one of the helmfile's repositories, or "" if that is not known.
func (r *release) repositoryURL(name string) string {
	for _, repository := range slices.Backward(r.settings.Items("repositories")) {
		if repository.Text("name") != name {
			continue
		}
		url, known := r.settle(repository.Field("url"))
		switch {
		case !known:
			return ""
		case repository.Bool("oci") && !strings.Contains(url, "://"):
			return "oci://" + url
		}
		return url
	}
	return ""
}

func (r *release) addPackage(release *deploy.Release, remote manifest.Remote, at manifest.Span) *deploy.Part {
	if file, ok := r.findRemote(remote); ok {
		return release.AddChart(file, at)
	}
	r.gaps, r.isUndecided = append(r.gaps, gap{at: at, what: "the chart " + remote.String(), missing: remote}), true
	return nil
}

func (r *release) missingChart(release *deploy.Release, local string, field tracing.Value) error {
	switch {
	case r.isOutside(local):
		release.Skip("its chart, %s, is outside the repository", field.Text())
		return nil
	case r.isMadeElsewhere(local):
		release.Skip("its chart, %s, is not in this checkout", field.Text())
		return nil
	}
	r.files = append(r.files, local)
	return failure(field.Span(), "there is no chart at %s", r.tree.Rel(local))
}

// addLocal adds a chart, or a directory that helmfile turns into one: a kustomization, or plain manifests.
func (r *release) addLocal(release *deploy.Release, dir string, at manifest.Span) *deploy.Part {
	switch {
	case !repo.IsDir(dir) || tree.IsFile(filepath.Join(dir, "Chart.yaml")):
		return release.AddChart(dir, at)
	case kustomize.FileIn(dir) != "":
		return release.AddKustomization(dir)
	}
	var files []string
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			r.lack(at, "%s, which cannot be listed", r.tree.Rel(file))
		case !entry.Type().IsRegular() || !hasFileName(file):
		case strings.HasSuffix(file, templateSuffix):
			r.lack(at, "the templated manifest %s", r.tree.Rel(file))
		default:
			files = append(files, file)
		}
		return nil
	})
	r.watches = append(r.watches, deploy.Watch{Dir: dir, Pattern: "**", OnlyRemoved: true})
	if len(files) == 0 {
		release.Skip("its chart, %s, holds no chart, kustomization or manifest in this checkout", r.tree.Rel(dir))
		return nil
	}
	return release.AddManifests(dir, files)
}
