package kustomize

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// An instance is one inclusion of a kustomization. Each has a directory of its own, named by its number,
// so that a base which is included twice is traced twice.
type instance struct {
	*Kustomization
	// own is the instance's copy of the kustomization's references, which plugins from a directory add to.
	own        references
	number     int
	parent     *instance
	components []*instance
	// spec is what kustomize reads. resourceSpans says where each of its resources is named.
	spec          types.Kustomization
	resourceSpans []manifest.Span
	resourceFiles [][]int
	pluginSteps   []step
}

// A source is an object that goes into the build, and the instance that lists it.
type source struct {
	resource
	instance *instance
}

func (i *instance) dir() string { return strconv.Itoa(i.number) }

// chartNamespace is the namespace of the nearest kustomization that sets one, which its charts inherit.
func (i *instance) chartNamespace() string {
	if i == nil {
		return ""
	}
	return cmp.Or(i.spec.Namespace, i.parent.chartNamespace())
}

// include adds a kustomization and all that it includes. It returns nil if that would never end.
func (b *build) include(ctx context.Context, ref reference, parent *instance) *instance {
	return b.instantiate(ctx, b.loader.Load(ref.path), ref, parent)
}

func (b *build) instantiate(ctx context.Context, k *Kustomization, ref reference, parent *instance) *instance {
	const kustomizationCost = 16 << 10
	if !b.admits(ref, parent) || !b.grow(kustomizationCost, cmp.Or(ref.at, k.start())) {
		return nil
	}
	in := &instance{Kustomization: k, own: k.references, number: len(b.instances), parent: parent, spec: k.spec}
	in.own.served, in.own.log, in.own.Bases, in.own.Files = slices.Clip(k.served), unitlog.Log{}, nil, nil
	b.instances = append(b.instances, in)
	b.log.Add(k.log)
	b.includeResources(ctx, in)
	in.spec.Components = nil
	for _, ref := range k.components {
		if component := b.include(ctx, ref, in); component != nil {
			in.components = append(in.components, component)
			in.spec.Components = append(in.spec.Components, "../"+component.dir())
		}
	}
	b.includePlugins(ctx, in)
	for _, c := range in.own.charts {
		in.addResource(b.addSources(in, b.renderChart(ctx, c, in.chartNamespace()), c.at), c.at)
	}
	b.log.Add(in.own.log)
	return in
}

// admits refuses a cycle of kustomizations. Like kustomize, it also refuses a base whose directory contains the
// kustomization that includes it.
func (b *build) admits(ref reference, parent *instance) bool {
	chain := []string{b.loader.tree.Rel(ref.path)}
	for in := parent; in != nil; in = in.parent {
		chain = slices.Insert(chain, 0, b.loader.tree.Rel(in.Dir))
		switch {
		case in.generated:
			continue
		case in.Dir == ref.path:
			b.log.Fail(ref.at, "these kustomizations include each other in a cycle: %s", strings.Join(chain, " → "))
		case repo.Contains(ref.path, in.Dir):
			b.log.Fail(ref.at, "kustomize takes this for a cycle, because %s lies inside %s; move the base beside it", chain[0],
				chain[len(chain)-1])
		default:
			continue
		}
		return false
	}
	return true
}

// grow counts input against the limit on output. Bases that each include the next twice would double it at every level.
func (b *build) grow(bytes int, at manifest.Span) bool {
	limit := b.loader.charts.Limits.Output
	if b.size <= limit && b.size+int64(bytes) > limit {
		b.log.Fail(at, "with all that it includes, the kustomization is larger than the limit of %s for a unit", yamlfile.Size(limit))
	}
	b.size += int64(bytes)
	return b.size <= limit
}

func (i *instance) addResource(entry string, at manifest.Span) {
	i.spec.Resources, i.resourceSpans = append(i.spec.Resources, entry), append(i.resourceSpans, at)
}

func (b *build) includeResources(ctx context.Context, in *instance) {
	in.spec.Resources = nil
	for _, ref := range in.resources {
		if ref.isDir {
			if base := b.include(ctx, ref, in); base != nil {
				in.addResource("../"+base.dir(), ref.at)
			}
			continue
		}
		file := b.loader.resourceFile(ref.path)
		if file.err != nil {
			b.log.Fail(ref.at, "cannot read %s: %v", b.loader.tree.Rel(ref.path), file.err)
		}
		b.log.Problems = append(b.log.Problems, file.problems...)
		in.addResource(b.addSources(in, file.resources, ref.at), ref.at)
	}
	if len(in.objects) > 0 {
		given := make([]resource, len(in.objects))
		for i, object := range in.objects {
			given[i] = resource{object, object.YAML()}
		}
		in.addResource(b.addSources(in, given, in.start()), in.start())
	}
}

// addSources returns the name of a file that will hold resources.
func (b *build) addSources(in *instance, resources []resource, at manifest.Span) string {
	var numbers []int
	for _, r := range resources {
		if b.grow(len(r.text), at) {
			numbers = append(numbers, len(b.sources))
			b.sources = append(b.sources, source{r, in})
		}
	}
	in.resourceFiles = append(in.resourceFiles, numbers)
	return resourceFileName(len(in.resourceFiles) - 1)
}

func resourceFileName(i int) string { return fmt.Sprintf("resources-%d.yaml", i) }

// includePlugins writes every plugin's configuration into the kustomization, so that kustomize reads none unchecked.
func (b *build) includePlugins(ctx context.Context, in *instance) {
	configs := map[role][]string{}
	for _, entry := range in.plugins {
		plugins := entry.plugins
		if entry.dir.isDir {
			plugins = in.own.checkPlugins(b.buildConfigs(ctx, entry, in), entry.role)
		}
		for _, p := range plugins {
			configs[entry.role] = append(configs[entry.role], p.config)
			in.pluginSteps = append(in.pluginSteps, p.steps...)
		}
	}
	in.spec.Generators, in.spec.Transformers, in.spec.Validators = configs[generatorRole], configs[transformerRole], configs[validatorRole]
}

// buildConfigs builds a kustomization whose objects configure plugins.
func (b *build) buildConfigs(ctx context.Context, entry pluginEntry, parent *instance) []yamlfile.Document {
	inner := &build{loader: b.loader, cluster: b.cluster, files: newFileSystem(b.loader.tree.Root), size: b.size}
	var configs []yamlfile.Document
	for _, object := range inner.objects(ctx, inner.include(ctx, entry.dir, parent)) {
		configs = append(configs, entry.at.document.Pin(object.Node(), entry.at.path...))
	}
	b.log.Add(inner.log)
	b.size = inner.size
	return configs
}
