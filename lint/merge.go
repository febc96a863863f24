package lint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

// A mergeKey is what entries have in common when they are one finding, seen through several overlays, values files or
// environments. It leaves out the object's name and namespace, which those set.
type mergeKey struct {
	rule, kind, text string
	severity         finding.Severity
	at               manifest.Span
	// target sets apart the findings on placement, except those of environments: one that reads the same in each is listed once.
	target string
}

// mergeKeys returns the entry's key, and then its key with the names that a release sets taken out of the text. Entries that
// have either in common are one finding. Both are needed, since a name may be in the text by chance.
func (e *entry) mergeKeys() [2]mergeKey {
	key := mergeKey{rule: e.Rule, text: e.fault.Message, severity: e.Severity, at: e.Span}
	if e.fault.simulated != nil {
		key.text += "\n" + e.Event + strings.Join(e.Details, "\n")
		if !e.from.deployment.hasReleases {
			key.target = e.Target
		}
	}
	if e.Object == nil {
		return [2]mergeKey{key, key}
	}
	key.kind = e.Object.Kind
	anonymous := key
	anonymous.text = withoutWord(key.text, e.Object.Name)
	anonymous.text = withoutWord(anonymous.text, e.Object.Namespace)
	if e.from.deployment.hasReleases {
		anonymous.text = withoutWord(anonymous.text, e.Target)
	}
	return [2]mergeKey{key, anonymous}
}

// withoutWord puts a placeholder wherever text has word, with no letter or digit on either side of it.
func withoutWord(text, word string) string {
	if word == "" {
		return text
	}
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	pieces := strings.Split(text, word)
	var b strings.Builder
	for i, piece := range pieces {
		switch {
		case i == 0:
		case inWord(utf8.DecodeLastRuneInString(pieces[i-1])) || inWord(utf8.DecodeRuneInString(piece)):
			b.WriteString(word)
		default:
			b.WriteByte(0)
		}
		b.WriteString(piece)
	}
	return b.String()
}

// merge sorts the entries, and returns one for each finding.
func merge(entries []*entry) []*entry {
	slices.SortStableFunc(entries, compareEntries)
	var merged []*entry
	for _, group := range joinByCause(groupAcrossUnits(entries)) {
		merged = append(merged, unite(group))
	}
	return merged
}

// groupAcrossUnits gathers what several units found. One unit's entries stay apart, as they are about different objects.
func groupAcrossUnits(entries []*entry) [][]*entry {
	type origin struct {
		from *result
		unit *manifest.Unit
	}
	type group struct {
		entries []*entry
		origins map[origin]bool
	}
	// A cursor is where an origin's search among the groups of a key goes on: those before it already have an entry of the origin.
	type cursor struct {
		key    mergeKey
		origin origin
	}
	var groups []*group
	groupsByKey, cursors := map[mergeKey][]*group{}, map[cursor]int{}
	for _, e := range entries {
		from, keys := origin{e.from, e.unit}, e.mergeKeys()
		var into *group
		for _, key := range keys {
			for at := (cursor{key, from}); into == nil && cursors[at] < len(groupsByKey[key]); cursors[at]++ {
				if candidate := groupsByKey[key][cursors[at]]; !candidate.origins[from] {
					into = candidate
				}
			}
		}
		if into == nil {
			into = &group{origins: map[origin]bool{}}
			groups = append(groups, into)
			for _, key := range slices.Compact(keys[:]) {
				groupsByKey[key] = append(groupsByKey[key], into)
			}
		}
		into.entries, into.origins[from] = append(into.entries, e), true
	}
	lists := make([][]*entry, len(groups))
	for i, g := range groups {
		lists[i] = g.entries
	}
	return lists
}

// unite returns the entry that stands for a group, with the units, names and targets of them all.
func unite(group []*entry) *entry {
	var units, targets []string
	for _, e := range group {
		units, targets = append(units, e.Units...), append(targets, e.Target)
	}
	// A chart's defaults are fixed in the chart, which mends every environment too. So the chart's own entry stands for the
	// group, but under the name that the object is deployed with.
	united, named := group[0], group
	deployed := slices.DeleteFunc(slices.Clone(group), func(e *entry) bool { return !e.from.deployment.hasReleases })
	if len(deployed) > 0 {
		if i := slices.IndexFunc(group, func(e *entry) bool { return e.Target == "" && e.unit != nil && e.unit.ValuesFor == "" }); i >= 0 {
			united = group[i]
		}
		named = deployed
		named[0].addOtherMessages(group)
		united.Object, united.Message, united.Target, united.Details = named[0].Object, named[0].Message, named[0].Target, named[0].Details
	}
	united.Units = sortedSet(units)
	united.addOtherNames(named[1:])
	targets = sortedSet(targets)
	if environments := slices.DeleteFunc(slices.Clone(targets), func(t string) bool { return t == "" }); len(environments) > 0 {
		united.Environments = environments
	}
	switch {
	case len(deployed) == 0 && len(targets) > 1:
		united.Target = ""
		united.Details = append(united.Details, "in targets "+strings.Join(united.Environments, ", "))
	case len(united.Environments) > 1:
		united.Target = ""
	}
	return united
}

// addOtherNames lists the names that the entry's object has in others, and drops its namespace if they have another.
func (e *entry) addOtherNames(others []*entry) {
	if e.Object == nil {
		return
	}
	var aliases []string
	for _, other := range others {
		if title(*other.Object) != title(*e.Object) {
			aliases = append(aliases, title(*other.Object))
		}
		if other.Object.Namespace != e.Object.Namespace {
			e.Object.Namespace = ""
		}
	}
	if len(aliases) > 0 {
		e.Details = append(e.Details, "also as "+strings.Join(firstFew(sortedSet(aliases)), ", "))
	}
}

func sortedSet(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}
