package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/project/internal/config"
	"github.com/speclint/speclint/render"
)

// A part is those paths of a target that are rendered with the same settings.
type part struct {
	paths []string
	opts  render.Options
	// optional paths may hold nothing but charts that are parts of their own.
	optional bool
}

// addTarget renders a target that has paths or charts, if the scope has a file of it, and adds its units to groups.
func (l *loader) addTarget(ctx context.Context, target *config.Target, s scope, all *groups, result *Rendered) error {
	// A name that is no target's may be that of an environment which this target's paths deploy to.
	chosen, known := l.project.opts.Targets, l.config.TargetNames()
	mayBeChosen := func(name string) bool { return name == target.Name || !slices.Contains(known, name) }
	if len(chosen) > 0 && !slices.ContainsFunc(chosen, mayBeChosen) {
		return nil
	}
	parts, err := l.partsOf(ctx, target)
	if err != nil {
		return err
	}
	found, err := l.renderSelected(ctx, target, parts, s.only)
	if err != nil {
		return err
	}
	files := target.Sources()
	for _, rendering := range found {
		files = slices.Concat(files, filesOf(rendering.Units), declarationsOf(rendering))
	}
	if found == nil || !s.everything && !l.project.opts.Changed && !l.anyWithin(files, s.named) {
		return nil
	}
	installs := map[string]int{}
	for _, rendering := range found {
		for _, unit := range rendering.Units {
			// One chart may be installed twice, and names must differ.
			installs[unit.Name]++
			if installs[unit.Name] > 1 {
				unit.Name = fmt.Sprintf("%s (%d)", unit.Name, installs[unit.Name])
			}
		}
		all.add(rendering, target)
		result.Skipped = append(result.Skipped, rendering.Skipped...)
	}
	return nil
}

// declarationsOf returns the files that were read to find the releases of the environments that were rendered.
func declarationsOf(found *render.Result) []string {
	var files []string
	for _, environment := range found.Environments {
		if !environment.Omitted {
			files = append(files, environment.Files...)
		}
	}
	return files
}

// renderSelected renders a target's parts. It returns nil if none of them reads a changed file, which it tells without
// rendering them whole.
func (l *loader) renderSelected(ctx context.Context, target *config.Target, parts []part, only selection) ([]*render.Result, error) {
	whole := slices.Contains(only.environments, target.Name) || l.anyWithin(only.changed, target.ValuesFiles())
	if only.changed == nil || whole {
		return l.renderParts(ctx, target, parts)
	}
	probes := slices.Clone(parts)
	for i := range probes {
		probes[i].opts.Changed = only.changed
		probes[i].opts.Environments = only.environmentsOf(target.Name)
	}
	found, err := l.renderParts(ctx, target, probes)
	if err != nil {
		return nil, err
	}
	// The units of a target compete, so it is rendered whole unless the change is only in environments that it splits into.
	selected, own := false, false
	for _, rendering := range found {
		for _, environment := range rendering.Environments {
			selected = selected || !environment.Omitted
			own = own || !environment.Omitted && (len(rendering.Environments) == 1 || environment.Name == target.Name)
		}
		for _, unit := range rendering.Units {
			own = own || unit.Environment == ""
		}
	}
	switch {
	case own:
		return l.renderParts(ctx, target, parts)
	case selected:
		return found, nil
	}
	return nil, nil
}

func (l *loader) renderParts(ctx context.Context, target *config.Target, parts []part) ([]*render.Result, error) {
	type attempt struct {
		found *render.Result
		err   error
	}
	attempts := parallel.Map(parts, func(p part) attempt {
		found, err := l.render(ctx, p.paths, p.opts)
		return attempt{found, err}
	})
	var results []*render.Result
	for i, a := range attempts {
		p := parts[i]
		switch {
		case (p.optional || p.opts.Changed != nil) && errors.Is(a.err, render.ErrNothingToLint):
		case a.err != nil:
			return nil, a.err
		// Rendering only skips a file that holds no manifest, since a hook may name any file. A target must not be empty.
		case len(a.found.Units)+len(a.found.Environments) == 0 && !l.lenient && p.opts.Changed == nil:
			cause := fmt.Sprintf("target %q has nothing to lint in %s", target.Name, strings.Join(p.paths, ", "))
			return nil, l.config.Blame(p.paths[0], cause)
		}
		results = append(results, a.found)
	}
	return results, nil
}

// partsOf returns a part for a target's paths, and one for each of its charts. A chart that has settings of its own is not
// installed once more for lying under the paths.
func (l *loader) partsOf(ctx context.Context, target *config.Target) ([]part, error) {
	inventory, err := l.inventory(ctx, l.config.InventoryOf(target.Name))
	if err != nil {
		return nil, err
	}
	// An ApplicationSet in this target does not deploy to the other targets that have paths: they say what they hold.
	clusters, err := l.clusters(ctx, slices.DeleteFunc(slices.Clone(l.config.Targets), func(other config.Target) bool {
		return other.Name != target.Name && len(other.Sources()) > 0
	}))
	if err != nil {
		return nil, err
	}
	shared := l.config.Under(target.Rendering)
	optionsFor := func(settings config.Rendering) render.Options {
		opts := l.renderOptions(settings, inventory)
		opts.Clusters = clusters
		return opts
	}
	var parts []part
	var charts []string
	for _, chart := range target.Charts {
		parts = append(parts, part{paths: []string{chart.Path}, opts: optionsFor(shared.Under(chart.Rendering))})
		charts = append(charts, chart.Path)
	}
	if paths := slices.DeleteFunc(slices.Clone(target.Paths), func(path string) bool { return l.within(path, charts) }); len(paths) > 0 {
		opts := optionsFor(shared)
		opts.Exclude = append(opts.Exclude, charts...)
		parts = slices.Insert(parts, 0, part{paths: paths, opts: opts, optional: len(charts) > 0})
	}
	return parts, nil
}
