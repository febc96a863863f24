package cluster

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// Requirements are conditions on a node's labels, all of which must hold.
type Requirements []corev1.NodeSelectorRequirement

// The operators that Karpenter adds to those of Kubernetes.
const (
	OpGte corev1.NodeSelectorOperator = "Gte"
	OpLte corev1.NodeSelectorOperator = "Lte"
)

// In returns the requirement that a label has one of the values.
func In(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

// Keys returns, sorted, the labels that the requirements are about.
func (rs Requirements) Keys() []string {
	keys := make([]string, len(rs))
	for i, r := range rs {
		keys[i] = r.Key
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Allows reports whether the label may have the value.
func (rs Requirements) Allows(key, value string) bool {
	return !slices.ContainsFunc(rs, func(r corev1.NodeSelectorRequirement) bool { return r.Key == key && !meets(r, value) })
}

// AllowsAbsent reports whether a node may lack the label.
func (rs Requirements) AllowsAbsent(key string) bool {
	return !slices.ContainsFunc(rs, func(r corev1.NodeSelectorRequirement) bool {
		return r.Key == key && r.Operator != corev1.NodeSelectorOpNotIn && r.Operator != corev1.NodeSelectorOpDoesNotExist
	})
}

func meets(r corev1.NodeSelectorRequirement, value string) bool {
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpNotIn:
		return !slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpExists:
		return true
	}
	limit, ok := ComparedWith(r)
	n, err := strconv.ParseInt(value, 10, 64)
	return ok && err == nil && (r.Operator == corev1.NodeSelectorOpGt && n > limit || r.Operator == OpGte && n >= limit ||
		r.Operator == corev1.NodeSelectorOpLt && n < limit || r.Operator == OpLte && n <= limit)
}

// ComparedWith returns the number that a comparison is made with.
func ComparedWith(r corev1.NodeSelectorRequirement) (int64, bool) {
	if len(r.Values) != 1 {
		return 0, false
	}
	limit, err := strconv.ParseInt(r.Values[0], 10, 64)
	return limit, err == nil
}

// Filter returns those of the values that the label may have, each once.
func (rs Requirements) Filter(key string, values []string) []string {
	var allowed []string
	for _, value := range values {
		if rs.Allows(key, value) && !slices.Contains(allowed, value) {
			allowed = append(allowed, value)
		}
	}
	return allowed
}

// Listed returns the values that In gives for the label, and whether it is used at all.
func (rs Requirements) Listed(key string) ([]string, bool) {
	for _, r := range rs {
		if r.Key == key && r.Operator == corev1.NodeSelectorOpIn {
			return r.Values, true
		}
	}
	return nil, false
}

// Named returns the values that are listed for the label, and that no other requirement rules out.
func (rs Requirements) Named(key string) []string {
	values, _ := rs.Listed(key)
	return rs.Filter(key, values)
}

// Among returns the values that the label may have: those that are listed for it, or else those of usual.
func (rs Requirements) Among(key string, usual ...string) []string {
	if values, ok := rs.Listed(key); ok {
		usual = values
	}
	return rs.Filter(key, usual)
}

// Example returns one value that meets Exists, NotIn and comparisons on the label, or none.
func (rs Requirements) Example(key string) []string {
	candidates := []string{"true"}
	for _, r := range rs {
		if limit, ok := ComparedWith(r); ok && r.Key == key {
			candidates = append(candidates, strconv.FormatInt(limit+1, 10), strconv.FormatInt(limit-1, 10), r.Values[0])
		}
	}
	allowed := rs.Filter(key, append(candidates, "any"))
	return allowed[:min(1, len(allowed))]
}

// maxCombinations bounds what lists of values multiply to. Past it, each value still occurs, though not with every other.
const maxCombinations = 512

// Combinations returns a set of labels for each way to choose their values. Neighbours differ in their zone.
func Combinations(choices map[string][]string) []map[string]string {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(choices)), func(key string) bool { return key == corev1.LabelTopologyZone })
	if _, ok := choices[corev1.LabelTopologyZone]; ok {
		keys = slices.Insert(keys, 0, corev1.LabelTopologyZone)
	}
	sets := []map[string]string{{}}
	for _, key := range keys {
		values := choices[key]
		if len(values) == 0 {
			return nil
		}
		size, run := len(sets)*len(values), len(sets)
		if size > maxCombinations {
			size, run = max(len(sets), len(values)), 1
		}
		next := make([]map[string]string, size)
		for i := range next {
			next[i] = maps.Clone(sets[i%len(sets)])
			next[i][key] = values[i/run%len(values)]
		}
		sets = next
	}
	return sets
}
