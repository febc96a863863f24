package operator

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"k8s.io/apiserver/pkg/cel/library"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// maxCost stops an expression that would run for long. It is the API server's limit for one validation rule.
const maxCost = 1_000_000

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(), ext.Math(), ext.Lists(),
		library.Quantity())
})

// compile does not check types, since a custom resource has none that speclint knows.
func compile(text string) (cel.Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	tree, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, fmt.Errorf("it is not valid CEL: %s", issues.Errors()[0].Message)
	}
	return env.Program(tree, cel.CostLimit(maxCost))
}

// An activation gives a CEL program the variables of a scope.
type activation struct{ scope *scope }

func (a activation) Parent() cel.Activation { return nil }

func (a activation) ResolveName(name string) (any, bool) {
	if strings.Contains(name, ".") { // CEL first asks whether a.b is one name
		return nil, false
	}
	v, bound := a.scope.variable(name)
	switch {
	case bound || !v.IsAbsent():
	case name == "spec" || name == "metadata":
		return map[string]any{}, true
	default:
		return nil, false
	}
	return toCEL(v), true
}

func toCEL(v *Value) any {
	switch v.kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for i, part := range v.parts() {
			if !part.IsAbsent() {
				fields[v.keys[i]] = toCEL(part)
			}
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(v.parts()))
		for i, part := range v.parts() {
			items[i] = toCEL(part)
		}
		return items
	case yaml.ScalarNode:
		var value any
		if v.node.Tag == yaml.NodeTagString || v.node.Decode(&value) != nil {
			return v.node.Value
		}
		return value
	}
	return types.NullValue
}

// fromCEL returns a program's result, with the same origin for all its parts. Null and an empty optional are absent.
func fromCEL(result ref.Val, origin Origin) *Value {
	switch result := result.(type) {
	case *types.Optional:
		if result.HasValue() {
			return fromCEL(result.GetValue(), origin)
		}
	case types.String:
		return scalar(yaml.NodeTagString, string(result), origin)
	case types.Bool:
		return scalar(yaml.NodeTagBool, strconv.FormatBool(bool(result)), origin)
	case types.Int, types.Uint:
		return scalar(yaml.NodeTagInt, fmt.Sprint(result.Value()), origin)
	case types.Double:
		return scalar(yaml.NodeTagFloat, strconv.FormatFloat(float64(result), 'f', -1, 64), origin)
	case traits.Mapper:
		keys := membersOf(result)
		slices.SortFunc(keys, func(a, b ref.Val) int { return strings.Compare(fmt.Sprint(a.Value()), fmt.Sprint(b.Value())) })
		mapping := &Value{Origin: origin, kind: yaml.MappingNode}
		for _, key := range keys {
			mapping.keys = append(mapping.keys, fmt.Sprint(key.Value()))
			mapping.children = append(mapping.children, fromCEL(result.Get(key), origin))
		}
		return mapping
	case traits.Lister:
		var items []*Value
		for _, item := range membersOf(result) {
			items = append(items, fromCEL(item, origin))
		}
		list := listOf(items...)
		list.Origin = origin
		return list
	}
	return &Value{Origin: origin}
}

func membersOf(collection traits.Iterable) []ref.Val {
	var members []ref.Val
	for it := collection.Iterator(); it.HasNext() == types.True; {
		members = append(members, it.Next())
	}
	return members
}
