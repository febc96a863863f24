// Package plain reads manifests that need no rendering, and tells them from other YAML.
package plain

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// A file is what one file holds, or why it is passed over.
type file struct {
	// path is absolute, and name is as it is shown.
	path, name string
	objects    []*manifest.Object
	problems   []manifest.Problem
	skip       *manifest.Skip
}

// Read returns the units made of files, which lie at or below path. They are one unit, unless two of them hold the same
// object, as the files of two environments do: then they are split by directory, and then by file.
func Read(t *tree.Tree, path string, files []string) ([]*manifest.Unit, []manifest.Skip) {
	manifests, skips := readAll(t, files)
	units, apart := split(t, path, manifests)
	return units, append(skips, apart...)
}

// ReadTogether returns one unit of files that are applied together, whatever they hold.
func ReadTogether(t *tree.Tree, path string, files []string) (*manifest.Unit, []manifest.Skip) {
	manifests, skips := readAll(t, files)
	return unitOf(t.Rel(path), manifests), skips
}

func readAll(t *tree.Tree, files []string) (manifests []file, skips []manifest.Skip) {
	manifests = slices.DeleteFunc(parallel.Map(files, func(path string) file { return read(t, path) }), func(f file) bool {
		if f.skip != nil {
			skips = append(skips, *f.skip)
		}
		return f.skip != nil
	})
	return manifests, skips
}

// Stream returns the unit in text that was piped in, or none if that is empty. All of it must be Kubernetes objects.
func Stream(name string, data []byte, limits manifest.Limits) []*manifest.Unit {
	f := file{name: name}
	f.objects, f.problems = manifest.Read(name, string(data), limits)
	if len(f.objects) == 0 && len(f.problems) == 0 {
		return nil
	}
	return []*manifest.Unit{unitOf(name, []file{f})}
}

func read(t *tree.Tree, path string) file {
	f := file{path: path, name: t.Rel(path)}
	data, err := t.ReadFile(path)
	switch {
	case errors.Is(err, tree.ErrTooLarge) && strings.EqualFold(filepath.Ext(path), ".json"):
		// JSON of this size is nearly always data.
		f.skip = &manifest.Skip{Path: f.name, Reason: err.Error(), Unchecked: true}
	case err != nil:
		at := manifest.Span{File: f.name, Line: 1, Column: 1}
		f.problems = []manifest.Problem{{Rule: manifest.RenderFailed, Message: "cannot read this file: " + err.Error(), At: at}}
	default:
		f.classify(data, t.Limits)
	}
	return f
}

// split returns the units, and a skip for each directory whose files are not checked beside one another.
func split(t *tree.Tree, dir string, files []file) (units []*manifest.Unit, skips []manifest.Skip) {
	if len(files) == 0 {
		return nil, nil
	}
	repeat := repeatedObject(files)
	if repeat == "" {
		return []*manifest.Unit{unitOf(t.Rel(dir), files)}, nil
	}
	var here []file
	below := map[string][]file{}
	for _, f := range files {
		relative, _ := filepath.Rel(dir, f.path)
		if child, _, nested := strings.Cut(relative, string(filepath.Separator)); nested {
			below[child] = append(below[child], f)
		} else {
			here = append(here, f)
		}
	}
	if repeatHere := repeatedObject(here); repeatHere != "" {
		skips = []manifest.Skip{{Path: t.Rel(dir), Reason: "its files are checked one by one, and not together, since " + repeatHere}}
		for _, f := range here {
			units = append(units, unitOf(f.name, []file{f}))
		}
	} else if len(here) > 0 || len(below) > 1 {
		units, _ = split(t, dir, here)
		skips = []manifest.Skip{{Path: t.Rel(dir), Reason: "its directories are checked one by one, and not together, since " + repeat}}
	}
	for _, child := range slices.Sorted(maps.Keys(below)) {
		childUnits, childSkips := split(t, filepath.Join(dir, child), below[child])
		units, skips = append(units, childUnits...), append(skips, childSkips...)
	}
	return units, skips
}

// repeatedObject says which two files hold the same object, or returns "" if none do.
func repeatedObject(files []file) string {
	type identity struct{ group, kind, namespace, name string }
	holder := map[identity]int{}
	for i, f := range files {
		for _, object := range f.objects {
			id := identity{group(object), object.Kind, object.Namespace, object.Name}
			if earlier, seen := holder[id]; seen && earlier != i && object.Name != "" {
				return fmt.Sprintf("%s and %s both hold %s/%s", files[earlier].name, f.name, object.Kind, object.Name)
			}
			holder[id] = i
		}
	}
	return ""
}

func group(object *manifest.Object) string {
	return object.APIVersion[:max(strings.IndexByte(object.APIVersion, '/'), 0)]
}

func unitOf(name string, files []file) *manifest.Unit {
	unit := &manifest.Unit{Name: name, Kind: manifest.Manifests}
	for _, f := range files {
		unit.Objects = append(unit.Objects, f.objects...)
		unit.Problems = append(unit.Problems, f.problems...)
		unit.Files = append(unit.Files, f.name)
	}
	return unit
}
