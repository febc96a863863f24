package kustomize

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
)

// These match kustomize's errors for an entry whose object is missing. The last group is the object's name.
var (
	nothingToMerge = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`Kind:"(ConfigMap|Secret)".*?, Name:"([^"]*)".* does not exist; cannot merge or replace`)
	})
	nothingToScale = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`resource with name (\S+) does not match a config`) })
)

// runWithoutOrphans builds the root. If resources have been left out, an entry may be meant for one of them: a generator that
// merges into it, or a count of its replicas. Such an entry is dropped, so that the other objects are still checked.
func (b *build) runWithoutOrphans(ctx context.Context, root *instance) ([][]byte, error) {
	for {
		output, err := b.run(ctx, b.files, root)
		if err == nil || !b.isIncomplete() {
			return output, err
		}
		in, cause := b.innermost(root, err)
		if !in.dropOrphan(cause) {
			return nil, err
		}
		b.files.writeKustomization(in.dir(), in.spec)
	}
}

// dropOrphan removes the entry that an error blames for naming a missing object, and reports whether there was one.
func (i *instance) dropOrphan(cause string) bool {
	spec := &i.spec
	count := func() int { return len(spec.ConfigMapGenerator) + len(spec.SecretGenerator) + len(spec.Replicas) }
	before := count()
	if match := nothingToMerge().FindStringSubmatch(cause); match != nil {
		isOrphan := func(kind string, entry types.GeneratorArgs) bool {
			return kind == match[1] && entry.Name == match[2] && (entry.Behavior == "merge" || entry.Behavior == "replace")
		}
		spec.ConfigMapGenerator = slices.DeleteFunc(slices.Clone(spec.ConfigMapGenerator), func(entry types.ConfigMapArgs) bool {
			return isOrphan("ConfigMap", entry.GeneratorArgs)
		})
		spec.SecretGenerator = slices.DeleteFunc(slices.Clone(spec.SecretGenerator), func(entry types.SecretArgs) bool {
			return isOrphan("Secret", entry.GeneratorArgs)
		})
	}
	if match := nothingToScale().FindStringSubmatch(cause); match != nil {
		spec.Replicas = slices.DeleteFunc(slices.Clone(spec.Replicas), func(entry types.Replica) bool { return entry.Name == match[1] })
	}
	return count() < before
}
