package custom

import (
	"fmt"
	"slices"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/render/manifest"
)

// A Gap is an object that was not validated, wholly or in part.
type Gap struct {
	reason gapReason
	object *manifest.Object
	// cause says what is wrong with a broken definition.
	cause string
}

type gapReason int

const (
	noDefinition gapReason = iota
	brokenDefinition
	schemaTooCostly
)

// Skips lists gaps for a report: one entry for all the kinds of an API group that share a reason, at the first file
// that has one. None is marked as unchecked, since the objects were rendered and every other rule saw them.
func Skips(gaps []*Gap) []manifest.Skip {
	type key struct {
		reason       gapReason
		group, cause string
	}
	grouped := map[key][]*manifest.Object{}
	for _, gap := range gaps {
		k := key{gap.reason, kindOf(gap.object).Group, gap.cause}
		grouped[k] = append(grouped[k], gap.object)
	}
	var skips []manifest.Skip
	for k, objects := range grouped {
		var files, kindNames, names []string
		for _, object := range objects {
			files, kindNames, names = append(files, object.File), append(kindNames, object.Kind), append(names, object.Name)
		}
		list := func(words []string, most int) string {
			slices.Sort(words)
			return suggest.AllOf(slices.Compact(words), most)
		}
		skip := manifest.Skip{Path: slices.Min(files)}
		switch k.reason {
		case noDefinition:
			skip.Reason = fmt.Sprintf("no CRD was found to validate %s of %s; name a file that has it under crds in .speclint.yaml",
				list(kindNames, len(kindNames)), k.group)
		case brokenDefinition:
			skip.Reason = fmt.Sprintf("the CRD of %s cannot be used to validate it: %s", list(kindNames, len(kindNames)), k.cause)
		case schemaTooCostly:
			const mostListed = 3
			skip.Reason = "the schemas of generated or very large CRDs are themselves validated only when --since finds them changed: " +
				list(names, mostListed)
		}
		skips = append(skips, skip)
	}
	return skips
}
