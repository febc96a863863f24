// Package operator works out which pods an operator makes for a custom resource, from a mapping in the format of package
// podmap. It holds the mappings of well-known operators. Every value keeps the field that it came from, so that a finding
// about a pod can point into the custom resource.
package operator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/podmap"
	"github.com/speclint/speclint/render/manifest"
)

// A Group is a set of identical pods that an operator makes.
type Group struct {
	Like, Name, Owner string
	// Selector has labels that identify the pods. A * in a value stands for what the operator makes up.
	Selector map[string]string
	// At is the part of the resource that describes the group.
	At Origin
	// Pod is a PodTemplateSpec. Partial is set if the operator adds to it in ways that the mapping leaves out.
	Pod     *Value
	Partial bool
	// Replicas, MaxReplicas and Strategy may be absent.
	Replicas, MaxReplicas, Strategy *Value
	// Ordered is nil if the mapping does not say.
	Ordered *bool
	Claims  []Claim
	// Budgets are PodDisruptionBudgetSpecs.
	Budgets []*Value

	// Problem says why the group cannot be placed. The other fields may then be incomplete.
	Problem *Problem
	// MissingParent is set if the group takes settings from a resource that is not linted with it.
	MissingParent *Problem
	// Unmatched has the paths that match nothing, but without which the group can still be placed.
	Unmatched []Problem
}

// A Claim is a PersistentVolumeClaim that each pod of a group has to itself.
type Claim struct {
	Name, Names string
	Spec        *Value
}

// A Problem is a reason why a resource is not checked, or not in full.
type Problem struct {
	At      Origin
	Message string
	// Placeholder is set when the cause is a value that another tool fills in later.
	Placeholder bool
}

// maxShards keeps one number in a manifest from making groups without end.
const maxShards = 1000

// Groups returns the pods that a resource makes. find returns the linted resource of the same API group and namespace that
// has a kind and a name, or nil.
func Groups(kind *podmap.Kind, object *manifest.Object, namespace string, find func(kind, name string) *manifest.Object) []*Group {
	if kind.NoPods {
		return nil
	}
	var groups []*Group
	for _, pods := range groupsOf(kind) {
		outer := &scope{group: &Group{}, object: rootOf(object), bound: map[string]*Value{}, lets: pods.Let}
		outer.bound["namespace"] = scalar(yaml.NodeTagString, namespace, Origin{})
		outer.findParent(kind.Parent, find)
		for _, s := range outer.items(pods) {
			groups = append(groups, s.shards(pods)...)
		}
		if outer.group.Problem != nil {
			groups = append(groups, outer.unplaced(pods))
		}
	}
	return groups
}

func rootOf(object *manifest.Object) *Value { return valueOf(object.Node(), Origin{Object: object}) }

// groupsOf returns the groups of a kind, each with the keys that the kind gives for all.
func groupsOf(kind *podmap.Kind) []podmap.Pods {
	if len(kind.Groups) == 0 {
		return []podmap.Pods{kind.Pods}
	}
	groups, all := slices.Clone(kind.Groups), kind.Pods
	for i := range groups {
		g := &groups[i]
		for own, common := range map[*string]string{
			&g.When: all.When, &g.Unless: all.Unless, &g.At: all.At, &g.Times: all.Times, &g.Like: all.Like, &g.Name: all.Name,
			&g.Owner: all.Owner, &g.Replicas: all.Replicas, &g.MaxReplicas: all.MaxReplicas, &g.Ordered: all.Ordered,
			&g.Template: all.Template, &g.Container: all.Container, &g.Labels: all.Labels, &g.Resources: all.Resources,
		} {
			*own = cmp.Or(*own, common)
		}
		g.Strategy, g.Partial = cmp.Or(g.Strategy, all.Strategy), g.Partial || all.Partial
		g.Let, g.Selector, g.Fields = overlay(all.Let, g.Let), overlay(all.Selector, g.Selector), overlay(all.Fields, g.Fields)
		g.Patches, g.Defaults = slices.Concat(all.Patches, g.Patches), slices.Concat(all.Defaults, g.Defaults)
		g.Claims, g.Budgets = slices.Concat(all.Claims, g.Claims), slices.Concat(all.Budgets, g.Budgets)
		g.Unchecked = slices.Concat(all.Unchecked, g.Unchecked)
	}
	return groups
}

func overlay(under, over map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}

func (s *scope) findParent(parent podmap.Parent, find func(kind, name string) *manifest.Object) {
	if len(parent.Kinds) == 0 {
		return
	}
	name := s.value(parent.Name)
	s.bound["parent"] = &Value{kind: yaml.MappingNode}
	for _, kind := range parent.Kinds {
		if object := find(kind, name.Text()); object != nil {
			s.bound["parent"] = rootOf(object)
			return
		}
	}
	if name.Text() != "" {
		s.missingParent = &Problem{At: name.Origin, Message: parent.Kinds[0] + "/" + name.Text()}
	}
}

// items returns a scope for each place at which the resource describes the group.
func (s *scope) items(pods podmap.Pods) []*scope {
	if pods.At == "" {
		return []*scope{s}
	}
	var scopes []*scope
	for _, item := range s.mustMatch("at", pods.At).elements() {
		scopes = append(scopes, s.with("item", item))
	}
	return scopes
}

// fresh returns the scope of a new group: that of the shard with an index.
func (s *scope) fresh(index int) *scope {
	inner := s.with("index", scalar(yaml.NodeTagInt, strconv.Itoa(index), Origin{}))
	inner.group = &Group{}
	return inner
}

// shards returns a group for each shard that times asks for, or none if the condition of the pods does not hold.
func (s *scope) shards(pods podmap.Pods) []*Group {
	s = s.fresh(0)
	_, applies := s.test(pods.Condition)
	shards := 1
	if applies && pods.Times != "" {
		times := s.count("times", pods.Times)
		shards, _ = strconv.Atoi(times.Text())
		if shards > maxShards {
			s.fail(Problem{At: times.Origin, Message: fmt.Sprintf("%d shards are more than the limit of %d", shards, maxShards)})
		}
	}
	if s.group.Problem != nil {
		return []*Group{s.unplaced(pods)}
	}
	var groups []*Group
	for index := 0; applies && index < max(1, shards); index++ {
		groups = append(groups, s.fresh(index).evaluate(pods))
	}
	return groups
}

// unplaced returns the group of a scope that has failed before its pods could be worked out.
func (s *scope) unplaced(pods podmap.Pods) *Group {
	absent := &Value{}
	return &Group{
		Like: pods.Like, At: s.object.Get("spec").Origin, Problem: s.group.Problem, Partial: true,
		Pod: absent, Replicas: absent, MaxReplicas: absent, Strategy: absent,
	}
}

func (s *scope) evaluate(pods podmap.Pods) *Group {
	g := s.group
	for _, unchecked := range pods.Unchecked {
		// The reason says more than that the setting holds a placeholder, which the test may have found.
		if at, ok := s.test(unchecked.Condition); ok {
			g.Problem = &Problem{At: at, Message: unchecked.Reason}
		}
	}
	g.Like, g.Name, g.Owner, g.At = pods.Like, s.text(pods.Name), s.text(pods.Owner), s.object.Get("spec").Origin
	if item, ok := s.bound["item"]; ok && item.Object == s.object.Object {
		g.At = item.Origin
	}
	g.Selector = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(pods.Selector)) {
		g.Selector[s.text(key)] = s.text(pods.Selector[key])
	}
	if g.Like == "DaemonSet" {
		pods.Replicas, pods.MaxReplicas = "", ""
	}
	g.Replicas, g.MaxReplicas = s.count("replicas", pods.Replicas), asNumber(s.shouldMatch("max-replicas", pods.MaxReplicas))
	if pods.Ordered != "" {
		g.Ordered = new(s.value(pods.Ordered).isTrue())
	}
	g.Strategy = s.expand(pods.Strategy, Origin{})
	g.Partial = pods.Partial || pods.Template == "" || pods.Container != ""
	g.Pod = s.pod(pods)
	for _, claim := range pods.Claims {
		s.repeat(claim.Each, claim.Condition, func(s *scope, because Origin) {
			spec := s.expand(claim.Spec, Origin{})
			g.Claims = append(g.Claims, Claim{s.text(claim.Name), s.text(claim.Names), spec.orFrom(because)})
		})
	}
	for _, budget := range pods.Budgets {
		s.repeat("", budget.Condition, func(s *scope, because Origin) { g.Budgets = append(g.Budgets, s.expand(budget.Spec, because)) })
	}
	return g
}

// orFrom returns the value with the given origin, if it has none.
func (v *Value) orFrom(origin Origin) *Value {
	if v.Object != nil {
		return v
	}
	attributed := *v
	attributed.Origin = origin
	return &attributed
}

// count evaluates a number without which the group cannot be placed.
func (s *scope) count(key, text string) *Value {
	v := s.mustMatch(key, text)
	s.refusePlaceholder(v)
	return asNumber(v)
}

// asNumber turns a string of digits, as an annotation holds, into a number. It returns any other value as it is.
func asNumber(v *Value) *Value {
	if _, err := strconv.Atoi(v.Text()); err != nil {
		return v
	}
	return scalar(yaml.NodeTagInt, v.Text(), v.Origin)
}
