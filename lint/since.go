package lint

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A Change is the step from an earlier revision to the one being linted.
type Change struct {
	// Units, Targets and Inventory are those of the earlier revision. Units and targets pair with today's by name.
	Units     []*manifest.Unit
	Targets   []Target
	Inventory *Inventory
	// Policies, if set, are the rules of the earlier revision, so that what only today's rules find is new.
	Policies *Policies
	// Lines has the lines that differ, by the name that spans give their file, and numbered as they are today.
	// Where lines were only removed, it has the lines on either side.
	Lines map[string][]LineRange
}

// A LineRange is the lines from First to Last, both included.
type LineRange struct{ First, Last int }

func previousJobs(opts Options) (map[string]*job, error) {
	byName := map[string]*job{}
	earlier := cmp.Or(opts.Since, opts.Deployed)
	if earlier == nil {
		return byName, nil
	}
	jobs, err := jobsOf(earlier.Units, earlier.Targets, earlier.Inventory, opts)
	for _, j := range jobs {
		byName[j.name()] = j
	}
	return byName, err
}

// checkPrevious checks the job as it was before the change. It returns nil if there was no such job, or if it cannot
// be checked: all of today's findings are then new.
func (l *linter) checkPrevious(ctx context.Context, j *job) (before *result, err error) {
	previous := l.previous[j.name()]
	if previous == nil || l.Since == nil {
		return nil, nil
	}
	earlier := *l
	if l.Since.Policies != nil {
		earlier.engine = l.Since.Policies.engine
		earlier.admits, earlier.simulates = checkerWanted(earlier.engine)
	}
	if err := guarded(func() error {
		before, err = earlier.check(ctx, previous, nil)
		return err
	}); err != nil {
		return nil, ctx.Err()
	}
	return before, nil
}

// isOld reports whether an entry is left out for being from before the change. Under Options.Strict, a release that lacks a
// dependency is reported whenever its files change, since that change has not been checked.
func (l *linter) isOld(e *entry) bool {
	if l.Strict && e.Rule == manifest.MissingDependency && e.unit != nil && (e.unit.Release != "" || e.unit.ValuesFor != "") {
		return e.old && !slices.ContainsFunc(e.unit.Files, func(file string) bool { return l.Since.touches(manifest.Span{File: file}) })
	}
	return e.old
}

// markOld marks the entries that the previous revision had, and that are no worse now.
func markOld(entries, before []*entry) {
	key := func(e *entry) string { return e.Units[0] + "\x00" + e.identity() }
	unpaired := map[string][]*entry{}
	for _, e := range before {
		unpaired[key(e)] = append(unpaired[key(e)], e)
	}
	// Those that say the same pair first, so that it is the one which differs that is left over as new.
	for _, exact := range []bool{true, false} {
		for _, e := range entries {
			if e.old {
				continue
			}
			k := key(e)
			if i := slices.IndexFunc(unpaired[k], func(was *entry) bool {
				return !e.worseThan(was) && (!exact || was.Message == e.Message)
			}); i >= 0 {
				e.old, unpaired[k] = true, slices.Delete(unpaired[k], i, i+1)
			}
		}
	}
}

func (e *entry) worseThan(was *entry) bool {
	if !was.Severity.AtLeast(e.Severity) || e.Certainty == finding.Always && was.Certainty == finding.Possible {
		return true
	}
	// The rollout that removes an anti-affinity hangs as any would have, but it is what this change is about.
	if e.fault.simulated != nil && was.fault.simulated != nil && e.fault.simulated.Scenario == finding.Rollout &&
		!placedAlike(e.fault.simulated.Workload.Pod, was.fault.simulated.Workload.Pod) {
		return true
	}
	if e.Fit == nil || e.Want == nil || was.Fit == nil || was.Want == nil {
		return false
	}
	return *e.Want-*e.Fit > *was.Want-*was.Fit
}

// placedAlike reports whether two pods ask the same of the scheduler.
func placedAlike(a, b *cluster.Pod) bool {
	asks := func(pod *cluster.Pod) []any {
		return []any{pod.Requests, pod.Spec.NodeSelector, pod.Spec.Affinity, pod.Spec.Tolerations, pod.Spec.TopologySpreadConstraints}
	}
	return reflect.DeepEqual(asks(a), asks(b))
}

// touches reports whether the change has a line of the span, or any line of its file if the span has none.
func (c *Change) touches(span manifest.Span) bool {
	return slices.ContainsFunc(c.Lines[span.File], func(lines LineRange) bool {
		return span.Line == 0 || lines.First <= max(span.Line, span.EndLine) && span.Line <= lines.Last
	})
}

// narrow returns the part of a cause that the change touched, if any: a field within it, or a line on the way from its
// value to the object. That is where a pull request can show an annotation.
func (c *Change) narrow(cause fault.Cause, whole place) (place, bool) {
	places := []place{whole}
	if cause.Object != nil && len(cause.Path) > 0 {
		for _, path := range leaves(cause.Object.Lookup(cause.Path...), cause.Path) {
			places = append(places, place{Origin: cause.Object.Locate(path), label: cause.Label})
		}
	}
	if i := slices.IndexFunc(places[1:], func(p place) bool { return c.touches(p.Span) }); i >= 0 && !c.touches(firstLine(whole.Span)) {
		return places[i+1], true
	}
	if c.touches(whole.Span) {
		return whole, true
	}
	for _, p := range places {
		if i := slices.IndexFunc(p.Via, c.touches); i >= 0 {
			return place{Origin: manifest.Origin{Span: p.Via[i]}, label: cause.Label}, true
		}
	}
	return whole, false
}

func firstLine(span manifest.Span) manifest.Span {
	return manifest.Span{File: span.File, Line: span.Line}
}

// leaves returns the paths of the scalars in a node, which is at path.
func leaves(node *yaml.Node, path manifest.Path) []manifest.Path {
	if node == nil {
		return nil
	}
	if len(node.Content) == 0 {
		return []manifest.Path{path}
	}
	var paths []manifest.Path
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode {
			paths = append(paths, leaves(child, path.Index(i))...)
		} else if i%2 == 1 {
			paths = append(paths, leaves(child, path.Field(node.Content[i-1].Value))...)
		}
	}
	return paths
}
