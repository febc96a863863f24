package deploy

import (
	"slices"

	"github.com/speclint/speclint/render/manifest"
)

// addImplied gives each release's first unit the objects that its tool creates for it, unless the environment has them already.
func (e *Environment) addImplied() {
	var units []*manifest.Unit
	for _, root := range e.roots {
		units = append(units, root.Units...)
	}
	units = append(units, e.Units...)
	for _, release := range e.releases {
		for _, implied := range release.Implied {
			isSame := func(object *manifest.Object) bool { return object.Kind == implied.Kind && object.Name == implied.Name }
			exists := slices.ContainsFunc(units, func(unit *manifest.Unit) bool { return slices.ContainsFunc(unit.Objects, isSame) })
			if !exists && len(release.parts) > 0 && release.parts[0].unit != nil {
				unit := release.parts[0].unit
				unit.Objects = append(slices.Clip(unit.Objects), implied)
			}
		}
	}
}
