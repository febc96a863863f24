package lint

import (
	"slices"
	"strings"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// overlappingUnits returns the units that share a source file with another, or that are in several jobs.
func overlappingUnits(jobs []*job) map[*manifest.Unit]bool {
	overlapping, owners := map[*manifest.Unit]bool{}, map[string]*manifest.Unit{}
	for _, j := range jobs {
		for _, unit := range j.units {
			for _, file := range unit.Files {
				if owner, ok := owners[file]; ok {
					overlapping[owner], overlapping[unit] = true, true
				}
			}
			for _, file := range unit.Files {
				owners[file] = unit
			}
		}
	}
	return overlapping
}

// A mergeKey is what entries have in common when they are one finding, seen through several overlays or values files.
// It leaves out the object's name and namespace, which overlays and releases set.
type mergeKey struct {
	rule, kind, message string
	severity            finding.Severity
	at                  manifest.Span
	// target and details set apart the findings on placement, which are about one cluster.
	target, details string
}

func (e *entry) mergeKey() mergeKey {
	key := mergeKey{rule: e.Rule, message: e.fault.Message, severity: e.Severity, at: e.Span}
	if e.Object != nil {
		key.kind = e.Object.Kind
	}
	if e.fault.simulated != nil {
		key.target, key.details = e.Target, e.Event+strings.Join(e.Details, "\n")
	}
	return key
}

// merge reports once what several units found. One unit's entries stay apart, as they are about different objects.
func merge(entries []*entry) []*entry {
	type source struct {
		key  mergeKey
		from *result
		unit *manifest.Unit
	}
	var groups [][]*entry
	groupsByKey, seen := map[mergeKey][]int{}, map[source]int{}
	for _, e := range entries {
		key := e.mergeKey()
		nth := seen[source{key, e.from, e.unit}]
		seen[source{key, e.from, e.unit}]++
		if nth == len(groupsByKey[key]) {
			groupsByKey[key], groups = append(groupsByKey[key], len(groups)), append(groups, nil)
		}
		groups[groupsByKey[key][nth]] = append(groups[groupsByKey[key][nth]], e)
	}
	merged := make([]*entry, len(groups))
	for i, group := range groups {
		merged[i] = group[0]
		if len(group) > 1 {
			group[0].absorb(group[1:])
		}
	}
	return merged
}

// absorb adds to the entry the units, names and targets of others with the same mergeKey.
func (e *entry) absorb(others []*entry) {
	targets, aliases := []string{e.Target}, []string(nil)
	for _, other := range others {
		e.Units, targets = append(e.Units, other.Units...), append(targets, other.Target)
		if e.Object == nil {
			continue
		}
		if other.Object.Name != e.Object.Name {
			aliases = append(aliases, title(*other.Object))
		}
		if other.Object.Namespace != e.Object.Namespace {
			e.Object.Namespace = ""
		}
	}
	e.Units = sortedSet(e.Units)
	if len(aliases) > 0 {
		e.Details = append(e.Details, "also as "+strings.Join(sortedSet(aliases), ", "))
	}
	targets = sortedSet(targets)
	if len(targets) > 1 {
		named := slices.DeleteFunc(targets, func(t string) bool { return t == "" })
		e.Target = ""
		e.Details = append(e.Details, "in targets "+strings.Join(named, ", "))
	}
}

func sortedSet(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}
