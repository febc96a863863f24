package operator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/podmap"
	"github.com/speclint/speclint/internal/suggest"
)

// pod builds a group's template: first from the paths, then with the patches, then with the defaults. The main container
// is the first.
func (s *scope) pod(pods podmap.Pods) *Value {
	pod := s.mustMatch("template", pods.Template)
	if pod.kind != yaml.MappingNode {
		if !pod.IsAbsent() {
			return pod // decoding it reports the type, or the placeholder
		}
		pod = &Value{Origin: pod.Origin, kind: yaml.MappingNode}
	}
	// Some operators take a whole Pod as the template.
	pod = pod.with(&Value{}, "apiVersion").with(&Value{}, "kind")
	pod = lay(pod, s.value(pods.Labels), replaceLists, "metadata", "labels")
	for _, name := range slices.Sorted(maps.Keys(pods.Fields)) {
		field := s.value(pods.Fields[name])
		s.checkField(name, pods.Fields[name], field)
		pod = lay(pod, field, replaceLists, "spec", name)
	}
	if s.group.Partial {
		pod = withMainContainer(pod, s.text(pods.Container))
	}
	resources := s.shouldMatch("resources", pods.Resources)
	pod = changeMain(pod, func(main *Value) *Value { return lay(main, resources, replaceLists, "resources") })
	for _, key := range slices.Sorted(maps.Keys(s.group.Selector)) {
		value := strings.ReplaceAll(s.group.Selector[key], "*", "x")
		pod = lay(pod, scalar(yaml.NodeTagString, value, Origin{}), replaceLists, "metadata", "labels", key)
	}
	pod = s.patch(pod, pods.Patches, func(v, patch *Value) *Value { return merge(v, patch, "", appendLists) })
	pod = s.patch(pod, pods.Defaults, func(v, defaults *Value) *Value { return fill(v, defaults, "") })
	if s.group.Partial {
		pod = withoutIdleContainers(pod)
	}
	return pod
}

// lay merges a value into v at a path.
func lay(v, over *Value, lists listRule, path ...string) *Value {
	if over.IsAbsent() && over.Object == nil {
		return v
	}
	return merge(v, nested(over, path...), "", lists)
}

// patch applies patches in order. Each sees the pod so far as pod, and its main container as container.
func (s *scope) patch(pod *Value, patches []podmap.Patch, combine func(v, patch *Value) *Value) *Value {
	for _, p := range patches {
		outer := s.with("pod", pod).with("container", pod.Get("spec", "containers", "0"))
		outer.repeat(p.Each, p.Condition, func(s *scope, because Origin) {
			if p.Labels != nil {
				pod = combine(pod, nested(s.expand(p.Labels, because), "metadata", "labels"))
			}
			if p.Spec != nil {
				pod = combine(pod, nested(s.expand(p.Spec, because), "spec"))
			}
			if p.Container != nil {
				pod = changeMain(pod, func(main *Value) *Value { return combine(main, s.expand(p.Container, because)) })
			}
			if p.Requires != nil {
				pod = require(pod, s.expand(p.Requires, because), because)
			}
		})
	}
	return pod
}

// withMainContainer puts the container of a name first, and adds it if there is none. Without a name, any container will do.
func withMainContainer(pod *Value, name string) *Value {
	listed := pod.Get("spec", "containers")
	if name == "" && len(listed.elements()) > 0 || !listed.IsAbsent() && listed.kind != yaml.SequenceNode {
		return pod
	}
	containers := slices.Clone(listed.elements())
	main := nested(scalar(yaml.NodeTagString, cmp.Or(name, "main"), Origin{}), "name")
	if at := indexOfName(containers, name); at >= 0 {
		main = containers[at]
		containers = slices.Delete(containers, at, at+1)
	}
	return pod.with(listOf(slices.Insert(containers, 0, main)...), "spec", "containers")
}

func changeMain(pod *Value, change func(main *Value) *Value) *Value {
	listed := pod.Get("spec", "containers")
	if listed.kind != yaml.SequenceNode || len(listed.parts()) == 0 {
		return pod
	}
	changed := listOf(slices.Concat([]*Value{change(listed.parts()[0])}, listed.parts()[1:])...)
	changed.Origin = listed.Origin
	return pod.with(changed, "spec", "containers")
}

// withoutIdleContainers leaves out the other containers that ask for nothing. Such an entry may only patch a container of
// the operator's, whose requests are unknown, so a quota must not refuse it for having none.
func withoutIdleContainers(pod *Value) *Value {
	for _, key := range []string{"containers", "initContainers"} {
		listed := pod.Get("spec", key)
		if listed.kind != yaml.SequenceNode {
			continue
		}
		var kept []*Value
		for i, c := range listed.parts() {
			if i == 0 && key == "containers" || len(c.Get("resources").parts())+len(c.Get("ports").parts()) > 0 {
				kept = append(kept, c)
			}
		}
		pod = pod.with(listOf(kept...), "spec", key)
	}
	return pod
}

// require adds a requirement to each term of the pod's required node affinity, since a node need only meet one term.
func require(pod, requirement *Value, because Origin) *Value {
	path := []string{"spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"}
	required, added := pod.Get(path...), nested(listOf(requirement), "matchExpressions")
	terms := []*Value{added}
	if stated := required.Get("nodeSelectorTerms").elements(); len(stated) > 0 {
		terms = nil
		for _, term := range stated {
			terms = append(terms, merge(term, added, "", appendLists))
		}
	} else {
		required = &Value{Origin: because}
	}
	return pod.with(required.with(listOf(terms...), "nodeSelectorTerms"), path...)
}

// checkField reports the path of a field that matches nothing, if the path is likely to be wrong. That a field is absent
// is no sign of that, since most are optional; a key beside it that is spelt nearly the same is.
func (s *scope) checkField(name, text string, field *Value) {
	e, err := parse(text)
	if text == "" || err != nil || !field.IsAbsent() || field.Object == nil || !e.isRequired() {
		return
	}
	holder := rootOf(field.Object)
	for _, key := range field.Path {
		next := holder.child(key)
		if next != nil {
			holder = next
			continue
		}
		if nearest, ok := suggest.Nearest(key, holder.keys); ok && isSlip(key, nearest) {
			s.group.Unmatched = append(s.group.Unmatched, Problem{
				At:      holder.below(nearest),
				Message: fmt.Sprintf("%s is mapped to %s, which matches nothing; did you mean %s for %s?", name, text, nearest, key),
			})
		}
		return
	}
}

// isSlip reports whether two keys differ only in their case and in one run of two letters. nodeSelector and ruleSelector,
// which differ in three, are two fields.
func isSlip(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 2 && len(b) <= 2
}
