package lint

import (
	"context"
	"slices"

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
	r.policyFaults, r.gaps = l.checkCustomResources(ctx, r, r.input, r.input.Objects)
	for _, f := range r.policyFaults {
		l.addFault(r, foundFault{Fault: f})
	}
}

// checkCustomResources returns what the API server would refuse in the custom resources and definitions among some objects
// of an input, which is the job's own or a copy with a fix. It also returns what could not be validated.
func (l *linter) checkCustomResources(
	ctx context.Context, r *result, input checker.Input, objects []*manifest.Object,
) (faults []fault.Fault, gaps []*custom.Gap) {
	objects = slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool { return !custom.Applies(object) })
	if len(objects) == 0 || !l.enabled(fault.InvalidManifest) && !l.enabled(fault.ImmutableField) {
		return nil, nil
	}
	namespaceOf := input.DefaultNamespace()
	check := func(object *manifest.Object) custom.Result {
		original := r.originalOf(object)
		return r.definitions.Check(ctx, custom.Request{
			Object: object, Namespace: namespaceOf(object), Unit: r.unitOf[original], Previous: r.updates[original],
			Changed: l.Since != nil && len(l.Since.Lines[object.File]) > 0,
		})
	}
	for _, checked := range parallel.Map(objects, check) {
		faults = append(faults, checked.Faults...)
		if checked.Gap != nil {
			gaps = append(gaps, checked.Gap)
		}
	}
	return faults, gaps
}

// originalOf returns the job's own object that a fix has made a copy of, or else the object itself.
func (j *job) originalOf(object *manifest.Object) *manifest.Object {
	if j.unitOf[object] != nil {
		return object
	}
	for _, own := range j.input.Objects {
		if own.File == object.File && own.Kind == object.Kind && own.Namespace == object.Namespace && own.Name == object.Name {
			return own
		}
	}
	return object
}

// recheck runs the rules and the validation of custom resources on a copy of a job's input, in which a fix has been made.
// only, if set, limits the objects that are checked.
func (l *linter) recheck(
	ctx context.Context, r *result, input checker.Input, run *checker.Result, only []*manifest.Object,
) ([]fault.Fault, error) {
	objects := only
	if only == nil {
		objects = input.Objects
	}
	in := r.policyInput(input, run)
	in.Only, in.Previous = only, map[*manifest.Object]*manifest.Object{}
	if len(r.updates) > 0 {
		for _, object := range objects {
			in.Previous[object] = r.updates[r.originalOf(object)]
		}
	}
	in.Units = map[*manifest.Object]*manifest.Unit{}
	for _, object := range objects {
		in.Units[object] = r.unitOf[r.originalOf(object)]
	}
	faults, err := l.engine.Check(ctx, in)
	refused, _ := l.checkCustomResources(ctx, r, input, objects)
	return append(refused, faults...), err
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
