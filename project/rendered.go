package project

import (
	"context"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// Rendered is what there is to check: units, each with the cluster that it goes to.
type Rendered struct {
	// Units are in no target. Each is checked alone against Inventory, which is nil if none is configured.
	Units     []*manifest.Unit
	Inventory *lint.Inventory
	// The units of each of Targets are checked together.
	Targets []lint.Target
	// Skipped lists what was found and is not checked, in order of path.
	Skipped []manifest.Skip

	// partial means that the configuration covers more than this.
	partial bool
	// selected means that only what reads a changed file was rendered.
	selected bool
	// targetFiles is by the target's name.
	targetFiles map[string]targetFiles
	warnings    []string
}

// targetFiles are the files that a target depends on, beside those of its units.
type targetFiles struct {
	// declarations were read to find its releases.
	inventory, declarations []string
	// environments are the names that rendering has for it.
	environments []string
	// unchecked are its releases that were not rendered whole.
	unchecked []render.Release
}

// Render renders what the options and the configuration ask for. A unit that fails to render is returned with its problems.
func (p *Project) Render(ctx context.Context) (*Rendered, error) {
	return p.loader().load(ctx, p.paths, selection{})
}

// AllUnits returns the units that are in no target, and then those of each target.
func (r *Rendered) AllUnits() []*manifest.Unit {
	units := slices.Clone(r.Units)
	for _, target := range r.Targets {
		units = append(units, target.Units...)
	}
	return units
}

// NodeFiles returns the plain manifests among Units that describe Nodes or NodePools. They could serve as an inventory, but
// are never used as one unless they are named as one.
func (r *Rendered) NodeFiles() []string {
	var files []string
	for _, unit := range r.Units {
		for _, object := range unit.Objects {
			isNode := object.Kind == "Node" && object.APIVersion == "v1"
			isPool := object.Kind == "NodePool" && strings.HasPrefix(object.APIVersion, "karpenter.sh/")
			if (isNode || isPool) && unit.Kind != manifest.Chart && object.File != render.StdinName {
				files = append(files, object.File)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// environmentNames returns all the names of the targets whose units are checked together, sorted and without repeats.
func (r *Rendered) environmentNames() []string {
	var names []string
	for _, target := range r.Targets {
		if together, _ := splitValuesUnits(target.Units); len(together)+target.Releases > 0 {
			names = append(names, target.Name)
			names = append(names, r.targetFiles[target.Name].environments...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// unitsOf returns the units of a target, or nil if there is no such target.
func (r *Rendered) unitsOf(target string) []*manifest.Unit {
	if i := slices.IndexFunc(r.Targets, func(t lint.Target) bool { return t.Name == target }); i >= 0 {
		return r.Targets[i].Units
	}
	return nil
}

// filesOf returns the source files of units, sorted and without repeats.
func filesOf(units []*manifest.Unit) []string {
	var files []string
	for _, unit := range units {
		files = append(files, unit.Files...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}
