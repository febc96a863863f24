package lint

import (
	"context"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/validate/custom"
	"github.com/speclint/speclint/render/manifest"
)

// newCRDRegistry returns the definitions that a job falls back on when neither it nor its inventory has one.
func newCRDRegistry(jobs []*job, opts Options) *custom.Registry {
	sources := custom.Sources{Configured: opts.CRDs, Elsewhere: opts.FindCRDs}
	for _, j := range jobs {
		sources.Units = append(sources.Units, j.units...)
	}
	return custom.NewRegistry(sources)
}

// addCustomResources finds the definitions that apply to a job, and validates its custom resources and definitions.
func (l *linter) addCustomResources(ctx context.Context, r *result) {
	var inventory []*manifest.Object
	if r.input.Cluster != nil {
		inventory = r.input.Cluster.Admission
	}
	r.definitions = l.crds.On(r.input.Objects, inventory)
	var faults []fault.Fault
	faults, r.gaps = l.checkCustomResources(ctx, r, r.input)
	for _, f := range faults {
		l.addFault(r, foundFault{Fault: f})
	}
}

// checkCustomResources returns what the API server would refuse in the custom resources and definitions of an input,
// which is the job's own or a copy with a fix. It also returns what could not be validated.
func (l *linter) checkCustomResources(ctx context.Context, r *result, input checker.Input) (faults []fault.Fault, gaps []*custom.Gap) {
	if !l.enabled(fault.InvalidManifest) && !l.enabled(fault.ImmutableField) {
		return nil, nil
	}
	var requests []custom.Request
	for i, object := range input.Objects {
		if custom.Applies(object) {
			changed := l.Since != nil && len(l.Since.Lines[object.File]) > 0
			requests = append(requests, custom.Request{
				Object: object, Namespace: input.Namespaces[i], Previous: r.updates[object], Changed: changed,
				Unit: r.unitOf[object],
			})
		}
	}
	for _, checked := range parallel.Map(requests,
		func(request custom.Request) custom.Result { return r.definitions.Check(ctx, request) }) {
		faults = append(faults, checked.Faults...)
		if checked.Gap != nil {
			gaps = append(gaps, checked.Gap)
		}
	}
	return faults, gaps
}

func (l *linter) enabled(id string) bool {
	rule, _ := l.engine.Catalog.Rule(id)
	return rule.Enabled
}

// unvalidated lists the custom resources and definitions of all jobs that were not validated.
func unvalidated(results []*result) []manifest.Skip {
	var gaps []*custom.Gap
	for _, r := range results {
		gaps = append(gaps, r.gaps...)
	}
	return custom.Skips(gaps)
}
