package project

import (
	"cmp"
	"slices"

	"github.com/speclint/speclint/render/manifest"
)

// followRenames pairs the units that were moved. Units of two revisions are paired by name, so an earlier unit that is gone
// takes the name of the new unit that has most of its objects. To the cluster, a moved chart is still the same release.
func followRenames(now, before []*manifest.Unit) {
	gone := unitsNotIn(before, now)
	for _, unit := range unitsNotIn(now, before) {
		if len(gone) == 0 {
			return
		}
		has := map[objectKey]bool{}
		for _, object := range unit.Objects {
			has[keyIn(unit, object)] = true
		}
		best, most := -1, 0
		for i, was := range gone {
			kept := 0
			for _, object := range was.Objects {
				if has[keyIn(was, object)] {
					kept++
				}
			}
			if kept > most {
				best, most = i, kept
			}
		}
		if best >= 0 {
			gone[best].Name = unit.Name
			gone = slices.Delete(gone, best, best+1)
		}
	}
}

type objectKey struct{ kind, namespace, name string }

func keyIn(unit *manifest.Unit, object *manifest.Object) objectKey {
	return objectKey{object.Kind, cmp.Or(object.Namespace, unit.Namespace), object.Name}
}

// unitsNotIn returns the units whose names are not those of any of others.
func unitsNotIn(units, others []*manifest.Unit) []*manifest.Unit {
	names := map[string]bool{}
	for _, other := range others {
		names[other.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(units), func(unit *manifest.Unit) bool { return names[unit.Name] })
}
