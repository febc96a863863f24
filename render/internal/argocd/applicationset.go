package argocd

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// mostApplications bounds what the generators of one ApplicationSet may yield. Each matrix multiplies.
const mostApplications = 5000

// An applicationSet is an ApplicationSet that is being expanded.
type applicationSet struct {
	*deploy.Release
	ctx  context.Context
	spec tracing.Value
	// goTemplates is nil if the set has Argo CD's older templates, which only replace {{name}}.
	goTemplates *template.ApplicationSet
	clusters    []cluster
	// generated counts the parameter sets so far, those of inner generators too.
	generated int
	// printed counts the bytes that the older templates have put in.
	printed int64
	// names has the Applications so far.
	names map[string]bool
}

// A fault is why an ApplicationSet, or one of its Applications, cannot be generated.
type fault struct {
	at      tracing.Value
	message string
	// unchecked is set if Argo CD may well succeed, with what speclint does not have.
	unchecked bool
}

func (f *fault) Error() string { return f.message }

func faultAt(at tracing.Value, format string, args ...any) error {
	return &fault{at: at, message: fmt.Sprintf(format, args...)}
}

func unavailable(format string, args ...any) error {
	return &fault{message: fmt.Sprintf(format, args...), unchecked: true}
}

// errReported stands for a fault that is in the release's log already.
var errReported = errors.New("reported")

// declareSet expands an ApplicationSet, once the Secrets of its clusters have had their chance to appear.
func declareSet(ctx context.Context, release *deploy.Release, object tracing.Value) {
	if release.NoEnvironments {
		release.Skip("its generators are not run while environments are turned off")
		return
	}
	release.Generator = true
	release.Wait = func(last bool) bool {
		if last {
			s := &applicationSet{Release: release, ctx: ctx, spec: object.Field("spec"), clusters: knownClusters(release.Host)}
			s.expand()
		}
		return last
	}
}

func (s *applicationSet) expand() {
	s.names = map[string]bool{}
	if s.spec.Bool("goTemplate") {
		s.goTemplates = &template.ApplicationSet{Budget: template.NewBudget(s.Charts.Limits.Output, s.Charts.Limits.Time)}
		for _, option := range s.spec.Items("goTemplateOptions") {
			s.goTemplates.MissingKey = strings.TrimPrefix(option.Text(), "missingkey=")
		}
	}
	generators := s.spec.Items("generators")
	if len(generators) == 0 {
		s.Skip("it has no generator")
	}
	for _, generator := range generators {
		sets, err := s.generate(generator, scope{})
		if err == nil && len(sets) == 0 {
			err = unavailable("its %s generator yields nothing here%s", kindOf(generator), adviceFor(generator))
		}
		s.report(err, false)
		for _, set := range sets {
			s.report(s.declare(generator, set), set.guessed)
		}
	}
	if len(s.names) == 0 {
		s.noteSources()
	}
}

// noteSources records the directories that the template names outright. Had the generators run, they would have given a chart there
// its values, so the chart's failure without them is no error.
func (s *applicationSet) noteSources() {
	spec := s.spec.Field("template", "spec")
	for _, source := range append(spec.Items("sources"), spec.Field("source")) {
		dir, err := s.Tree.Resolve(filepath.Join(s.Tree.Root, filepath.FromSlash(source.Text("path"))))
		if err == nil && dir != s.Tree.Root {
			s.Reads = append(s.Reads, dir)
		}
	}
}

func adviceFor(generator tracing.Value) string {
	if strings.Contains(generator.JSON(), `"clusters":`) {
		return "; give a target the labels that it selects on"
	}
	return ""
}

// report records a fault. It may not be the author's, if it arose for a cluster whose labels and annotations are a guess.
func (s *applicationSet) report(err error, guessed bool) {
	f, ok := errors.AsType[*fault](err)
	switch {
	case !ok:
	case f.unchecked:
		s.Skip("%s", f.message)
	case guessed:
		s.Skip("%s; that may be because too little is known of the cluster, so %s", f.message, describeCluster)
	default:
		s.Fail(f.at.Span(), "%s", f.message)
	}
}

const describeCluster = "give its target labels, or keep its Secret beside the ApplicationSet"

// declare makes the Application for one set of parameters.
func (s *applicationSet) declare(generator tracing.Value, set parameters) error {
	app, err := s.application(generator, set)
	if err != nil {
		return err
	}
	name := app.Text("metadata", "name")
	if s.names[name] {
		return faultAt(app.Field("metadata", "name"), "it generates two Applications with the name %q", name)
	}
	s.names[name] = true
	release := s.NewReleaseAt(manifest.ArgoCD, "Application", name, manifest.Span{File: s.File})
	release.Namespace, release.At = s.Namespace, func() manifest.Span { return app.Span("metadata", "name") }
	release.Log.Files = append(release.Log.Files, set.files...)
	release.Assumes, release.Pinned = slices.Clone(s.Assumes), s.Pinned
	for _, skip := range s.Log.Skips {
		if !skip.Unchecked { // it says that a generator reads another revision, which can be pulled
			release.Log.Skips = append(release.Log.Skips, skip)
		}
	}
	clusters := slices.Concat(s.clusters, set.standIns)
	spec := app.Field("spec").JSON()
	if set.guessed && (strings.Contains(spec, "no value") || strings.Contains(strings.ReplaceAll(spec, " ", ""), "{{metadata.")) {
		release.To = destinationOf(app.Field("spec", "destination"), clusters)
		if strings.ContainsAny(release.To.Name, "<{") {
			release.To = deploy.Destination{Unknown: true}
		}
		release.Skip("it depends on a label or an annotation of its cluster that is not known; %s", describeCluster)
		return nil
	}
	// A values file may be named for the cluster, and the unknown cluster has none.
	release.Unsure = len(set.standIns) > 0 &&
		strings.Contains(app.Field("spec", "source").JSON()+app.Field("spec", "sources").JSON(), unknownCluster)
	declareApplication(release, app, clusters)
	release.To.Guessed = len(set.standIns) > 0
	return nil
}

// application fills in the template, with the generator's own laid over it, and applies the templatePatch.
func (s *applicationSet) application(generator tracing.Value, set parameters) (tracing.Value, error) {
	app := s.spec.Field("template")
	if own := generator.Field(kindOf(generator), "template"); own.IsMap() {
		app = app.Merge(withoutEmpty(own))
	}
	app, err := s.fill(app, set.Value)
	patch := s.spec.Field("templatePatch")
	if err != nil || patch.Text() == "" {
		return app, err
	}
	if patch, err = s.fill(patch, set.Value); err != nil {
		return app, err
	}
	documents, err := patch.Parse(s.Tree.Limits)
	if err != nil {
		return app, faultAt(s.spec.Field("templatePatch"), "its templatePatch does not give YAML: %s", yamlfile.AsError(err).Cause)
	}
	if len(documents) == 0 {
		return app, nil
	}
	if !documents[0].IsMap() {
		return app, faultAt(s.spec.Field("templatePatch"), "its templatePatch must give a mapping")
	}
	// A patch cannot move an Application to another project.
	return app.Merge(documents[0]).With(app.Field("spec", "project"), "spec", "project"), nil
}

// withoutEmpty drops the empty fields of a generator's template, which must have some keys though it does not set them.
func withoutEmpty(v tracing.Value) tracing.Value {
	for key, field := range v.Fields() {
		if field.IsMap() {
			field = withoutEmpty(field)
		}
		if field.Text() == "" && len(field.Node.Content) == 0 {
			field = tracing.Value{}
		}
		v = v.With(field, key)
	}
	return v
}
