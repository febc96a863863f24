package deploy

import (
	"slices"

	"github.com/speclint/speclint/render/manifest"
)

// dropValuesReadElsewhere forgives a key that a chart does not read, if another chart of the environment is given the same line
// and does. One file, or one block of a root's values, often serves many releases.
func (e *Environment) dropValuesReadElsewhere() {
	var charts []*Part
	unread := map[*Part][]manifest.Span{}
	for _, release := range e.releases {
		for _, part := range release.parts {
			if part.Chart == nil || part.unit == nil {
				continue
			}
			charts = append(charts, part)
			for _, problem := range part.unit.Problems {
				if problem.Rule == manifest.UnusedValue {
					unread[part] = append(unread[part], problem.At)
				}
			}
		}
	}
	isRead := map[manifest.Span]bool{}
	for _, part := range charts {
		part.unit.Problems = slices.DeleteFunc(part.unit.Problems, func(problem manifest.Problem) bool {
			if problem.Rule != manifest.UnusedValue {
				return false
			}
			if _, known := isRead[problem.At]; !known {
				isRead[problem.At] = slices.ContainsFunc(charts, func(other *Part) bool {
					return other.Path != part.Path && !slices.Contains(unread[other], problem.At) && other.Chart.IsGiven(problem)
				})
			}
			return isRead[problem.At]
		})
	}
}
