package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

const defaultTimeout = time.Minute

// Options say which rules to run. The zero value runs the recommended ones.
type Options struct {
	// Dir is the working directory: Paths and Data are relative to it, and so are the spans of errors.
	Dir string
	// Paths are the files and directories that hold users' policies, and Data those of the documents that they read.
	Paths, Data []string
	// Namespaces are the conftest packages to run, and Combine gives them Input.Combined in place of each object.
	Namespaces []string
	Combine    bool
	Preset     catalog.Preset
	Rules      map[string]catalog.Setting
	// Limits bound each file of policies and data.
	Limits yamlfile.Limits
	// Timeout bounds one call of Check.
	Timeout time.Duration
}

// A Loader is what each language is loaded from: users' files, and the catalog in which to define their rules.
type Loader struct {
	// Options have their defaults filled in.
	Options Options
	Catalog *catalog.Catalog
	Sources *Sources
	// Data are the files of Options.Data.
	Data   []File
	faults []fault.Fault
}

// NewLoader reads the files that opts name.
func NewLoader(ctx context.Context, opts Options) (*Loader, error) {
	opts.Limits, opts.Timeout = opts.Limits.OrDefaults(), cmp.Or(opts.Timeout, defaultTimeout)
	rules, err := catalog.New(opts.Preset)
	if err != nil {
		return nil, err
	}
	files := reader{dir: opts.Dir, limits: opts.Limits}
	sources, err := files.sources(ctx, opts.Paths)
	if err != nil {
		return nil, err
	}
	data, err := files.data(ctx, opts.Data)
	if err != nil {
		return nil, err
	}
	return &Loader{Options: opts, Catalog: rules, Sources: sources, Data: data}, nil
}

// NotRun records a policy that was found, and will not be run. An empty severity is that of the rule policy-not-run.
func (l *Loader) NotRun(severity finding.Severity, at manifest.Span, format string, args ...any) {
	l.faults = append(l.faults, fault.Fault{
		Rule: fault.PolicyNotRun, Severity: severity, Message: fmt.Sprintf(format, args...), Causes: []fault.Cause{{At: at}},
	})
}

// FoundPolicy reports whether any language has defined a rule, or recorded a policy as not run.
func (l *Loader) FoundPolicy() bool {
	return len(l.faults) > 0 || slices.ContainsFunc(l.Catalog.Rules(), func(r catalog.Rule) bool { return r.Source.File != "" })
}

// Engine applies the rules' settings, and returns the engine that runs the languages.
func (l *Loader) Engine(languages ...Language) (*Engine, error) {
	if err := l.Catalog.Configure(l.Options.Rules); err != nil {
		return nil, err
	}
	return &Engine{Catalog: l.Catalog, languages: languages, timeout: l.Options.Timeout, faults: l.faults}, nil
}
