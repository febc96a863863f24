package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/project/internal/config"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// chosenTargets returns the targets that --target names, or else all.
func (l *loader) chosenTargets() ([]config.Target, error) {
	for _, name := range l.project.opts.Targets {
		if !l.lenient && !slices.ContainsFunc(l.config.Targets, func(t config.Target) bool { return t.Name == name }) {
			return nil, fmt.Errorf("--target is %q; %s", name, l.config.TargetChoices())
		}
	}
	return slices.DeleteFunc(slices.Clone(l.config.Targets), func(t config.Target) bool {
		return len(l.project.opts.Targets) > 0 && !slices.Contains(l.project.opts.Targets, t.Name)
	}), nil
}

// A part is those paths of a target that are rendered with the same settings.
type part struct {
	paths []string
	opts  render.Options
	// optional paths may hold nothing but charts that are parts of their own.
	optional bool

	found *render.Result
	err   error
}

// target renders a target, and returns it with what was skipped.
func (l *loader) target(ctx context.Context, t config.Target) (target lint.Target, skipped []manifest.Skip, err error) {
	target.Name = t.Name
	target.Inventory, err = l.inventory(ctx, l.config.InventoryOf(t.Name))
	if err != nil {
		return target, nil, err
	}
	parts := parallel.Map(l.partsOf(t, target.Inventory), func(p part) part {
		p.found, p.err = l.render(ctx, p.paths, p.opts)
		return p
	})
	installs := map[string]int{}
	for _, p := range parts {
		switch {
		case p.optional && errors.Is(p.err, render.ErrNothingToLint):
		case p.err != nil:
			return target, nil, p.err
		// Rendering only skips a file that holds no manifest, since a hook may name any file. A target must not be empty.
		case len(p.found.Units) == 0 && !l.lenient:
			cause := fmt.Sprintf("target %q has nothing to lint in %s", t.Name, strings.Join(p.paths, ", "))
			return target, nil, l.config.Blame(p.paths[0], cause)
		}
		for _, unit := range p.found.Units {
			// One chart may be installed twice, and names must differ.
			installs[unit.Name]++
			if installs[unit.Name] > 1 {
				unit.Name = fmt.Sprintf("%s (%d)", unit.Name, installs[unit.Name])
			}
		}
		target.Units, skipped = append(target.Units, p.found.Units...), append(skipped, p.found.Skipped...)
	}
	return target, skipped, nil
}

// partsOf returns a part for a target's paths, and one for each of its charts. A chart that has settings of its own is not
// installed once more for lying under the paths.
func (l *loader) partsOf(t config.Target, inventory *lint.Inventory) []part {
	shared := l.config.Under(t.Rendering)
	var parts []part
	var charts []string
	for _, chart := range t.Charts {
		parts = append(parts, part{paths: []string{chart.Path}, opts: l.renderOptions(shared.Under(chart.Rendering), inventory)})
		charts = append(charts, chart.Path)
	}
	if paths := slices.DeleteFunc(slices.Clone(t.Paths), func(path string) bool { return l.within(path, charts) }); len(paths) > 0 {
		opts := l.renderOptions(shared, inventory)
		opts.Exclude = append(opts.Exclude, charts...)
		parts = slices.Insert(parts, 0, part{paths: paths, opts: opts, optional: len(charts) > 0})
	}
	return parts
}
