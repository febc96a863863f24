package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A step is one thing that a kustomization does to its objects: a patch, one operation of a JSON patch, or an entry such
// as replicas. The tracer plays the steps again on a single object, to learn which of them set a field.
type step interface {
	selects(s state) bool
	// apply returns the object after the step. It need only get right what later steps select by or mention.
	apply(object *yaml.Node) *yaml.Node
	// sets returns where the step sets the field at path of the object that it has made, if it does.
	sets(path manifest.Path, object *yaml.Node) (place, bool)
}

// A state is an object between two steps.
type state struct {
	object *yaml.Node
	// ids are those that the object has had, the first one first.
	ids []resid.ResId
}

func (s state) after(object *yaml.Node) state {
	id := idOf(object)
	if len(s.ids) > 0 && s.ids[len(s.ids)-1] == id {
		return state{object, s.ids}
	}
	return state{object, append(slices.Clip(s.ids), id)}
}

func idOf(object *yaml.Node) resid.ResId {
	group, version := resid.ParseGroupVersion(yamlfile.String(object, "apiVersion"))
	gvk := resid.NewGvk(group, version, yamlfile.String(object, "kind"))
	return resid.NewResIdWithNamespace(gvk, yamlfile.String(object, "metadata", "name"), yamlfile.String(object, "metadata", "namespace"))
}

// matches reports whether a patch's target selects the object, by its first or its present name and namespace.
func (s state) matches(target *types.Selector) bool {
	regex, err := types.NewSelectorRegex(target)
	first, now := s.ids[0], s.ids[len(s.ids)-1]
	return err == nil && regex.MatchGvk(now.Gvk) && s.matchesMetadata(target) &&
		(regex.MatchName(first.Name) || regex.MatchName(now.Name)) &&
		(regex.MatchNamespace(first.EffectiveNamespace()) || regex.MatchNamespace(now.EffectiveNamespace()))
}

func (s state) matchesMetadata(target *types.Selector) bool {
	node := yaml.NewRNode(s.object)
	labels, _ := node.MatchesLabelSelector(target.LabelSelector)
	annotations, _ := node.MatchesAnnotationSelector(target.AnnotationSelector)
	return labels && annotations
}

// readSteps returns the kustomization's steps, in the order in which kustomize takes them.
//
//nolint:staticcheck // kustomize still applies its deprecated fields
func (k *Kustomization) readSteps() []step {
	spec := &k.spec
	steps := k.mergePatchList(spec.PatchesStrategicMerge, k.at("patchesStrategicMerge"))
	k.lenientPatches = targeted(steps, nil)
	for i := range spec.Patches {
		patch := &spec.Patches[i]
		added := k.patch(patch, k.at("patches").index(i))
		steps = append(steps, added...)
		if patch.Target != nil {
			k.lenientPatches = append(k.lenientPatches, *patch)
		} else {
			k.lenientPatches = append(k.lenientPatches, targeted(added, patch.Options)...)
		}
	}
	if spec.Namespace != "" {
		steps = append(steps, namespaceEntry{at: k.at("namespace")})
	}
	steps = append(steps, renaming{prefix: spec.NamePrefix, suffix: spec.NameSuffix})
	for i, label := range spec.Labels {
		steps = append(steps, metadataEntry{
			at: k.at("labels").index(i).field("pairs"), key: "labels",
			templates: label.IncludeTemplates || label.IncludeSelectors, selectors: label.IncludeSelectors,
		})
	}
	steps = append(steps,
		metadataEntry{at: k.at("commonLabels"), key: "labels", templates: true, selectors: true},
		metadataEntry{at: k.at("commonAnnotations"), key: "annotations", templates: true})
	for i := range spec.PatchesJson6902 {
		steps = append(steps, k.patch(&spec.PatchesJson6902[i], k.at("patchesJson6902").index(i))...)
	}
	for i := range spec.Replicas {
		steps = append(steps, replicasEntry{at: k.at("replicas").index(i)})
	}
	for i := range spec.Images {
		steps = append(steps, imageEntry{at: k.at("images").index(i)})
	}
	for i := range spec.ImageTags {
		steps = append(steps, imageEntry{at: k.at("imageTags").index(i)})
	}
	return append(steps, k.replacementSteps(spec.Replacements, k.at("replacements"))...)
}

// builtinSteps returns the step of a built-in transformer that does what an entry of a kustomization does.
func builtinSteps(at place, kind string) []step {
	switch kind {
	case "NamespaceTransformer":
		return []step{namespaceEntry{at: at.field("metadata", "namespace")}}
	case "PrefixTransformer", "SuffixTransformer", "PrefixSuffixTransformer":
		return []step{renaming{prefix: yamlfile.String(at.node(), "prefix"), suffix: yamlfile.String(at.node(), "suffix")}}
	case "LabelTransformer":
		return []step{metadataEntry{at: at.field("labels"), key: "labels"}}
	case "AnnotationsTransformer":
		return []step{metadataEntry{at: at.field("annotations"), key: "annotations"}}
	case "ReplicaCountTransformer":
		return []step{replicasEntry{at: at.field("replica")}}
	case "ImageTagTransformer":
		return []step{imageEntry{at: at.field("imageTag")}}
	}
	return nil
}

// allSteps returns what an instance does to the objects that it is given: its components' steps, then its own.
// With after set, it leaves out the components up to that one.
func (i *instance) allSteps(after *instance) []step {
	var steps []step
	for _, component := range i.components[slices.Index(i.components, after)+1:] {
		steps = append(steps, component.allSteps(nil)...)
	}
	return slices.Concat(steps, i.steps, i.pluginSteps)
}

// stepsFrom returns every step that the resources of an instance go through.
func stepsFrom(in *instance) []step {
	var steps []step
	for child := (*instance)(nil); in != nil; child, in = in, in.parent {
		steps = append(steps, in.allSteps(child)...)
	}
	return steps
}
