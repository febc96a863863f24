package lint

import (
	"slices"
	"strconv"

	"github.com/speclint/speclint/render/manifest"
)

// withoutOverlaps drops each entry whose cause is also reported, at least as severely, by a rule that its own yields to.
func (l *linter) withoutOverlaps(entries []*entry) []*entry {
	byObject := map[*manifest.Object][]*entry{}
	for _, e := range entries {
		byObject[e.fault.Object] = append(byObject[e.fault.Object], e)
	}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		rule, _ := l.engine.Catalog.Rule(e.Rule)
		return len(rule.YieldsTo) > 0 && slices.ContainsFunc(byObject[e.fault.Object], func(other *entry) bool {
			return slices.Contains(rule.YieldsTo, other.Rule) && other.Severity.AtLeast(e.Severity) && samePart(e.part(), other.part())
		})
	})
}

// part returns the path of the container, constraint or other list item that the entry is about, or nil for the object.
func (e *entry) part() manifest.Path {
	if e.fault.simulated != nil || len(e.fault.Causes) == 0 {
		return nil
	}
	path := e.fault.Causes[0].Path
	for i, key := range path {
		if _, err := strconv.Atoi(key); err == nil {
			return path[:i+1]
		}
	}
	return nil
}

func samePart(a, b manifest.Path) bool { return a == nil || b == nil || slices.Equal(a, b) }
