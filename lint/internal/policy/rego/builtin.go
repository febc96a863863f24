package rego

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/rules"
)

// A linker compiles the built-in Rego as it comes to be needed.
//
// Compiling it all takes longer than the rest of a small run, and OPA's compiler works on one core and cannot add to a
// program. So each module is rewritten alone, once, and those in use are then linked, which is cheap. The compiler's
// checks are left to the tests, and so is putting expressions in an order in which they can be evaluated.
type linker struct {
	// parsed and rewritten hold, by file, the function that returns its module.
	parsed, rewritten sync.Map

	mu      sync.Mutex
	modules map[string]*ast.Module
	linked  *Program
}

// builtins is shared by all engines, since the built-in Rego never changes.
var builtins = &linker{}

var (
	rewriteStages = []ast.StageID{
		ast.StageResolveRefs, ast.StageInitLocalVarGen, ast.StageRewriteRuleHeadRefs, ast.StageRemoveImports,
		ast.StageSetModuleTree, ast.StageSetRuleTree, ast.StageRewriteLocalVars, ast.StageRewriteTemplateStrings,
		ast.StageRewriteExprTerms, ast.StageRewriteComprehensionTerms, ast.StageRewriteRefsInHead,
		ast.StageRewriteWithValues, ast.StageRewriteEquals, ast.StageRewriteDynamicTerms,
	}
	linkStages = []ast.StageID{ast.StageSetModuleTree, ast.StageSetRuleTree, ast.StageBuildRuleIndices}
)

// compilerFor returns a compiler that runs only the given stages. They need no function, and setting up all of OPA's
// takes as long as compiling a module.
func compilerFor(stages []ast.StageID) *ast.Compiler {
	bare := *capabilities()
	bare.Builtins = nil
	others := slices.DeleteFunc(ast.AllStages(), func(stage ast.StageID) bool { return slices.Contains(stages, stage) })
	return ast.NewCompiler().WithCapabilities(&bare).WithSkipStages(others...)
}

// program returns a program that has the given files, and all that were asked for before.
func (l *linker) program(files []string) (*Program, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return l.modules[file] != nil })
	if len(files) == 0 {
		return l.linked, nil
	}
	modules, err := l.prepare(files)
	if err != nil {
		return nil, err
	}
	maps.Copy(modules, l.modules)
	linked, err := compile(compilerFor(linkStages), slices.Collect(maps.Values(modules)))
	if err == nil {
		l.modules, l.linked = modules, linked
	}
	return linked, err
}

// prepare rewrites the files and the library that they import, on every core.
func (l *linker) prepare(files []string) (map[string]*ast.Module, error) {
	parsed, err := l.parse(files)
	if err != nil {
		return nil, err
	}
	files = slices.Sorted(maps.Keys(parsed))
	return each(&l.rewritten, files, func(file string) (*ast.Module, error) { return rewrite(parsed[file]) })
}

// parse returns the modules of the files, and of the library that they import.
func (l *linker) parse(files []string) (map[string]*ast.Module, error) {
	parsed := map[string]*ast.Module{}
	for len(files) > 0 {
		batch, err := each(&l.parsed, files, parseEmbedded)
		if err != nil {
			return nil, err
		}
		maps.Copy(parsed, batch)
		files = nil
		for _, module := range batch {
			files = append(files, slices.DeleteFunc(imports(module), func(file string) bool { return parsed[file] != nil })...)
		}
	}
	return parsed, nil
}

// each returns the module for each file, which it computes only if the cache lacks it.
func each(cache *sync.Map, files []string, compute func(file string) (*ast.Module, error)) (map[string]*ast.Module, error) {
	get := func(file string) (*ast.Module, error) {
		f, _ := cache.LoadOrStore(file, sync.OnceValues(func() (*ast.Module, error) { return compute(file) }))
		return f.(func() (*ast.Module, error))()
	}
	errs := parallel.Map(files, func(file string) error {
		_, err := get(file)
		return err
	})
	modules := make(map[string]*ast.Module, len(files))
	for _, file := range files {
		modules[file], _ = get(file)
	}
	return modules, errors.Join(errs...)
}

func parseEmbedded(file string) (*ast.Module, error) {
	source, err := fs.ReadFile(rules.FS, file)
	if err != nil {
		return nil, err
	}
	return ast.ParseModuleWithOpts(path.Join("speclint", file), string(source), ast.ParserOptions{Capabilities: capabilities()})
}

// rewrite compiles one module, for which these stages need to know of no other.
func rewrite(module *ast.Module) (*ast.Module, error) {
	p, err := compile(compilerFor(rewriteStages), []*ast.Module{module})
	if err != nil {
		return nil, err
	}
	return p.compiler.Modules[module.Package.Location.File], nil
}
