package rego

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/policy"
)

// forbidden has the built-in functions that no policy may call, each with the reason. A run opens no connection, reads
// no file that it was not given, and gives the same bytes for the same input.
var forbidden = map[string]string{
	"http.send":          "opens a connection",
	"net.lookup_ip_addr": "opens a connection",
	"json.match_schema":  "reads any file or URL that a $ref names",
	"json.verify_schema": "reads any file or URL that a $ref names",
	"time.now_ns":        "reads the clock",

	"crypto.x509.parse_and_verify_certificates":              "reads the clock",
	"crypto.x509.parse_and_verify_certificates_with_options": "reads the clock",

	"io.jwt.decode_verify":   "reads the clock",
	"io.jwt.encode_sign":     "is random",
	"io.jwt.encode_sign_raw": "is random",
	"rand.intn":              "is random",
	"uuid.rfc4122":           "is random",
}

// capabilities is shared, because the parser and the compiler would each make their own for every use.
var capabilities = sync.OnceValue(func() *ast.Capabilities {
	c := ast.CapabilitiesForThisVersion()
	c.AllowNet = []string{}
	c.Builtins = slices.DeleteFunc(c.Builtins, func(b *ast.Builtin) bool { return forbidden[b.Name] != "" })
	return c
})

// A Program is a set of modules that are compiled together.
type Program struct {
	compiler  *ast.Compiler
	functions Functions
}

// Functions are those that a program may call beside OPA's own, by name.
type Functions map[string]*topdown.Builtin

// Defines reports whether the program has a rule at or below ref.
func (p *Program) Defines(ref ast.Ref) bool { return len(p.compiler.GetRulesWithPrefix(ref)) > 0 }

// Compile compiles modules that a stranger may have written, and that use nothing outside themselves.
func Compile(modules []*ast.Module) (*Program, error) { return compile(newCompiler(nil), modules) }

// newCompiler returns a compiler for Rego that a stranger may have written, and that may call further functions.
func newCompiler(further Functions) *ast.Compiler {
	allowed := *capabilities()
	allowed.Builtins = slices.Clone(allowed.Builtins)
	for _, name := range slices.Sorted(maps.Keys(further)) {
		allowed.Builtins = append(allowed.Builtins, further[name].Decl)
	}
	return ast.NewCompiler().WithCapabilities(&allowed)
}

func compile(compiler *ast.Compiler, modules []*ast.Module) (*Program, error) {
	compiler.Compile(byFile(modules))
	if compiler.Failed() {
		return nil, explain(compiler.Errors)
	}
	return &Program{compiler: compiler}, nil
}

func byFile(modules []*ast.Module) map[string]*ast.Module {
	named := make(map[string]*ast.Module, len(modules))
	for _, m := range modules {
		name := m.Package.Location.File
		for named[name] != nil { // a Gatekeeper template holds several modules in one file
			name += "'"
		}
		named[name] = m
	}
	return named
}

// compilePolicies compiles users' modules with the library that they use, and with further functions.
func compilePolicies(modules []*ast.Module, functions Functions) (*Program, error) {
	modules, err := withLibrary(modules)
	if err != nil {
		return nil, err
	}
	p, err := compile(newCompiler(functions), modules)
	if err == nil {
		p.functions = functions
	}
	return p, err
}

func parseFiles(files []policy.File) ([]*ast.Module, error) {
	modules := make([]*ast.Module, len(files))
	for i, f := range files {
		var err error
		if modules[i], err = Parse(f.Name, yamlfile.Text(f.Data)); err != nil {
			return nil, err
		}
	}
	return modules, nil
}

// Parse reads a module in Rego v1 or, failing that, in v0, in which most conftest and Gatekeeper policies are written.
func Parse(file, source string) (*ast.Module, error) {
	options := ast.ParserOptions{RegoVersion: ast.RegoV1, ProcessAnnotation: true}
	module, err := ast.ParseModuleWithOpts(file, source, options)
	if err == nil {
		// With future.keywords a module of v0 reads as v1 too, and may still call the functions that v1 dropped.
		module.SetRegoVersionSpan(ast.RegoVersionSpanOf(ast.RegoV0))
		return module, nil
	}
	options.RegoVersion = ast.RegoV0
	module, errV0 := ast.ParseModuleWithOpts(file, source, options)
	if errV0 == nil {
		return module, nil
	}
	// The version that the author meant is the one that reads further.
	if firstLine(errV0) > firstLine(err) {
		err = errV0
	}
	return nil, explain(err)
}

func firstLine(err error) int {
	if list := regoErrors(err); len(list) > 0 && list[0].Location != nil {
		return list[0].Location.Row
	}
	return 0
}

// PackageName joins a package's parts by dots, even those that Rego must quote.
func PackageName(pkg ast.Ref) string {
	parts := make([]string, len(pkg)-1)
	for i, part := range pkg[1:] {
		parts[i] = Text(part)
	}
	return strings.Join(parts, ".")
}
