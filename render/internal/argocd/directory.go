package argocd

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gobwas/glob"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
)

// skipMarker in a file makes Argo CD pass over it.
const skipMarker = "+argocd:skip-file-rendering"

// addManifests adds the files of a directory source.
func (a *application) addManifests(source tracing.Value, checkout deploy.Checkout) {
	settings, dir := source.Field("directory"), checkout.Path
	included, excluded := a.filePattern(settings.Field("include"), true), a.filePattern(settings.Field("exclude"), false)
	extensions, watched := []string{".yaml", ".yml", ".json", ".jsonnet"}, "*.{yaml,yml,json,jsonnet}"
	if settings.Bool("recurse") {
		watched = "**/" + watched
	}
	a.Watches = append(a.Watches, deploy.Watch{Dir: dir, Pattern: watched, OnlyRemoved: true})
	var files, jsonnet []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		relative, _ := filepath.Rel(dir, path) // the walk stays below dir
		switch {
		case err != nil:
			a.Skip("%s cannot be listed: %v", a.Tree.Rel(path), tree.Cause(err))
		case entry.IsDir() && path != dir && (!settings.Bool("recurse") || entry.Name() == ".git"):
			return filepath.SkipDir
		case entry.IsDir(), !included(relative), excluded(relative), a.Excluded(path), checkout.Tree.Ignored(path, false):
		case !slices.Contains(extensions, filepath.Ext(path)) && !settings.Bool("disableExtensionFilter"):
		case filepath.Ext(path) == ".jsonnet":
			jsonnet = append(jsonnet, path)
		default:
			files = append(files, a.manifestFile(path, checkout)...)
		}
		return nil
	})
	for _, file := range jsonnet {
		a.Reads = append(a.Reads, file)
		a.Skip("%s is Jsonnet, which speclint does not evaluate", a.Tree.Rel(file))
	}
	if len(files) > 0 || a.Excluded(dir) {
		a.AddManifests(dir, files).Namespace = a.namespace()
	} else if len(jsonnet) == 0 {
		a.Skip("its path, %s, holds no manifest that Argo CD would read without a plugin", source.Text("path"))
	}
}

// manifestFile returns where a file leads, unless Argo CD would pass over it.
func (a *application) manifestFile(path string, checkout deploy.Checkout) []string {
	target, err := checkout.Tree.Resolve(path)
	if err != nil {
		a.Skip("the link %s is not followed: %v", a.Tree.Rel(path), err)
		return nil
	}
	data, _ := checkout.Tree.ReadFile(target) // a file that cannot be read is reported when the part is rendered
	if !tree.IsFile(target) || strings.Contains(yamlfile.Text(data), skipMarker) {
		a.Reads = append(a.Reads, target)
		return nil
	}
	return []string{target}
}

// filePattern returns the test for include or exclude, in which * also matches a slash. If there is none, the test gives otherwise.
func (a *application) filePattern(pattern tracing.Value, otherwise bool) func(relative string) bool {
	if pattern.Text() == "" {
		return func(string) bool { return otherwise }
	}
	compiled, err := glob.Compile(pattern.Text())
	if err != nil {
		a.Fail(pattern.Span(), "%q is not a valid pattern", pattern.Text())
		return func(string) bool { return false }
	}
	return func(relative string) bool { return compiled.Match(filepath.ToSlash(relative)) }
}

// addKustomization adds a kustomization with the source's overrides, which Argo CD writes into its file.
func (a *application) addKustomization(source tracing.Value, checkout deploy.Checkout) {
	settings := source.Field("kustomize")
	overrides := tracing.Value{Tracer: settings.Tracer}
	for _, key := range []string{"namePrefix", "nameSuffix", "namespace"} {
		if settings.Text(key) != "" {
			overrides = overrides.With(settings.Field(key), key)
		}
	}
	for _, image := range settings.Items("images") {
		overrides = overrides.Append(imageEntry(a.expandValue(image, source)), "images")
	}
	for _, replicas := range settings.Items("replicas") {
		overrides = overrides.Append(a.replicasEntry(replicas), "replicas")
	}
	for _, patch := range settings.Items("patches") {
		overrides = overrides.Append(patch, "patches")
	}
	for _, component := range settings.Items("components") {
		dir := tree.Join(checkout.Path, component.Text())
		a.Reads = append(a.Reads, dir)
		if !settings.Bool("ignoreMissingComponents") || repo.IsDir(dir) {
			overrides = overrides.Append(component, "components")
		}
	}
	overrides = a.withCommonMetadata(overrides, source)
	part := a.AddKustomization(checkout.Path)
	part.Namespace = a.namespace()
	if !overrides.IsNull() {
		part.Overrides = []tracing.Value{overrides}
	}
	a.noteVariant(part)
}

func (a *application) withCommonMetadata(overrides, source tracing.Value) tracing.Value {
	settings := source.Field("kustomize")
	for key, value := range settings.Field("commonAnnotations").Fields() {
		if settings.Bool("commonAnnotationsEnvsubst") {
			value = a.expandValue(value, source)
		}
		overrides = overrides.With(value, "commonAnnotations", key)
	}
	labels := settings.Field("commonLabels")
	for key, value := range settings.Field("commonLabels").Fields() {
		labels = labels.With(a.expandValue(value, source), key)
	}
	switch {
	case labels.IsNull():
		return overrides
	case settings.Bool("labelWithoutSelector"):
		entry := labels.Derive(map[string]bool{"includeTemplates": settings.Bool("labelIncludeTemplates")})
		return overrides.Append(entry.With(labels, "pairs"), "labels")
	}
	return overrides.With(labels, "commonLabels")
}

// imageEntry turns [NAME=]IMAGE[:TAG][@DIGEST] into an entry of a kustomization's images.
func imageEntry(image tracing.Value) tracing.Value {
	name, reference, renamed := strings.Cut(image.Text(), "=")
	if !renamed {
		reference = name
	}
	entry := map[string]string{}
	reference, digest, _ := strings.Cut(reference, "@")
	if digest != "" {
		entry["digest"] = digest
	}
	// A colon before the last slash is that of a registry's port.
	if colon := strings.LastIndexByte(reference, ':'); colon > strings.LastIndexByte(reference, '/') {
		reference, entry["newTag"] = reference[:colon], reference[colon+1:]
	}
	entry["name"] = reference
	if renamed {
		entry["name"], entry["newName"] = name, reference
	}
	return image.Derive(entry)
}

// replicasEntry returns an entry of a kustomization's replicas. Argo CD takes the count as a number or as a string.
func (a *application) replicasEntry(replicas tracing.Value) tracing.Value {
	count := replicas.Field("count")
	number, err := strconv.Atoi(count.Text())
	if err != nil {
		a.Fail(count.Span(), "the count of replicas is %q; write a whole number", count.Text())
	}
	if count.JSON() != count.Text() {
		return replicas.With(count.Derive(number), "count")
	}
	return replicas
}
