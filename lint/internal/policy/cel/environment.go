package cel

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	celgo "github.com/google/cel-go/cel"
	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"
)

func environmentsOf(dialect Dialect) (*environment.EnvSet, error) {
	if dialect == kyverno {
		return kyvernoEnvironments()
	}
	return serverEnvironments(), nil
}

// serverEnvironments has the libraries of the API server, and its limit on the cost of one expression.
func serverEnvironments() *environment.EnvSet {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
}

// The variables that Kyverno adds.
const (
	resourceVariable   = "resource"
	exceptionsVariable = "exceptions"
)

// kyvernoEnvironments adds what Kyverno's own environment has and speclint can give. A policy that calls any other of
// Kyverno's functions does not compile, and is reported as not run.
var kyvernoEnvironments = sync.OnceValues(func() (*environment.EnvSet, error) {
	text := celgo.StringType
	return serverEnvironments().Extend(environment.VersionedOptions{
		IntroducedVersion: version.MajorMinor(1, 0),
		EnvOptions: append(imageFunctions(),
			ext.Bindings(), ext.Encoders(), ext.Math(), ext.Regex(),
			celgo.Variable(exceptionsVariable, celgo.MapType(text, celgo.ListType(text))),
			celgo.Variable(resourceVariable, resourcesType),
			celgo.Function("Get", celgo.MemberOverload("resource_get",
				[]*celgo.Type{resourcesType, text, text, text, text}, celgo.DynType, celgo.FunctionBinding(getResource))),
			// Kyverno lets orValue be called on a value that is not optional.
			celgo.Macros(celgo.ReceiverMacro("orValue", 1, callLenientOrValue)),
			celgo.Function(lenientOrValue, celgo.Overload(lenientOrValue,
				[]*celgo.Type{celgo.DynType, celgo.DynType}, celgo.DynType, celgo.BinaryBinding(valueOr))),
		),
	})
})

const lenientOrValue = "kyverno_or_value"

func callLenientOrValue(factory celgo.MacroExprFactory, target celast.Expr, args []celast.Expr) (celast.Expr, *celgo.Error) {
	return factory.NewCall(lenientOrValue, target, args[0]), nil
}

func valueOr(value, fallback ref.Val) ref.Val {
	optional, isOptional := value.(*types.Optional)
	switch {
	case isOptional && optional.HasValue():
		return optional.GetValue()
	case isOptional:
		return fallback
	}
	return value
}

var resourcesType = celgo.OpaqueType("kyverno.resource")

// resources is the value of Kyverno's variable resource, which reads objects from the cluster.
type resources struct {
	opaque
	// find returns an object by its plural name, or nil if speclint does not know of it.
	find func(apiVersion, plural, namespace, name string) map[string]any
}

func (resources) Type() ref.Type { return resourcesType }

// getResource is resource.Get. An object that is not linted may still be in the cluster, so it is unknown.
func getResource(args ...ref.Val) ref.Val {
	text := func(i int) string { return string(args[i].(types.String)) }
	if found := args[0].(resources).find(text(1), text(2), text(3), text(4)); found != nil {
		return types.DefaultTypeAdapter.NativeToValue(found)
	}
	return unknown(fmt.Sprintf("%s/%s, which is neither among the linted objects nor in the inventory", text(2), text(4)))
}

// kyvernoOnly returns the name of a variable or function of Kyverno's that kept an expression from compiling.
func kyvernoOnly(err error) (name string, ok bool) {
	failed, ok := errors.AsType[*CompileError](err)
	if !ok {
		return "", false
	}
	name, ok = strings.CutPrefix(failed.Cause, "undeclared reference to ")
	return strings.Trim(name, "'"), ok
}
