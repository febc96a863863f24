package project

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// uncheckedChanges lists the changed files that go into a release which could not be rendered, such as the values of a chart
// that is not at hand. The release was unchecked before the change too, so nothing else would say that the change is.
func (c *comparison) uncheckedChanges(now *Rendered) []manifest.Skip {
	var skips []manifest.Skip
	for _, target := range now.Targets {
		for _, release := range now.targetFiles[target.Name].unchecked {
			for _, file := range c.changedInputs(release, c.before.targetFiles[target.Name].unchecked) {
				reason := fmt.Sprintf("its change goes into %s in %s, which could not be rendered", release.Name, target.Name)
				skips = append(skips, manifest.Skip{Path: file, Reason: reason, Unchecked: true})
			}
		}
	}
	return skips
}

// changedInputs returns the changed files of an unchecked release. It leaves out the file that declares the release, which is
// listed as unchecked already.
func (c *comparison) changedInputs(release render.Release, earlier []render.Release) []string {
	files := slices.Clone(release.Unrendered)
	loader := c.project.loader()
	for _, file := range c.changed {
		if loader.within(file, release.Unrendered) { // some are directories, as a plugin's source is
			files = append(files, file)
		}
	}
	// A chart or a patch can change the declaration, though the file that holds it is the same.
	i := slices.IndexFunc(earlier, func(was render.Release) bool { return was.Name == release.Name && was.Object != nil })
	if object := release.Object; object != nil {
		if i >= 0 {
			for _, path := range differingFields(earlier[i].Object.Node(), object.Node(), nil) {
				files = append(files, object.Locate(path).File)
			}
		}
		files = slices.DeleteFunc(files, func(file string) bool { return file == object.File })
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !c.differs(file) })
}

// differingFields returns the paths of the fields of now, which is at path, that are not as they were.
func differingFields(was, now *yaml.Node, path manifest.Path) []manifest.Path {
	if was != nil && yamlfile.Equal(was, now) {
		return nil
	}
	if now.Kind == yaml.ScalarNode && was != nil {
		// Inline values are YAML in a string, and each of their fields may come from another file.
		if before, after := parseMapping(was.Value), parseMapping(now.Value); after != nil {
			return differingFields(before, after, path.Field(yamlfile.InText(0)))
		}
	}
	var paths []manifest.Path
	for i, child := range now.Content {
		switch {
		case now.Kind == yaml.SequenceNode:
			below := path.Index(i)
			paths = append(paths, differingFields(yamlfile.Lookup(was, below[len(path)]), child, below)...)
		case i%2 == 1:
			key := now.Content[i-1].Value
			paths = append(paths, differingFields(yamlfile.Lookup(was, key), child, path.Field(key))...)
		}
	}
	if paths == nil { // a scalar, or a collection that has only lost something
		return []manifest.Path{path}
	}
	return paths
}

// parseMapping returns the mapping that a text holds, or nil.
func parseMapping(text string) *yaml.Node {
	documents, err := yamlfile.Parse("", []byte(text), yamlfile.Limits{})
	if err != nil || len(documents) == 0 || documents[0].Root.Kind != yaml.MappingNode {
		return nil
	}
	return documents[0].Root
}
