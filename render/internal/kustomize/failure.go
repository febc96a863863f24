package kustomize

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/speclint/speclint/render/manifest"
)

// explain reports a failed build on the entry that causes it.
func (b *build) explain(ctx context.Context, root *instance, err error) {
	if errors.Is(err, context.DeadlineExceeded) {
		b.log.Fail(root.start(), "the build took longer than the limit of %v for a unit", b.loader.charts.Limits.Time)
		return
	}
	in, cause := b.innermost(root, err)
	if match := nothingToMerge().FindStringSubmatch(cause); match != nil {
		cause = fmt.Sprintf("no base has the %s %s for this generator to merge into or replace", match[1], match[2])
	}
	if b.isIncomplete() {
		b.log.LeaveOut(root.start(), "this kustomization is not checked, since it does not build without what is left out: %s", cause)
		return
	}
	b.log.Fail(b.blame(ctx, root, in, err), "%s", cause)
}

// innermost returns the instance in which a build failed, and kustomize's words without their many wrappers.
func (b *build) innermost(root *instance, err error) (*instance, string) {
	in, message := root, err.Error()
	wrapper := regexp.MustCompile(`of path '[^']*` + virtualDir + `[/\\]+(\d+)': |from path '[^']*': |for path '[^']*` + virtualDir +
		`[/\\]+(\d+)': `)
	quoted := 0
	if all := wrapper.FindAllStringSubmatchIndex(message, -1); all != nil {
		for _, match := range wrapper.FindAllStringSubmatch(message, -1) {
			if number, err := strconv.Atoi(match[1] + match[2]); err == nil && number < len(b.instances) {
				in = b.instances[number]
			}
		}
		end := all[len(all)-1][1]
		quoted, message = strings.Count(message[:end], "accumulateDirectory: "), message[end:]
	}
	// An error in a component is quoted once for each level.
	for range quoted {
		if unquoted, err := strconv.Unquote(`"` + message); err == nil {
			message = unquoted
		}
	}
	inResource := regexp.MustCompile(`(?s)^accumulating resources: accumulation err='(.*)': must build at directory`)
	if match := inResource.FindStringSubmatch(message); match != nil {
		message = match[1]
	}
	noise := regexp.MustCompile(`(?s)accumulating (resources|components)( from '[^']*')?: |merging resources from '[^']*': |` +
		`merging from generator &\{.*?\}: |` +
		"trouble configuring builtin \\w+ with config: `.*`: |" + `'?[^ ']*` + virtualDir + `[/\\]+\d+'?|\.\[noGrp\]|\.?\[noNs\]`)
	served := regexp.MustCompile(`"\d+/`)
	return in, strings.Join(strings.Fields(served.ReplaceAllString(noise.ReplaceAllString(message, ""), `"`)), " ")
}

// An entryList is one of a kustomization's lists, which can be cut short.
type entryList struct {
	length int
	cut    func(length int)
	span   func(i int) manifest.Span
}

// entryLists returns the lists of spec in the order in which kustomize applies them.
//
//nolint:staticcheck // kustomize still applies its deprecated fields
func entryLists(in *instance, spec *types.Kustomization) []entryList {
	resources := listOf(in, "resources", &spec.Resources)
	resources.span = func(i int) manifest.Span { return in.resourceSpans[i] }
	transformers := listOf(in, "transformers", &spec.Transformers)
	transformers.span = func(int) manifest.Span { return in.at("transformers").span() }
	return []entryList{
		resources,
		listOf(in, "configMapGenerator", &spec.ConfigMapGenerator),
		listOf(in, "secretGenerator", &spec.SecretGenerator),
		listOf(in, "components", &spec.Components),
		listOf(in, "patchesStrategicMerge", &spec.PatchesStrategicMerge),
		listOf(in, "patches", &spec.Patches),
		listOf(in, "patchesJson6902", &spec.PatchesJson6902),
		listOf(in, "replicas", &spec.Replicas),
		listOf(in, "images", &spec.Images),
		listOf(in, "replacements", &spec.Replacements),
		transformers,
		listOf(in, "vars", &spec.Vars),
	}
}

func listOf[T any](in *instance, key string, list *[]T) entryList {
	return entryList{
		length: len(*list),
		cut:    func(length int) { *list = (*list)[:length] },
		span:   func(i int) manifest.Span { return in.at(key).index(i).span() },
	}
}

// blame finds the entry of an instance that causes a failure, by building again with fewer and fewer of them.
// kustomize's messages name no line, and often no file.
func (b *build) blame(ctx context.Context, root, in *instance, failure error) manifest.Span {
	var spans []manifest.Span
	for _, list := range entryLists(in, &in.spec) {
		for i := range list.length {
			spans = append(spans, list.span(i))
		}
	}
	needed := sort.Search(len(spans), func(keep int) bool {
		spec, files := in.spec, b.files.clone()
		for _, list := range entryLists(in, &spec) {
			list.cut(min(keep, list.length))
			keep -= min(keep, list.length)
		}
		files.writeKustomization(in.dir(), spec)
		_, err := b.run(ctx, files, root)
		return err != nil && err.Error() == failure.Error()
	})
	return slices.Insert(spans, 0, in.start())[needed]
}
