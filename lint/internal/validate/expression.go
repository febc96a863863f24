package validate

import (
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	resourcev1 "k8s.io/api/resource/v1"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	devicecel "k8s.io/dynamic-resource-allocation/cel"
)

// Expressions are compiled as stored ones, which may use every library of the newest version.

var conditionCompiler = sync.OnceValue(func() plugincel.Compiler {
	return plugincel.NewCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
})

// A condition is the expression of a webhook's match condition, as the server's compiler takes it.
type condition string

func (c condition) GetExpression() string { return string(c) }

func (condition) ReturnTypes() []*cel.Type { return []*cel.Type{cel.BoolType} }

func webhookCondition(f *field, match *admissionv1.MatchCondition) {
	if strings.TrimSpace(match.Expression) == "" || !knownText(match.Expression) {
		return
	}
	declared := plugincel.OptionalVariableDeclarations{HasAuthorizer: true}
	result := conditionCompiler().CompileCELExpression(condition(match.Expression), declared, environment.StoredExpressions)
	if result.Error != nil {
		refuseExpression(f.child("expression"), result.Error.Detail)
	}
}

func deviceExpression(f *field, expression string) {
	present(f, expression)
	atMostBytes(f, len(expression), resourcev1.CELSelectorExpressionMaxLength)
	if expression == "" || len(expression) > resourcev1.CELSelectorExpressionMaxLength || !knownText(expression) {
		return
	}
	compiler := devicecel.GetCompiler(devicecel.Features{EnableConsumableCapacity: true, EnableListTypeAttributes: true})
	result := compiler.CompileCELExpression(expression, devicecel.Options{DisableCostEstimation: true})
	if result.Error != nil {
		refuseExpression(f, result.Error.Detail)
	}
}

// refuseExpression leaves out the lines in which the compiler draws the expression.
func refuseExpression(f *field, detail string) {
	cause, _, _ := strings.Cut(strings.TrimPrefix(detail, "compilation failed: "), "\n")
	f.refuse("does not compile: %s", strings.TrimPrefix(cause, "ERROR: <input>:"))
}
