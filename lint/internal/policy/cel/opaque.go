package cel

import (
	"fmt"
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// opaque has the methods of a CEL value that expressions can only pass to the functions that are declared for it.
// An expression that tries anything else gets an error.
type opaque struct{}

func (opaque) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("the value cannot be converted to %v", to)
}

func (opaque) ConvertToType(to ref.Type) ref.Val {
	return types.NewErr("the value cannot be converted to %s", to.TypeName())
}

func (opaque) Equal(ref.Val) ref.Val { return types.False }

func (opaque) Value() any { return nil }
