package rego

import (
	"errors"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

func regoErrors(err error) ast.Errors {
	if one, ok := errors.AsType[*ast.Error](err); ok {
		return ast.Errors{one}
	}
	list, _ := errors.AsType[ast.Errors](err)
	return list
}

// explain puts OPA's errors in the form of speclint's: a line for each, with its place and cause.
func explain(err error) error {
	list := regoErrors(err)
	if len(list) == 0 {
		return err
	}
	errs := make([]error, len(list))
	for i, e := range list {
		message := e.Message
		if name, ok := strings.CutPrefix(message, "undefined function "); ok && forbidden[name] != "" {
			message = "a policy may not call " + name + ", which " + forbidden[name]
		}
		errs[i] = fault.ErrorAt(SpanOf(e.Location), "%s", message)
	}
	return errors.Join(errs...)
}

// SpanOf converts a place in a module.
func SpanOf(at *ast.Location) manifest.Span {
	if at == nil {
		return manifest.Span{}
	}
	if !policy.IsRego(at.File) { // columns count from the indentation of a YAML string
		return manifest.Span{File: at.File, Line: at.Row}
	}
	return manifest.Span{File: at.File, Line: at.Row, Column: at.Col}
}
