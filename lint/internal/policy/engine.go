// Package policy runs Rego on objects: the built-in rules, and users' rules, conftest policies and Gatekeeper
// constraints. It also knows which rules are on, those that Go code reports included.
package policy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy/catalog"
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
	Rules      map[string]Setting
	// Limits bound each file of policies and data.
	Limits yamlfile.Limits
	// Timeout bounds one call of Check.
	Timeout time.Duration
}

// A Rule is a rule as it is configured.
type Rule struct {
	catalog.Rule
	Enabled bool
	// SeveritySet means that Severity comes from configuration, and so stands for every finding of the rule.
	SeveritySet bool
	// Source is where a user's rule is defined, and Description what it says of itself there.
	Source      manifest.Span
	Description string
}

// An Engine holds the rules. It is safe for concurrent use.
type Engine struct {
	rules   map[string]*Rule
	checks  []check
	timeout time.Duration
	// combined are conftest's rules when they are to see all objects at once.
	combined []*conftestRule
	// data is what users' data files hold, and parameters what each rule is configured with.
	data       ast.Object
	parameters ast.Value
	// readsCluster and readsVerdicts say what users' Rego may look at.
	readsCluster, readsVerdicts bool
	faults                      []fault.Fault
	lastCluster                 atomic.Pointer[clusterDocument]
}

// A check is the Rego behind a rule.
type check interface {
	rule() *Rule
	// accepts looks at nothing but an object's type, so that an object which no check accepts is never converted.
	accepts(objectType) bool
	run(*evaluation) ([]fault.Fault, error)
}

// Load reads the catalogue and compiles users' policies. Built-in rules are compiled when they are first needed;
// those that every workload needs start at once in the background.
func Load(ctx context.Context, opts Options) (*Engine, error) {
	e, found, err := load(ctx, opts)
	if err != nil {
		return nil, err
	}
	if len(found.modules) > 0 && len(e.checks)+len(e.combined)+len(e.faults) == 0 {
		e.notRun("", spanOf(found.modules[0].Package.Location),
			`no policy is run: no package is speclint.rules["ID"], and none has a deny, violation or warn rule`)
	}
	for _, d := range found.foreign {
		e.notRun("", nameSpan(d), "the %s %s is not run: speclint evaluates only Rego", yamlfile.String(d.Root, "kind"), yamlfile.String(d.Root, "metadata", "name"))
	}
	e.addBuiltinChecks()
	e.checks = slices.DeleteFunc(e.checks, func(c check) bool { return !c.rule().Enabled })
	e.combined = slices.DeleteFunc(e.combined, func(c *conftestRule) bool { return !c.rule().Enabled })
	return e, nil
}

func (e *Engine) addBuiltinChecks() {
	var usual []string
	for _, r := range e.rules {
		if r.Enabled && r.Rego != "" {
			n := newNativeRule(r, nil)
			e.checks = append(e.checks, n)
			if len(r.Needs) == 0 && n.accepts(objectType{"apps/v1", "Deployment"}) {
				usual = append(usual, r.Rego)
			}
		}
	}
	slices.SortFunc(e.checks, func(a, b check) int { return cmp.Compare(a.rule().ID, b.rule().ID) })
	go builtins.prepare(usual) //nolint:errcheck // whoever needs these rules gets the same error
}

// load does what running rules and running their tests have in common.
func load(ctx context.Context, opts Options) (*Engine, *sources, error) {
	preset := cmp.Or(opts.Preset, catalog.Recommended)
	if err := preset.Validate(); err != nil {
		return nil, nil, err
	}
	builtin, err := catalog.Builtin()
	if err != nil {
		return nil, nil, err
	}
	e := &Engine{rules: make(map[string]*Rule, len(builtin)), timeout: cmp.Or(opts.Timeout, defaultTimeout)}
	for _, r := range builtin {
		e.rules[r.ID] = &Rule{Rule: r, Enabled: preset.Has(r.Preset)}
	}
	files := reader{dir: opts.Dir, limits: opts.Limits.OrDefaults()}
	found, err := files.sources(ctx, opts.Paths)
	if err != nil {
		return nil, nil, err
	}
	if e.data, err = files.data(ctx, opts.Data); err != nil {
		return nil, nil, err
	}
	if err := e.addModules(found, opts); err != nil {
		return nil, nil, err
	}
	if err := e.addGatekeeper(found.gatekeeper); err != nil {
		return nil, nil, err
	}
	return e, found, e.configure(opts.Rules)
}

// addModules compiles users' Rego as one program, since native rules and conftest policies may share libraries.
func (e *Engine) addModules(found *sources, opts Options) error {
	if len(found.modules) == 0 {
		return nil
	}
	p, err := compilePolicies(found.modules, found.samples, false)
	if err != nil {
		return err
	}
	e.readsCluster, e.readsVerdicts = anyMayRead(p.compiler.Modules, clusterRef), anyMayRead(p.compiler.Modules, verdictsRef)
	if err := e.addNative(p, found.modules); err != nil {
		return err
	}
	if err := e.addConftest(p, found.modules, opts); err != nil {
		return err
	}
	return e.checkReferences(p)
}

// define adds a user's rule.
func (e *Engine) define(r *Rule) error {
	if other, taken := e.rules[r.ID]; taken {
		if other.Source.File == "" {
			return errorAt(r.Source, "%s is the ID of a built-in rule; give this one another", r.ID)
		}
		return errorAt(r.Source, "rule %s is already defined at %s", r.ID, position(other.Source))
	}
	r.Title = cmp.Or(r.Title, r.ID)
	r.Category = cmp.Or(r.Category, "policy")
	r.Severity = cmp.Or(r.Severity, finding.Error)
	r.Preset, r.Enabled = catalog.None, true
	if err := r.Complete(); err != nil {
		return errorAt(r.Source, "%w", err)
	}
	e.rules[r.ID] = r
	return nil
}

// notRun records a policy that was found, and will not be run.
func (e *Engine) notRun(severity finding.Severity, at manifest.Span, format string, args ...any) {
	e.faults = append(e.faults, fault.Fault{
		Rule: fault.PolicyNotRun, Severity: severity, Message: fmt.Sprintf(format, args...), Causes: []fault.Cause{{At: at}},
	})
}

// Rule returns the rule with the given ID.
func (e *Engine) Rule(id string) (Rule, bool) {
	r, ok := e.rules[id]
	if !ok {
		return Rule{}, false
	}
	return *r, true
}

// ids returns the ID of every rule, on or off, in order.
func (e *Engine) ids() []string { return slices.Sorted(maps.Keys(e.rules)) }

// Rules returns every rule, on or off, in order of ID.
func (e *Engine) Rules() []Rule {
	all := make([]Rule, 0, len(e.rules))
	for _, id := range e.ids() {
		all = append(all, *e.rules[id])
	}
	return all
}

// ReadsVerdicts reports whether any rule may look at Input.Outcomes.
func (e *Engine) ReadsVerdicts() bool { return e.readsVerdicts }

// Faults returns what there is to report of the policies themselves, once in a run. These faults have no object.
func (e *Engine) Faults() []fault.Fault { return e.faults }
