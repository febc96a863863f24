package rego

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// mergeData merges the documents of YAML and JSON files into one, as conftest's --data does.
func mergeData(files []policy.File, limits yamlfile.Limits) (ast.Object, error) {
	data := ast.NewObject()
	for _, f := range files {
		var err error
		if data, err = mergeFile(data, f, limits); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func mergeFile(data ast.Object, f policy.File, limits yamlfile.Limits) (ast.Object, error) {
	documents, err := yamlfile.Parse(f.Name, f.Data, limits)
	if err != nil {
		return nil, err
	}
	for _, d := range documents {
		object, ok := under(f.Dir, TermOf(d.Root, KeepNulls)).Value.(ast.Object)
		if !ok {
			return nil, fault.ErrorAt(manifest.Span(d.Locate()), "a data file must hold a mapping, whose keys become those of data")
		}
		if object.Get(ast.StringTerm("speclint")) != nil {
			return nil, fault.ErrorAt(manifest.Span(d.LocateKey("speclint")), "data.speclint is speclint's own; use another key")
		}
		if data, ok = data.Merge(object); !ok {
			return nil, fault.ErrorAt(manifest.Span(d.Locate()), "this sets a value that an earlier data file has set")
		}
	}
	return data, nil
}

// under puts a value below a key for each part of dir.
func under(dir string, value *ast.Term) *ast.Term {
	if dir != "." {
		for _, key := range slices.Backward(strings.Split(dir, "/")) {
			value = ast.ObjectTerm(Item(key, value))
		}
	}
	return value
}
