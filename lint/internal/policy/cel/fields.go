package cel

import (
	"slices"

	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// fieldRead returns the field of the object that a validation is about: the path that all its reads of the object
// share, directly or through variables. It is empty if they share none.
func (p *Program) fieldRead(validation int) manifest.Path {
	if validation < 0 {
		return nil
	}
	reads := p.reads(p.spec.Validations[validation].Expression, map[string]bool{})
	// A read on the way to another, as in has(object.spec) && object.spec.replicas > 1, only guards it.
	all := slices.Clone(reads)
	reads = slices.DeleteFunc(reads, func(read manifest.Path) bool {
		return slices.ContainsFunc(all, func(other manifest.Path) bool { return len(other) > len(read) && yamlfile.HasPrefix(other, read) })
	})
	if len(reads) == 0 {
		return nil
	}
	shared := reads[0]
	for _, read := range reads[1:] {
		for !yamlfile.HasPrefix(read, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return shared
}

// reads returns the paths in object that an expression selects. followed has the variables that have been looked into.
func (p *Program) reads(text string, followed map[string]bool) []manifest.Path {
	parsed, issues := p.syntax.Parse(text)
	if issues.Err() != nil {
		return nil
	}
	var reads []manifest.Path
	celast.PreOrderVisit(parsed.NativeRep().Expr(), celast.NewExprVisitor(func(e celast.Expr) {
		switch root, path := selection(e); {
		case len(path) == 0:
		case root == plugincel.ObjectVarName:
			reads = append(reads, path)
		case root == plugincel.VariableVarName && !followed[path[0]]:
			followed[path[0]] = true
			if i := slices.IndexFunc(p.spec.Variables, func(v admissionv1.Variable) bool { return v.Name == path[0] }); i >= 0 {
				reads = append(reads, p.reads(p.spec.Variables[i].Expression, followed)...)
			}
		}
	}))
	return reads
}

// selection returns the variable and the keys of a chain such as object.metadata.?labels['tier']. The variable is
// empty for any other expression.
func selection(e celast.Expr) (root string, path manifest.Path) {
	var (
		operand celast.Expr
		key     string
	)
	switch e.Kind() {
	case celast.IdentKind:
		return e.AsIdent(), nil
	case celast.SelectKind:
		operand, key = e.AsSelect().Operand(), e.AsSelect().FieldName()
	case celast.CallKind:
		call := e.AsCall()
		if !slices.Contains([]string{operators.Index, operators.OptIndex, operators.OptSelect}, call.FunctionName()) {
			return "", nil
		}
		name, isText := call.Args()[1].AsLiteral().(types.String)
		if !isText {
			return "", nil
		}
		operand, key = call.Args()[0], string(name)
	default:
		return "", nil
	}
	root, path = selection(operand)
	return root, path.Field(key)
}
