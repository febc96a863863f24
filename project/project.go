// Package project checks a repository as the speclint command does: by its .speclint.yaml, with its targets, inventories,
// policies, ignores and baseline.
//
// Open reads the configuration. Render, Lint, Plan, Needs and Fix then return data. Nothing here prints, only Pull opens a
// connection, and only it and WriteBaseline change a file.
// An error about an option names the command's flag for that option.
package project

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/project/internal/config"
	"github.com/speclint/speclint/render"
)

// Options choose what to check, and add to the configuration as the command's flags do. The zero value checks all that the
// configuration covers. Paths are absolute, or relative to the directory that is given to Open.
type Options struct {
	// Paths are the directories, files and packaged charts to check. "-" is Stdin.
	Paths []string
	// Changed says that Paths are changed files, as a pre-commit hook is given them. Whatever they are a part of is checked.
	Changed bool
	// Targets, if any are named, are the only targets and environments to check.
	Targets []string
	// ConfigFile is read in place of the nearest .speclint.yaml.
	ConfigFile string
	// CacheDir holds what Pull has fetched. The default is speclint's folder in the user's cache directory.
	CacheDir string

	// Inventory replaces every inventory in the configuration. "-" is Stdin.
	Inventory []string
	// These lists add to the configuration's keys of the same names.
	Values, Set, SetString, APIVersions, ChartDirs, Exclude, Policies, Data, PolicyNamespaces []string
	// These give charts values, in the syntax of Helm's flags --set-json, --set-file and --set-literal.
	SetJSON, SetFile, SetLiteral []string
	// HelmVersion, unless it is 0, replaces the configuration's helm-version.
	HelmVersion int
	// These values replace the configuration's keys of the same names, unless they are empty.
	Namespace, Release, KubeVersion, Preset, Baseline, FailOn string
	// These switches replace the configuration's keys of the same names, unless they are nil.
	CIValues, Combine, Strict, Environments *bool
	// Limits change single limits. Each is written as NAME=VALUE, such as render-time=2m.
	Limits []string

	// Stdin is what the path "-" holds.
	Stdin io.Reader
	// Progress, if set, is told of each stage, such as "rendering", and of how many of its units are done. total is 0 when a
	// stage starts. It may be called from several goroutines at once.
	Progress func(stage string, done, total int)
	// Verify, if set, has each chart rendered by Helm's own engine too, and is told how the results compare. Helm keeps no limits,
	// so this is for charts that are trusted. It may be called from several goroutines at once.
	Verify func(Verification)
	// LoadPolicies, if set, is called in place of lint.LoadPolicies. A program that opens many projects can then compile the
	// rules once.
	LoadPolicies func(context.Context, lint.PolicyOptions) (*lint.Policies, error)
}

// A Verification says how one rendering of a chart compares with Helm's.
type Verification = render.Verification

// A Project is a repository with its configuration. It is not safe for concurrent use. It reads the configuration and each
// inventory only once, so open it again after they change.
type Project struct {
	opts  Options
	files *workTree
	// paths are Options.Paths, as findings name them.
	paths []string
	// overrides are what the options add to a configuration file, and config is the result for the work tree.
	overrides   config.Overrides
	config      *config.Config
	inventories inventoryCache
	cache       *render.Cache

	// sources has the files that renderings have read, and testedPolicies the directories that TestPolicies has.
	sources        map[string]bool
	sourcesLock    sync.Mutex
	testedPolicies []string
}

// Open reads the configuration that applies in the working directory dir: the nearest .speclint.yaml at or above it in the
// repository, or else the defaults. Findings name files relative to dir.
func Open(dir string, opts Options) (*Project, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	files, err := newWorkTree(dir, opts.Stdin)
	if err != nil {
		return nil, err
	}
	if opts.LoadPolicies == nil {
		opts.LoadPolicies = lint.LoadPolicies
	}
	p := &Project{
		opts: opts, files: files, paths: files.names(opts.Paths), overrides: opts.overrides(files),
		inventories: inventoryCache{}, sources: map[string]bool{},
	}
	p.config, err = p.overrides.Load(files.dir, cmp.Or(files.name(opts.ConfigFile), config.Find(files.dir, files.root)))
	if err != nil {
		return nil, err
	}
	if opts.CacheDir != "" {
		opts.CacheDir = repo.Absolute(files.dir, opts.CacheDir)
	}
	p.cache, err = render.OpenCache(opts.CacheDir)
	if err != nil {
		return nil, err
	}
	files.limit = p.config.FileLimit()
	files.named = slices.Concat(opts.Paths, opts.Values, opts.Inventory, opts.Policies, opts.Data, []string{opts.Baseline, opts.ConfigFile})
	files.pipes, err = p.config.RenderOptions(files.dir, p.overrides.Rendering).OverlayWithPipes()
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (o *Options) check() error {
	switch {
	// An empty path would mean the working directory, but it usually comes from a shell variable that is not set.
	case slices.Contains(slices.Concat(o.Paths, o.Inventory, o.Values, o.Policies, o.Data, o.Exclude, o.ChartDirs), ""):
		return errors.New("a path on the command line is empty")
	case slices.Contains(o.Paths, "-") && slices.Contains(o.Inventory, "-"):
		return errors.New("standard input can hold the manifests or the inventory, but not both")
	}
	return nil
}

func (o *Options) overrides(files *workTree) config.Overrides {
	return config.Overrides{
		Rendering: config.Rendering{
			Values: files.names(o.Values), Set: o.Set, SetString: o.SetString, APIVersions: o.APIVersions,
			Namespace: o.Namespace, Release: o.Release, KubeVersion: o.KubeVersion,
		},
		Inventory: files.names(o.Inventory), Exclude: files.names(o.Exclude), ChartDirs: files.names(o.ChartDirs),
		Policies: files.names(o.Policies), Data: files.names(o.Data), PolicyNamespaces: o.PolicyNamespaces,
		Preset: o.Preset, Baseline: files.name(o.Baseline), FailOn: o.FailOn,
		CIValues: o.CIValues, Combine: o.Combine, Strict: o.Strict, Environments: o.Environments, Limits: o.Limits,
		HelmVersion: o.HelmVersion,
		CommandLine: config.CommandLine{SetJSON: o.SetJSON, SetFile: o.SetFile, SetLiteral: o.SetLiteral, Verify: o.Verify},
	}
}

// Root returns the absolute path of the repository's root, or of the working directory if that is in no repository.
func (p *Project) Root() string { return p.files.root }

// FailOn returns the least severity that is configured to fail a run. It is empty if no finding is to fail one.
func (p *Project) FailOn() finding.Severity { return p.config.FailOn.Severity() }

// ReadFile returns a source file, by the name that a finding gives it, so that a report can quote it. It refuses a file
// that is outside the repository and that the options do not name.
func (p *Project) ReadFile(name string) ([]byte, error) { return p.files.readQuotable(name) }

// Inventory reads the cluster of the units that are in no target. It returns nil if no inventory is configured for them.
func (p *Project) Inventory(ctx context.Context) (*lint.Inventory, error) {
	return p.loader().inventory(ctx, p.config.Inventory)
}

// Policies returns the built-in rules and the repository's own, as they are configured.
func (p *Project) Policies(ctx context.Context) (*lint.Policies, error) {
	if err := p.config.Require(p.files.dir, slices.Concat(p.config.Policies, p.config.Data)...); err != nil {
		return nil, err
	}
	return p.opts.LoadPolicies(ctx, p.config.PolicyOptions(p.files.dir))
}

// TestPolicies runs the tests of the policies in Options.Paths. With no paths, it runs those of the configured policies.
func (p *Project) TestPolicies(ctx context.Context) (*lint.TestReport, error) {
	opts := p.config.PolicyOptions(p.files.dir)
	if len(p.paths) > 0 {
		// The settings may be for rules that are not in these directories.
		opts.Paths, opts.Rules = p.paths, nil
	}
	if len(opts.Paths) == 0 {
		return nil, errors.New("name a directory of policies: speclint test DIR")
	}
	p.testedPolicies = opts.Paths
	return lint.TestPolicies(ctx, opts)
}

// startStage tells Progress that a stage has begun, and returns the callback that counts the stage's units.
func (o *Options) startStage(stage string) func(done, total int) {
	if o.Progress == nil {
		return nil
	}
	o.Progress(stage, 0, 0)
	return func(done, total int) { o.Progress(stage, done, total) }
}
