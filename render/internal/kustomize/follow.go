package kustomize

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// follow takes the path of a field in one version of an object, and returns the path of the same field in another version,
// as far as both have the field. Patches add, drop and reorder the items of lists, so an index cannot simply be kept.
func follow(path manifest.Path, from, to *yaml.Node) manifest.Path {
	var followed manifest.Path
	for _, step := range path {
		next := yamlfile.Lookup(from, step)
		if next != nil && from.Kind == yaml.SequenceNode {
			step = strconv.Itoa(sameItem(next, from, to))
		}
		from, to = next, yamlfile.Lookup(to, step)
		if to == nil {
			break
		}
		followed = append(followed, step)
	}
	return followed
}

// extend is like follow for a field that is to be written: the rest of path is kept, and an index past the end of a list
// stays past the end. It reports false if path leads into a list item that only from has.
func extend(path manifest.Path, from, to *yaml.Node) (manifest.Path, bool) {
	followed := follow(path, from, to)
	for i := len(followed); i < len(path); i++ {
		step := path[i]
		if list := yamlfile.Lookup(from, path[:i]...); list != nil && list.Kind == yaml.SequenceNode {
			if yamlfile.Lookup(list, step) != nil {
				return nil, false
			}
			step = strconv.Itoa(len(yamlfile.Items(yamlfile.Lookup(to, followed...))))
		}
		followed = append(followed, step)
	}
	return followed, true
}

// sameItem returns the index in the list to of an item of the list from, or -1.
func sameItem(item, from, to *yaml.Node) int {
	index, items := slices.Index(from.Content, item), yamlfile.Items(to)
	find := func(same func(*yaml.Node) bool) int {
		if index < len(items) && same(items[index]) {
			return index
		}
		return slices.IndexFunc(items, same)
	}
	if i := find(func(other *yaml.Node) bool { return yamlfile.Equal(item, other) }); i >= 0 {
		return i
	}
	// These are the keys by which Kubernetes merges lists. Those that go before name are of items that have one too.
	for _, key := range []string{"mountPath", "devicePath", "containerPort", "port", "name", "topologyKey", "ip"} {
		if value := yamlfile.String(item, key); value != "" {
			return find(func(other *yaml.Node) bool { return yamlfile.String(other, key) == value })
		}
	}
	if len(items) == len(from.Content) {
		return index
	}
	return -1
}
