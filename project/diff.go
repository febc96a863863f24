package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/render/manifest"
)

// A DiffResult is what a change does to the rendered objects, with the work tree's side of it.
type DiffResult struct {
	Report   *lint.DiffReport
	Rendered *Rendered
}

// Diff renders the work tree and a git revision, and compares their objects. Only what reads a changed file is rendered.
func (p *Project) Diff(ctx context.Context, revision string) (*DiffResult, error) {
	if slices.Contains(p.paths, "-") {
		return nil, errors.New("standard input has no history to compare with")
	}
	only, err := p.changedSince(ctx, revision)
	if unread, ok := errors.AsType[*revisionError](err); ok {
		return nil, fmt.Errorf("%s: %w", revision, unread.cause)
	} else if err != nil {
		return nil, err
	}
	c, now, err := p.compare(ctx, revision, only)
	if err != nil {
		return nil, err
	}
	defer c.snapshot.Close()
	if c.unloadable != nil {
		return nil, errors.New(revision + " cannot be rendered: " + c.unloadable.Error())
	}
	result := &DiffResult{Rendered: new(*now)}
	before := c.before.without(c.unselected(now))
	left := incomparable(before, now)
	before, now = before.without(left), now.without(left)
	opts := p.checkOptions(now)
	opts.Since = &lint.Change{Units: before.Units, Targets: before.Targets, Inventory: before.Inventory}
	opts.Skipped = slices.DeleteFunc(slices.Clone(now.Skipped), func(skip manifest.Skip) bool { return !skip.Unchecked })
	for _, name := range slices.Sorted(maps.Keys(left)) {
		opts.Skipped = append(opts.Skipped, manifest.Skip{Path: name, Reason: left[name], Unchecked: true})
	}
	result.Report, err = lint.Diff(ctx, now.Units, opts)
	return result, err
}

// unselected returns, by unit name, why a unit of the earlier revision is not among today's though it has not been removed.
// The earlier revision is rendered for whole environments, and so with every chart's own values file for them.
func (c *comparison) unselected(now *Rendered) map[string]string {
	reasons := map[string]string{}
	for _, unit := range c.before.AllUnits() {
		if unit.ValuesFor != "" && !c.differs(unit.Files...) {
			reasons[unit.Name] = "its files have not changed"
		}
	}
	for _, unit := range now.AllUnits() {
		delete(reasons, unit.Name)
	}
	return reasons
}

// incomparable returns, by unit name, why a unit is not compared. The objects of a unit that one revision could not render
// would otherwise seem to be added or removed.
func incomparable(before, now *Rendered) map[string]string {
	reasons := map[string]string{}
	for _, side := range []struct {
		name        string
		this, other *Rendered
	}{{"the earlier revision", before, now}, {"the work tree", now, before}} {
		has := map[string]bool{}
		for _, unit := range side.this.AllUnits() {
			has[unit.Name] = true
			if slices.ContainsFunc(unit.Problems, func(p manifest.Problem) bool { return p.Rule == manifest.RenderFailed }) {
				reasons[unit.Name] = "it does not render in " + side.name
			}
		}
		for _, unit := range side.other.AllUnits() {
			lacks := func(skip manifest.Skip) bool { return skip.Unchecked && strings.Contains(skip.Reason, unit.Release) }
			if !has[unit.Name] && unit.Release != "" && slices.ContainsFunc(side.this.Skipped, lacks) {
				reasons[unit.Name] = "its source is not at hand for " + side.name + "; run speclint pull --since"
			}
		}
	}
	return reasons
}

// without returns a copy that lacks the units with some names.
func (r *Rendered) without(names map[string]string) *Rendered {
	keep := func(units []*manifest.Unit) []*manifest.Unit {
		return slices.DeleteFunc(slices.Clone(units), func(unit *manifest.Unit) bool { return names[unit.Name] != "" })
	}
	kept := *r
	kept.Units, kept.Targets = keep(r.Units), slices.Clone(r.Targets)
	for i := range kept.Targets {
		kept.Targets[i].Units = keep(kept.Targets[i].Units)
	}
	return &kept
}
