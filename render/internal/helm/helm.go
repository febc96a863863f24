// Package helm renders a Helm chart into a unit whose fields trace back to values and templates.
//
// Package load reads the chart, values coalesces its values, template runs its templates, and trace follows their
// output back. This package finds the dependencies, makes objects of the output, and words what goes wrong.
package helm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/load"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// Render renders a chart. It never fails: trouble is a problem of the unit. The skips are what was left out of it.
// A library chart gives only a skip, unless a line has asked for it to be installed.
func Render(ctx context.Context, request Request) (*manifest.Unit, []manifest.Skip) {
	r := renderWithEitherHelm(ctx, request, false)
	if r.root != nil && r.root.IsLibrary() && r.At.File == "" {
		return nil, []manifest.Skip{{Path: r.name, Reason: "a library chart, which is linted through the charts that use it"}}
	}
	// A chart that fails with another version of a dependency may be sound with the one that it asks for.
	if unitlog.Failed(r.log.Problems) && r.hasOtherVersions() {
		exact := renderWithEitherHelm(ctx, request, true)
		if !unitlog.Failed(exact.log.Problems) {
			r = exact
		}
	}
	if r.Verify != nil && ctx.Err() == nil {
		r.Verify(r.verify(ctx))
	}
	return r.unit, r.log.Into(r.unit)
}

// A rendering is the work on one request.
type rendering struct {
	Request
	loader *load.Loader
	// name is the chart's in spans.
	name string
	unit *manifest.Unit
	log  unitlog.Log
	// exactVersions leaves out a dependency rather than use another version of it.
	exactVersions bool
	clockShift    time.Duration
	// printed is set once the templates have run to their end, and overLimit if they were stopped at a limit.
	printed, overLimit bool

	root *values.Chart
	// standIns are the dependencies that are not the very ones asked for, with what to say about each.
	standIns map[*values.Chart]string
	// dependents are the templates that were left out with an absent dependency.
	dependents map[*values.Chart][]dependent
	sources    *sources
	release    template.Release
	program    *template.Program
}

func newRendering(request Request) *rendering {
	request.Limits = request.Limits.OrDefaults()
	r := &rendering{Request: request, loader: &load.Loader{Tree: request.Tree, Limit: request.Limits.Unpacked}, sources: &sources{}}
	r.standIns, r.dependents = map[*values.Chart]string{}, map[*values.Chart][]dependent{}
	r.name = r.Tree.Rel(r.abs(r.Chart))
	r.unit = &manifest.Unit{Name: cmp.Or(r.Name, r.name), Kind: manifest.Chart, Namespace: cmp.Or(r.Namespace, "default")}
	r.unit.Helm4 = r.isHelm4()
	return r
}

func (r *rendering) complete(ctx context.Context) {
	if err := r.render(ctx); err != nil {
		r.log.Problems = append(r.log.Problems, r.failure(err))
		cause, ok := errors.AsType[*template.Error](err)
		r.overLimit = ok && cause.Cause == template.OverLimit || ctx.Err() != nil || r.printed
	}
}

func (r *rendering) render(ctx context.Context) error {
	if err := r.loadCharts(); err != nil {
		return err
	}
	if r.root.IsLibrary() {
		return &yamlfile.Error{Span: yamlfile.Span(r.At), Cause: r.name + " is a library chart, which Helm does not install"}
	}
	if err := r.coalesceValues(); err != nil {
		return err
	}
	defer r.noteStandIns()
	r.noteValuesFiles()
	r.noteUpgrades()
	all, err := r.sources.stack.Values()
	if err != nil {
		return err
	}
	if valid, err := r.checkSchemas(all); !valid {
		return err
	}
	if err := r.prepare(); err != nil {
		return err
	}
	result, err := r.run(ctx, all)
	if err != nil {
		return err
	}
	result = r.withoutSubchartNulls(ctx, result)
	r.printed = true
	if err := r.addObjects(result); err != nil {
		return err
	}
	r.noteReleaseSize(result)
	return r.noteUnusedValues(ctx, result)
}

func (r *rendering) coalesceValues() error {
	if r.HelmVersion == 3 {
		r.dropFurtherDefaults()
	}
	var layers []values.Layer
	for _, given := range r.Values {
		if given.Assignment != nil {
			layers = append(layers, values.AssignmentLayer(*given.Assignment, given.Tracer))
			continue
		}
		if given.Node != nil {
			layers = append(layers, values.Layer{Node: given.Node, Tracer: given.Tracer})
			continue
		}
		documents, _, err := r.readValuesFile(r.root.Chart, given.File)
		if err != nil {
			return err
		}
		if r.HelmVersion == 3 && len(documents) > 1 {
			r.noteFurtherDocument(documents[1])
			documents = documents[:1]
		}
		for _, document := range documents {
			layers = append(layers, values.FileLayer(document))
		}
	}
	var err error
	r.sources.stack, err = values.Coalesce(r.root, layers, r.flags(), r.isHelm4())
	return err
}

// dropFurtherDefaults leaves each chart the first document of its values.yaml, as Helm 3 does.
func (r *rendering) dropFurtherDefaults() {
	for _, c := range r.root.All() {
		if len(c.Values) < 2 || c == r.root && r.DefaultsFiles != nil {
			continue
		}
		r.noteFurtherDocument(c.Values[1])
		stored := *c.Chart // other units may share it
		stored.Values = stored.Values[:1]
		c.Chart = &stored
	}
}

func (r *rendering) flags() values.Flags {
	readFile := func(name string) ([]byte, error) {
		file := r.abs(name)
		if resolved, err := filepath.EvalSymlinks(file); err == nil && tree.IsFile(resolved) {
			file = resolved
		}
		r.log.Files = append(r.log.Files, r.Tree.Rel(file))
		return r.Tree.ReadFile(file)
	}
	return values.Flags{JSON: r.SetJSON, Typed: r.Set, String: r.SetString, File: r.SetFile, Literal: r.SetLiteral, ReadFile: readFile}
}

// noteValuesFiles reports what a values file holds in vain: a key that is set again, or a document after the first.
func (r *rendering) noteValuesFiles() {
	var previous yamlfile.Document
	for _, document := range r.sources.stack.Documents() {
		r.log.Duplicates(document.Duplicates)
		if previous.Root != nil && previous.File() == document.File() && previous.Root.Line < document.Root.Line {
			r.noteFurtherDocument(document)
		}
		previous = document
	}
}

func (r *rendering) noteFurtherDocument(document yamlfile.Document) {
	message := "Helm 3 reads only the first document of a values file; speclint merges them all, as Helm 4 does; join them into one"
	if r.HelmVersion == 3 {
		message = "Helm 3 reads only the first document of a values file; join them into one"
	}
	if !r.isHelm4() && r.sources.requestedAt(document.File()).File == "" {
		at := manifest.Span(document.Locate())
		r.log.Problems = append(r.log.Problems, manifest.Problem{Rule: manifest.UnusedValue, Message: message, At: at})
	}
}

// noteUpgrades lists the user's templates that tell an upgrade from an install. They cannot be rendered for one, since
// charts then expect lookup to find what the install made.
func (r *rendering) noteUpgrades() {
	for _, c := range r.root.All() {
		for _, name := range slices.Sorted(maps.Keys(c.Templates)) {
			source := c.Templates[name]
			if c.RequestedAt.File == "" && !isNotes(name) && !strings.HasPrefix(path.Base(name), "_") &&
				(strings.Contains(source.Text, ".Release.IsUpgrade") || strings.Contains(source.Text, ".Release.IsInstall")) {
				r.log.Skips = append(r.log.Skips, manifest.Skip{
					Path: source.Name, Reason: "it is rendered as for a first install, so what it gives only on an upgrade is not checked",
				})
			}
		}
	}
}

// maxViolations keeps one wrong file from flooding a report.
const maxViolations = 20

// checkSchemas reports whether Helm would accept the values.
func (r *rendering) checkSchemas(all map[string]any) (bool, error) {
	if r.SkipSchemaValidation {
		return true, nil
	}
	result, err := r.sources.stack.Validate(all, yamlfile.Limits(r.Tree.Limits))
	for _, schema := range result.Partial {
		r.log.Skips = append(r.log.Skips, manifest.Skip{
			Path: schema, Reason: "the schemas that it refers to were not fetched, so it was checked in part",
		})
	}
	for _, violation := range result.Violations[:min(len(result.Violations), maxViolations)] {
		problem := r.failure(&violation.Error)
		problem.NeedsValues = r.sources.stack.IsBlank(violation.Key)
		if schema := r.sources.file(violation.Schema); schema != problem.At {
			relate(&problem, schema, "is the schema that refuses the value")
		}
		r.log.Problems = append(r.log.Problems, problem)
	}
	return err == nil && len(result.Violations) == 0, err
}

// prepare parses the templates, and decides the release and capabilities that they see.
func (r *rendering) prepare() error {
	capabilities, err := r.capabilities()
	if err != nil {
		return err
	}
	r.release = template.Release{Name: cmp.Or(r.Release, "release-name"), Namespace: r.unit.Namespace, Capabilities: capabilities}
	r.release.ClockShift = r.clockShift
	r.program, err = template.Parse(r.templateChart(r.root))
	return err
}

// templateChart returns a chart as its templates see it: under its alias, and with only the dependencies that are on.
func (r *rendering) templateChart(c *values.Chart) *template.Chart {
	metadata := *c.Metadata
	metadata.Name, metadata.Dependencies = c.Name, nil
	result := &template.Chart{Metadata: &metadata, Dir: c.Dir, Templates: c.Templates, Files: c.Files, Helm4: r.isHelm4()}
	result.Absent = c.Absent
	if c.Shared || r.Shared {
		result.Cache = &r.Index.parsed
	}
	for _, sub := range c.Subcharts {
		result.Subcharts = append(result.Subcharts, r.templateChart(sub))
		if sub.Requirement != nil {
			requirement := *sub.Requirement
			requirement.Name, requirement.Enabled = sub.Name, true
			metadata.Dependencies = append(metadata.Dependencies, &requirement)
		}
	}
	return result
}

func (r *rendering) run(ctx context.Context, all map[string]any) (template.Result, error) {
	return r.program.Run(ctx, r.release, all, template.NewBudget(r.Limits.Output, r.Limits.Time), r.leaveOut)
}

func isNotes(name string) bool { return strings.HasSuffix(path.Base(name), "NOTES.txt") }
