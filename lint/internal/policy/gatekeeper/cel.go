package gatekeeper

import (
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy/cel"
	"github.com/speclint/speclint/lint/internal/policy/rego"
	"github.com/speclint/speclint/render/manifest"
)

// celEngine is Gatekeeper's name for the code of a template that is written in CEL.
const celEngine = "K8sNativeValidation"

// compileCEL returns the function that compiles a target's CEL when it is first needed, or nil if it has none.
func compileCEL(target yamlfile.Document) (func() (*cel.Program, error), error) {
	i := slices.IndexFunc(yamlfile.Items(yamlfile.Lookup(target.Root, "code")), func(code *yaml.Node) bool {
		return yamlfile.String(code, "engine") == celEngine && yamlfile.Lookup(code, "source") != nil
	})
	if i < 0 {
		return nil, nil
	}
	source := target.At("code", strconv.Itoa(i), "source")
	var spec cel.Spec
	if mismatches := yamlfile.DecodeObject(source.Root, nil, &spec); len(mismatches) > 0 {
		return nil, fault.ErrorAt(manifest.Span(source.Locate(mismatches[0].Path...)), "%s", mismatches[0].Cause)
	}
	// Gatekeeper gives every template these two. Only a deletion has no object, and speclint asks about none.
	given := []admissionv1.Variable{
		{Name: "anyObject", Expression: "object"},
		{Name: "params", Expression: "has(params.spec.parameters) ? params.spec.parameters : null"},
	}
	spec.Variables = slices.Concat(given, spec.Variables)
	return sync.OnceValues(func() (*cel.Program, error) {
		program, err := cel.Compile(spec, cel.AdmissionWithParams)
		if failed, ok := errors.AsType[*cel.CompileError](err); ok {
			if index, _ := strconv.Atoi(failed.Path[1]); failed.Path[0] == "variables" {
				failed.Path[1] = strconv.Itoa(index - len(given))
			}
			return nil, fault.ErrorAt(manifest.Span(source.Locate(failed.Path...)), "%w", err)
		}
		return program, err
	}), nil
}

// evaluateCEL returns what a template that has only CEL says of a review.
func (c *constraint) evaluateCEL(u *unit, r *review) (cel.Outcome, error) {
	program, err := c.template.cel()
	if err != nil {
		return cel.Outcome{}, err
	}
	request, err := jsonOf(r.request(u))
	if err != nil {
		return cel.Outcome{}, err
	}
	spec := ast.ObjectTerm()
	if c.hasParameters {
		spec = ast.ObjectTerm(rego.Item("parameters", c.parameters))
	}
	params, err := jsonOf(ast.ObjectTerm(rego.Item("spec", spec)))
	if err != nil {
		return cel.Outcome{}, err
	}
	in := cel.Inputs{Object: request["object"], Namespace: request["namespaceObject"], Params: params, Request: request}
	request["userInfo"] = cel.Unknown("who applies it")
	return program.Evaluate(u.Context, in), nil
}

// jsonOf converts an object term to the types that the API server decodes JSON to, with whole numbers as int64.
func jsonOf(term *ast.Term) (map[string]any, error) {
	value, err := ast.JSON(term.Value)
	if err != nil {
		return nil, err
	}
	object, _ := value.(map[string]any)
	return object, utiljson.ConvertMapNumbers(object, 0)
}
