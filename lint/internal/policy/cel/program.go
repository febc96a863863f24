package cel

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	celgo "github.com/google/cel-go/cel"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/speclint/speclint/render/manifest"
)

// A Spec is the CEL of one policy. The three dialects write these fields alike.
type Spec struct {
	MatchConditions []admissionv1.MatchCondition `json:"matchConditions"`
	Variables       []admissionv1.Variable       `json:"variables"`
	Validations     []admissionv1.Validation     `json:"validations"`
	// AuditAnnotations matter only in that one which fails is a denial. Kyverno's are not evaluated.
	AuditAnnotations []admissionv1.AuditAnnotation  `json:"auditAnnotations"`
	FailurePolicy    *admissionv1.FailurePolicyType `json:"failurePolicy"`
}

// A Dialect says which variables and functions a policy's expressions have.
type Dialect int

// The dialects.
const (
	Admission           Dialect = iota // a ValidatingAdmissionPolicy with no paramKind
	AdmissionWithParams                // one with a paramKind, or a Gatekeeper template
	kyverno
)

// A Program is a compiled Spec. It is safe for concurrent use.
type Program struct {
	spec    Spec
	dialect Dialect
	// These are in the order of the spec. A validation with no messageExpression has a nil message.
	conditions, validations, messages, annotations []celgo.Program
	variables                                      map[string]celgo.Program
	// syntax parses expressions, to find the fields that they read.
	syntax *celgo.Env
}

// A CompileError is an expression that does not compile.
type CompileError struct {
	// Path leads to the expression from the mapping that holds the Spec.
	Path  manifest.Path
	Cause string
}

func (e *CompileError) Error() string { return e.Path.String() + " does not compile: " + e.Cause }

// An expression is what the API server's compiler takes.
type expression struct {
	name, text string
	returns    []*celgo.Type
}

func (e expression) GetName() string            { return e.name }
func (e expression) GetExpression() string      { return e.text }
func (e expression) ReturnTypes() []*celgo.Type { return e.returns }

// asksIfNode matches the test with which many policies exempt the kubelet. Who applies an object is unknown, but it is no node.
var asksIfNode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"]system:nodes['"]\s+in\s+request\.userInfo\.groups\b`)
})

// Compile compiles a policy with the API server's compiler, which sets the limit on the cost of each expression.
// An expression's error is a *CompileError.
func Compile(spec Spec, dialect Dialect) (*Program, error) {
	environments, err := environmentsOf(dialect)
	if err != nil {
		return nil, err
	}
	compiler, err := plugincel.NewCompositedCompiler(environments)
	if err != nil {
		return nil, err
	}
	p := &Program{spec: spec, dialect: dialect, variables: map[string]celgo.Program{}, syntax: environments.StoredExpressionsEnv()}
	declared := plugincel.OptionalVariableDeclarations{HasParams: dialect == AdmissionWithParams, HasAuthorizer: dialect != kyverno}
	var first error
	programOf := func(compiled plugincel.CompilationResult, list string, i int, field string) celgo.Program {
		if compiled.Error != nil && first == nil {
			first = &CompileError{Path: manifest.Path{list}.Index(i).Field(field), Cause: compileCause(compiled.Error.Detail)}
		}
		return compiled.Program
	}
	compile := func(text string, returns *celgo.Type, declared plugincel.OptionalVariableDeclarations) plugincel.CompilationResult {
		accepted := []*celgo.Type{returns}
		if dialect == kyverno { // an expression whose type is only known at run time is accepted
			accepted = append(accepted, celgo.DynType)
		}
		return compiler.CompileCELExpression(expression{text: asksIfNode().ReplaceAllString(text, "false"), returns: accepted}, declared,
			environment.StoredExpressions)
	}
	for i, v := range spec.Variables {
		variable := expression{name: v.Name, text: v.Expression, returns: []*celgo.Type{celgo.AnyType, celgo.DynType}}
		p.variables[v.Name] = programOf(compiler.CompileAndStoreVariable(variable, declared, environment.StoredExpressions), "variables", i,
			"expression")
	}
	for i, c := range spec.MatchConditions {
		p.conditions = append(p.conditions, programOf(compile(c.Expression, celgo.BoolType, declared), "matchConditions", i, "expression"))
	}
	p.messages = make([]celgo.Program, len(spec.Validations))
	for i, v := range spec.Validations {
		p.validations = append(p.validations, programOf(compile(v.Expression, celgo.BoolType, declared), "validations", i, "expression"))
		if v.MessageExpression != "" {
			withoutAuthorizer := plugincel.OptionalVariableDeclarations{HasParams: declared.HasParams}
			p.messages[i] = programOf(compile(v.MessageExpression, celgo.StringType, withoutAuthorizer), "validations", i,
				"messageExpression")
		}
	}
	for i, a := range spec.AuditAnnotations {
		if dialect != kyverno {
			value := expression{text: a.ValueExpression, returns: []*celgo.Type{celgo.StringType, celgo.NullType}}
			compiled := compiler.CompileCELExpression(value, declared, environment.StoredExpressions)
			p.annotations = append(p.annotations, programOf(compiled, "auditAnnotations", i, "valueExpression"))
		}
	}
	if first != nil {
		return nil, first
	}
	return p, nil
}

// compileCause returns the first of the compiler's errors, without its position and the drawing under it.
func compileCause(detail string) string {
	line, _, _ := strings.Cut(detail, "\n")
	if _, positioned, ok := strings.Cut(line, "<input>:"); ok {
		_, line, _ = strings.Cut(positioned, ": ")
	}
	return strings.TrimSuffix(line, " (in container '')")
}

// A programCache compiles each distinct policy once, however many environments install it.
type programCache struct{ byContent sync.Map }

func (c *programCache) compile(spec Spec, dialect Dialect) (*Program, error) {
	content, err := json.Marshal([]any{dialect, spec})
	if err != nil {
		return nil, err
	}
	get, _ := c.byContent.LoadOrStore(string(content), sync.OnceValues(func() (*Program, error) { return Compile(spec, dialect) }))
	return get.(func() (*Program, error))()
}
