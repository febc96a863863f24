package reference

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A Difference is one field, or one whole object, that two renderings do not share.
type Difference struct {
	// place is the object's position among the objects, and the path of the field.
	place    string
	Sentence string
}

// Compare lists where speclint's objects differ from Helm's. Both are in the order in which they were printed.
func Compare(ours, helms []any) []Difference {
	var found []Difference
	if len(ours) != len(helms) {
		// Positions then say nothing, so the objects are paired by name.
		ours, found = withPartners(ours, helms, "speclint")
		var onlyHelms []Difference
		helms, onlyHelms = withPartners(helms, ours, "Helm")
		found = append(found, onlyHelms...)
	}
	for i := range ours {
		c := comparison{index: i, title: title(ours[i])}
		c.compare("", ours[i], helms[i])
		found = append(found, c.found...)
	}
	return found
}

// Without returns the differences that are not in a place where one of unstable is.
func Without(found, unstable []Difference) []Difference {
	return slices.DeleteFunc(found, func(d Difference) bool {
		return slices.ContainsFunc(unstable, func(other Difference) bool { return other.place == d.place })
	})
}

// withPartners returns, in order of name, the objects for which others has one of the same name, and a difference for each of the rest.
func withPartners(objects, others []any, maker string) (kept []any, found []Difference) {
	partners := map[string]int{}
	for _, other := range others {
		partners[title(other)]++
	}
	for _, object := range objects {
		name := title(object)
		partners[name]--
		if partners[name] >= 0 {
			kept = append(kept, object)
		} else {
			found = append(found, Difference{name, fmt.Sprintf("only %s makes %s", maker, name)})
		}
	}
	slices.SortStableFunc(kept, func(a, b any) int { return strings.Compare(title(a), title(b)) })
	return kept, found
}

func title(object any) string {
	fields, _ := object.(map[string]any)
	metadata, _ := fields["metadata"].(map[string]any)
	return fmt.Sprintf("%v/%v", fields["kind"], metadata["name"])
}

// A comparison is that of one object.
type comparison struct {
	index int
	title string
	found []Difference
}

// absent stands for a field that an object does not have, which is not the same as a null.
type absent struct{}

func (c *comparison) compare(path string, ours, helms any) {
	ourMap, oursIsMap := ours.(map[string]any)
	helmsMap, helmsIsMap := helms.(map[string]any)
	ourList, oursIsList := ours.([]any)
	helmsList, helmsIsList := helms.([]any)
	switch {
	case oursIsMap && helmsIsMap:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(ourMap)), maps.Keys(helmsMap))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			c.compare(strings.TrimPrefix(path+"."+key, "."), field(ourMap, key), field(helmsMap, key))
		}
	case oursIsList && helmsIsList && len(ourList) == len(helmsList):
		for i := range ourList {
			c.compare(fmt.Sprintf("%s[%d]", path, i), ourList[i], helmsList[i])
		}
	case !reflect.DeepEqual(ours, helms):
		sentence := fmt.Sprintf("%s: %s is %s, and in Helm's it is %s", c.title, path, describe(ours), describe(helms))
		c.found = append(c.found, Difference{fmt.Sprint(c.index, " ", path), sentence})
	}
}

func field(fields map[string]any, key string) any {
	if value, ok := fields[key]; ok {
		return value
	}
	return absent{}
}

func describe(value any) string {
	if value == (absent{}) {
		return "absent"
	}
	text, _ := json.Marshal(value) // it was read from JSON
	return fmt.Sprintf("%.200s", text)
}
