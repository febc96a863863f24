// Package template runs a chart's templates as Helm's engine does, with three things that Helm's cannot give: every
// value keeps its origin, a render can be stopped and has limits, and the same input always gives the same output.
//
// Parsing is the standard library's and most functions are Sprig's. The tests hold the results against Helm's engine.
package template

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/render/internal/helm/trace"
)

// A Chart is what templates need of a chart whose dependencies have been resolved.
type Chart struct {
	Metadata *chart.Metadata
	// Dir is the chart's name in spans. Templates and Files are keyed by their paths below it.
	Dir       string
	Templates map[string]*trace.Source
	Files     map[string][]byte
	Subcharts []*Chart
	// Cache, if set, keeps the parsed templates for the next program that has them.
	Cache *Cache
	// Helm4 gives the templates the functions and objects of Helm 4.
	Helm4 bool
	// Absent is set for an empty chart that stands in for a dependency that is not at hand.
	Absent bool
}

// A Release is what a chart is rendered for.
type Release struct {
	Name, Namespace string
	Capabilities    *Capabilities
	// ClockShift is added to the fixed time that now returns, to find what depends on it.
	ClockShift time.Duration
}

// A Program is a chart with its templates parsed. It can be run many times, one run after another.
type Program struct {
	chart     *Chart
	templates map[string]template
	// files are in the order in which Helm parses and runs them: the deepest first, so that a parent's definitions win.
	files []file
	// listsReads has each run list the values keys that it reads.
	listsReads bool
}

// A file is a template file, under the name that Helm gives it.
type file struct {
	name, base string
	chart      *Chart
	source     *trace.Source
}

// An Output is what one template file printed.
type Output struct {
	// Name is Helm's name for the file, such as shop/charts/db/templates/service.yaml.
	Name   string
	Source *trace.Source
	// Value holds the text, as a string.
	Value trace.Value
}

// Parse parses the templates of a chart and its subcharts. Its error is an *Error.
func Parse(c *Chart) (*Program, error) {
	p := &Program{chart: c, templates: map[string]template{}, files: listFiles(c, c.Metadata.Name)}
	slices.SortFunc(p.files, func(a, b file) int {
		return cmp.Or(strings.Count(b.name, "/")-strings.Count(a.name, "/"), strings.Compare(b.name, a.name))
	})
	for i, parsed := range parallel.Map(p.files, file.parse) {
		if parsed.err != nil {
			return nil, parsed.err
		}
		parsed.define(p.templates, p.files[i].name, p.files[i].source)
	}
	return p, nil
}

func listFiles(c *Chart, prefix string) []file {
	var files []file
	library := strings.EqualFold(c.Metadata.Type, "library")
	for name, source := range c.Templates {
		if !library || isPartial(name) {
			files = append(files, file{path.Join(prefix, name), path.Join(prefix, "templates"), c, source})
		}
	}
	for _, sub := range c.Subcharts {
		files = append(files, listFiles(sub, prefix+"/charts/"+sub.Metadata.Name)...)
	}
	return files
}

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

// A Result is what a run printed, in order of name, and the recorder that can trace it.
type Result struct {
	Outputs  []Output
	Recorder *trace.Recorder
	// NullEntries are the keys of the null values that a range has visited.
	NullEntries []string
}

// Run renders the chart with its coalesced values, which templates may change. Its error is an *Error, or ctx's.
// A file whose error tolerate accepts is left out, and the run goes on. tolerate may be nil.
func (p *Program) Run(ctx context.Context, release Release, values map[string]any, budget *Budget,
	tolerate func(name string, err *Error) bool) (Result, error) {
	recorder := &trace.Recorder{ListsReads: p.listsReads}
	r := &run{ctx: ctx, Recorder: recorder, budget: budget, templates: p.templates, scopes: map[*Chart]trace.Value{}}
	r.helm4, r.clockShift, r.rootValues = p.chart.Helm4, release.ClockShift, values
	r.enterChart(p.chart, release.builtins(), values, nil)
	result := Result{Recorder: r.Recorder}
	for _, f := range p.files {
		if isPartial(f.name) {
			continue
		}
		output, err := r.runFile(f)
		if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
		if err == nil {
			result.Outputs = append(result.Outputs, Output{f.name, f.source, output})
		} else if tolerate == nil || !tolerate(f.name, err) {
			return Result{}, err
		}
	}
	slices.SortFunc(result.Outputs, func(a, b Output) int { return strings.Compare(a.Name, b.Name) })
	result.NullEntries = r.nullEntries
	return result, nil
}

// A run is the state of one render.
type run struct {
	ctx context.Context
	*trace.Recorder
	budget *Budget
	// applicationSet is set if the template is a field of an ApplicationSet.
	applicationSet *ApplicationSet
	scopes         map[*Chart]trace.Value
	// templates are the chart's, or a copy with what the enclosing calls of tpl define.
	templates map[string]template
	// parsed holds the strings that tpl has seen.
	parsed map[string]parsing
	// fileName seeds random, so that a change to one file leaves the others as they were.
	fileName string
	random   *rand.Rand
	// helmfile is set if the template is helmfile's, and not a chart's.
	helmfile   *helmfileRun
	helm4      bool
	clockShift time.Duration
	// absent has the path within rootValues of each absent dependency's values.
	absent      [][]string
	rootValues  map[string]any
	nullEntries []string

	frame
	// callers are the actions that included the running template, the outermost first.
	callers []trace.Pos
	depth   int
	vars    []variable
}

func (release Release) builtins() map[string]any {
	return map[string]any{
		"Capabilities": release.Capabilities,
		"Release": map[string]any{
			"Name": release.Name, "Namespace": release.Namespace,
			"IsInstall": true, "IsUpgrade": false, "Revision": 1, "Service": "Helm",
		},
	}
}

// enterChart makes the top-level object of a chart's templates, and those of its subcharts.
func (r *run) enterChart(c *Chart, builtins, values map[string]any, prefix []string) map[string]any {
	if c.Absent {
		r.absent = append(r.absent, prefix)
	}
	subcharts := map[string]any{}
	for _, sub := range c.Subcharts {
		name := sub.Metadata.Name
		section, _ := values[name].(map[string]any)
		subcharts[name] = r.enterChart(sub, builtins, section, slices.Concat(prefix, []string{name}))
	}
	top := maps.Clone(builtins)
	top["Chart"] = chartObject(c, len(prefix) == 0)
	top["Files"] = files(c.Files)
	top["Values"] = Values(values)
	top["Subcharts"] = subcharts
	r.scopes[c] = r.Scope(top, prefix, func(name string) *trace.Source {
		return &trace.Source{Name: path.Join(c.Dir, name), Text: string(c.Files[name])}
	})
	return top
}

func (r *run) runFile(f file) (output trace.Value, err *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = r.asError(cause)
		}
	}()
	r.frame, r.callers, r.depth, r.vars, r.random = frame{source: f.source}, nil, 0, nil, nil
	r.fileName = f.name
	scope := r.scopes[f.chart]
	top, _ := asMap(scope.Data)
	top["Template"] = Values{"Name": f.name, "BasePath": f.base}
	return r.Remove(r.capture(r.templates[f.name], scope), noValue), nil
}
