// Package languages puts the policy languages together into one engine. A new language is added here.
package languages

import (
	"context"

	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/policy/cel"
	"github.com/speclint/speclint/lint/internal/policy/conftest"
	"github.com/speclint/speclint/lint/internal/policy/gatekeeper"
	"github.com/speclint/speclint/lint/internal/policy/rego"
)

// Load reads the catalog and compiles users' policies. Built-in rules are compiled when they are first needed;
// those that every workload needs start at once in the background.
func Load(ctx context.Context, opts policy.Options) (*policy.Engine, error) {
	loader, err := policy.NewLoader(ctx, opts)
	if err != nil {
		return nil, err
	}
	engine, native, err := load(loader)
	if err != nil {
		return nil, err
	}
	native.CompileInBackground()
	return engine, nil
}

// Test runs the Rego tests among users' policies, once all the policies are known to load.
func Test(ctx context.Context, opts policy.Options) ([]rego.TestResult, error) {
	loader, err := policy.NewLoader(ctx, opts)
	if err != nil {
		return nil, err
	}
	_, native, err := load(loader)
	if err != nil {
		return nil, err
	}
	return native.Test(ctx, loader)
}

func load(loader *policy.Loader) (*policy.Engine, *rego.Language, error) {
	native, err := rego.Load(loader, conftest.Functions(loader))
	if err != nil {
		return nil, nil, err
	}
	conftestRules, err := conftest.Load(loader, native)
	if err != nil {
		return nil, nil, err
	}
	constraints, err := gatekeeper.Load(loader)
	if err != nil {
		return nil, nil, err
	}
	if len(native.Modules) > 0 && len(loader.Sources.Admission) == 0 && !loader.FoundPolicy() {
		loader.NotRun("", rego.SpanOf(native.Modules[0].Package.Location),
			`no policy is run: no package is speclint.rules["ID"], and none has a deny, violation or warn rule`)
	}
	admission, err := cel.Load(loader)
	if err != nil {
		return nil, nil, err
	}
	engine, err := loader.Engine(native, conftestRules, constraints, admission)
	return engine, native, err
}
