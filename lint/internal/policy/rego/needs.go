package rego

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/policy"
)

// The words of a rule's needs that are about the cluster. Any other is a key of the object, or a kind in its unit.
const (
	needsInventory = "INVENTORY"
	needsVersion   = "VERSION"
)

// selectRules returns, by Subject.Index, the rules that accept each chosen subject and whose needs it meets. It also
// returns the files of the built-in ones. Most rules are about a field that most objects lack, and are then neither
// run nor compiled.
func (u *Unit) selectRules(all []*nativeRule) (bySubject [][]*nativeRule, files []string) {
	c := u.cluster.of
	inUnit := map[string]bool{needsInventory: !c.Assumed, needsVersion: c.Kubernetes != ""}
	for _, s := range u.Subjects {
		inUnit[s.Kind] = true
	}
	byType := map[policy.Type][]*nativeRule{}
	for _, s := range u.Chosen {
		if _, known := byType[s.Type()]; !known {
			byType[s.Type()] = slices.DeleteFunc(slices.Clone(all), func(n *nativeRule) bool { return !n.accepts(s.Type()) })
		}
	}
	selected := parallel.Map(u.Chosen, func(s *policy.Subject) []*nativeRule { return withNeedsMet(byType[s.Type()], s, inUnit) })
	bySubject = make([][]*nativeRule, len(u.Subjects))
	used := map[string]bool{}
	for i, s := range u.Chosen {
		bySubject[s.Index] = selected[i]
		for _, n := range selected[i] {
			if n.Rego != "" {
				used[n.Rego] = true
			}
		}
	}
	return bySubject, slices.Collect(maps.Keys(used))
}

// withNeedsMet returns the rules whose needs are met by the subject's keys, or by the words that hold for its unit.
func withNeedsMet(rules []*nativeRule, s *policy.Subject, inUnit map[string]bool) []*nativeRule {
	var inObject map[string]bool
	has := func(word string) bool {
		if inObject == nil {
			inObject = map[string]bool{}
			addKeys(inObject, s.Node())
		}
		return inUnit[word] || inObject[word]
	}
	lacks := func(alternatives []string) bool { return !slices.ContainsFunc(alternatives, has) }
	return slices.DeleteFunc(slices.Clone(rules), func(n *nativeRule) bool { return slices.ContainsFunc(n.Needs, lacks) })
}

// addKeys passes over keys with empty values, such as the "tolerations: []" that many charts write.
func addKeys(keys map[string]bool, node *yaml.Node) {
	for key, value := range yamlfile.Fields(node) {
		if len(value.Content) > 0 || value.Kind == yaml.ScalarNode && !yamlfile.IsNull(value) {
			keys[key.Value] = true
			addKeys(keys, value)
		}
	}
	for _, item := range yamlfile.Items(node) {
		addKeys(keys, item)
	}
}
