package rego

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/rules"
)

// imports returns the library's files that a built-in module imports. The package speclint.NAME, or
// speclint.internal.NAME, is the file NAME.rego; other imports are of data.
func imports(module *ast.Module) []string {
	var files []string
	for _, imported := range module.Imports {
		file := path.Join(catalog.Library, string(imported.Name())+".rego")
		if _, err := fs.Stat(rules.FS, file); err == nil {
			files = append(files, file)
		}
	}
	return files
}

// withLibrary adds to users' modules the part of the library that they may read, whether they import it or not.
func withLibrary(modules []*ast.Module) ([]*ast.Module, error) {
	files, err := fs.Glob(rules.FS, path.Join(catalog.Library, "*.rego"))
	if err != nil {
		return nil, err
	}
	library, err := builtins.parse(slices.DeleteFunc(files, func(file string) bool {
		name := strings.TrimSuffix(path.Base(file), ".rego")
		return policy.IsRegoTest(file) || !slices.ContainsFunc(modules, func(m *ast.Module) bool {
			return mayRead(m, dataRef("speclint", name)) || mayRead(m, dataRef("speclint", "internal", name))
		})
	}))
	return slices.AppendSeq(slices.Clone(modules), maps.Values(library)), err
}
