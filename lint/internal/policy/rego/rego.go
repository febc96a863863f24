// Package rego runs native rules, which are the packages under speclint.rules: the built-in ones and users' own.
//
// It also holds what every dialect of Rego needs, for packages conftest and gatekeeper: the sandboxed compiler,
// queries, lazily built data, and the conversion of objects.
package rego

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
)

// A Language holds the native rules, and all of the users' Rego modules.
type Language struct {
	// Modules are the users' own, less their tests. Program is those compiled, and is nil if there are none.
	Modules []*ast.Module
	Program *Program

	catalog *catalog.Catalog
	// functions are those that users' modules may call beside OPA's own.
	functions Functions
	// userRules are in the order of their modules. rules returns those that are on, built-in ones too, in order of ID.
	userRules []*nativeRule
	rules     func() []*nativeRule
	// data is what users' data files hold, and parameters what each rule is configured with.
	data       ast.Object
	parameters Leaf
	// readsCluster and readsVerdicts say what users' modules may look at.
	readsCluster, readsVerdicts bool
	lastCluster                 atomic.Pointer[clusterDocument]
}

// Load compiles users' modules as one program, since native rules and conftest policies may share libraries.
// It defines the native rules among them. Built-in rules are compiled when they are first needed.
func Load(loader *policy.Loader, functions Functions) (*Language, error) {
	l := &Language{catalog: loader.Catalog, functions: functions}
	l.rules, l.parameters = sync.OnceValue(l.enabledRules), Lazy(l.configuredParameters)
	var err error
	if l.Modules, err = parseFiles(loader.Sources.Rego); err != nil {
		return nil, err
	}
	if l.data, err = mergeData(loader.Data, loader.Options.Limits); err != nil {
		return nil, err
	}
	if len(l.Modules) == 0 {
		return l, nil
	}
	if l.Program, err = compilePolicies(l.Modules, functions); err != nil {
		return nil, err
	}
	compiled := l.Program.compiler.Modules
	l.readsCluster, l.readsVerdicts = anyMayRead(compiled, clusterRef), anyMayRead(compiled, verdictsRef)
	if err := l.defineUserRules(); err != nil {
		return nil, err
	}
	return l, l.checkReferences(l.Program)
}

func (l *Language) enabledRules() []*nativeRule {
	rules := slices.DeleteFunc(slices.Clone(l.userRules), func(n *nativeRule) bool { return !n.Enabled })
	for _, r := range l.catalog.Rules() {
		if r.Enabled && r.Rego != "" {
			rules = append(rules, newNativeRule(&r, nil))
		}
	}
	slices.SortFunc(rules, func(a, b *nativeRule) int { return cmp.Compare(a.ID, b.ID) })
	return rules
}

// configuredParameters returns data.speclint.parameters.
func (l *Language) configuredParameters() ast.Value {
	byRule := map[string]any{}
	for _, r := range l.catalog.Rules() {
		if len(r.Parameters) > 0 {
			byRule[r.ID] = r.Parameters
		}
	}
	value, _ := ast.InterfaceToValue(byRule) // the catalog takes only values that are JSON
	return value
}

// CompileInBackground starts on the built-in rules that every workload needs. The catalog must have been configured.
func (l *Language) CompileInBackground() {
	var usual []string
	for _, n := range l.rules() {
		if n.Rego != "" && len(n.Needs) == 0 && n.accepts(policy.Type{APIVersion: "apps/v1", Kind: "Deployment"}) {
			usual = append(usual, n.Rego)
		}
	}
	go builtins.prepare(usual) //nolint:errcheck // whoever needs these rules gets the same error
}

// Check implements policy.Language.
func (l *Language) Check(unit *policy.Unit) ([]fault.Fault, error) {
	u := l.NewUnit(unit)
	rules, files := u.selectRules(l.rules())
	builtin, err := builtins.program(files)
	if err != nil {
		return nil, err
	}
	return unit.CheckEach(func(s *policy.Subject) []fault.Fault {
		if len(rules[s.Index]) == 0 {
			return nil
		}
		cache := &indexCache{VirtualCache: topdown.NewVirtualCache(), shared: &u.indexes}
		scope := u.scopeWithCache(u.Term(s), u.Data(s), cache)
		var faults []fault.Fault
		for _, n := range rules[s.Index] {
			faults = append(faults, unit.Run(n.Rule, s.Object, func() ([]fault.Fault, error) { return n.run(scope, builtin, s.Object) })...)
		}
		return faults
	}), nil
}

// ReadsVerdicts implements policy.Language. It answers for all of the users' modules, conftest's too.
func (l *Language) ReadsVerdicts() bool { return l.readsVerdicts }

// MayNeedInventory implements policy.Language. It answers for all of the users' modules, conftest's too.
func (l *Language) MayNeedInventory(rule catalog.Rule) bool {
	if rule.Rego == "" {
		return policy.IsRego(rule.Source.File) && (l.readsCluster || l.readsVerdicts)
	}
	parsed, err := builtins.parse([]string{rule.Rego})
	return err != nil || anyMayRead(parsed, clusterRef)
}
