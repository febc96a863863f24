package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A namespaceEntry moves objects to a namespace.
type namespaceEntry struct{ at place }

func (namespaceEntry) selects(s state) bool { return !s.ids[0].IsClusterScoped() }

func (e namespaceEntry) apply(object *yaml.Node) *yaml.Node {
	return yamlfile.With(object, []string{"metadata", "namespace"}, e.at.node())
}

func (e namespaceEntry) sets(path manifest.Path, _ *yaml.Node) (place, bool) {
	return e.at, slices.Equal(path, manifest.Path{"metadata", "namespace"})
}

// A renaming gives objects a prefix and a suffix. A name is still located in the base, which is where the object is.
type renaming struct{ prefix, suffix string }

func (r renaming) selects(state) bool { return r != renaming{} }

func (r renaming) apply(object *yaml.Node) *yaml.Node {
	return yamlfile.With(object, []string{"metadata", "name"}, stringNode(r.prefix+yamlfile.String(object, "metadata", "name")+r.suffix))
}

func (renaming) sets(manifest.Path, *yaml.Node) (place, bool) { return place{}, false }

// A metadataEntry adds labels or annotations.
type metadataEntry struct {
	// at holds the pairs, and key is "labels" or "annotations".
	at  place
	key string
	// templates and selectors say where the pairs go, beside the object's own metadata.
	templates, selectors bool
}

func (e metadataEntry) selects(state) bool { return !yamlfile.IsNull(e.at.node()) }

func (e metadataEntry) apply(object *yaml.Node) *yaml.Node {
	for key, value := range yamlfile.Fields(e.at.node()) {
		object = yamlfile.With(object, []string{"metadata", e.key, key.Value}, value)
	}
	return object
}

func (e metadataEntry) sets(path manifest.Path, _ *yaml.Node) (place, bool) {
	if len(path) < 3 {
		return place{}, false
	}
	pair, parent := e.at.field(path[len(path)-1]), path[len(path)-2]
	inMetadata := parent == e.key && path[len(path)-3] == "metadata" && (len(path) == 3 || e.templates)
	inSelector := e.selectors && (parent == "matchLabels" || parent == "selector")
	return pair, pair.node() != nil && (inMetadata || inSelector)
}

// A replicasEntry sets the replicas of the workloads of one name.
type replicasEntry struct{ at place }

func (e replicasEntry) selects(s state) bool {
	name := yamlfile.String(e.at.node(), "name")
	return slices.ContainsFunc(s.ids, func(id resid.ResId) bool {
		scalable := []string{"Deployment", "ReplicationController", "ReplicaSet", "StatefulSet", "Rollout"}
		return id.Name == name && slices.Contains(scalable, id.Kind)
	})
}

func (e replicasEntry) apply(object *yaml.Node) *yaml.Node {
	return yamlfile.With(object, []string{"spec", "replicas"}, e.at.field("count").node())
}

func (e replicasEntry) sets(path manifest.Path, _ *yaml.Node) (place, bool) {
	return e.at.field("count"), slices.Equal(path, manifest.Path{"spec", "replicas"})
}

func (e replicasEntry) rewrite(path manifest.Path, _, value *yaml.Node) (step, place, bool) {
	count, ok := e.sets(path, nil)
	return replicasEntry{count.with(value).parent()}, count, ok && value != nil
}

// An imageEntry changes the images of one name.
type imageEntry struct{ at place }

func (imageEntry) selects(s state) bool { return s.ids[0].Kind != crd.Kind }

func (e imageEntry) image() (image types.Image) {
	e.at.decode(&image)
	return image
}

func (e imageEntry) apply(object *yaml.Node) *yaml.Node {
	return filter(object, imagetag.LegacyFilter{ImageTag: e.image()})
}

func (e imageEntry) sets(path manifest.Path, object *yaml.Node) (place, bool) {
	if len(path) == 0 || path[len(path)-1] != "image" {
		return place{}, false
	}
	image := e.image()
	name := image.NewName
	if name == "" {
		name = image.Name
	}
	rest, ok := strings.CutPrefix(yamlfile.String(object, path...), name)
	if !ok || rest != "" && rest[0] != ':' && rest[0] != '@' {
		return place{}, false
	}
	for _, key := range []string{"digest", "newTag", "tagSuffix", "newName"} {
		if at := e.at.field(key); at.node() != nil {
			return at, true
		}
	}
	return place{}, false
}
