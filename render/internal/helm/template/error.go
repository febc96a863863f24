package template

import (
	"fmt"
	"maps"
	"slices"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/render/internal/helm/trace"
)

// An Error is why a chart's templates could not be run.
type Error struct {
	Cause   Cause
	Message string
	At      trace.Pos
	// Callers are the actions that led to At, the outermost first.
	Callers []trace.Pos
	// Key is the values key that is to blame, if one is.
	Key []string
	// Nearest is the template that an undefined one may be a slip for.
	Nearest string
}

func (e *Error) Error() string { return e.Message }

// A Cause is a kind of error that has a remedy of its own.
type Cause int

// The causes.
const (
	Broken    Cause = iota // anything else
	Unset                  // a field of a value that is not set was read
	Blank                  // a value that is not set was printed, and it belongs to a dependency that is absent
	Required               // required was given no value
	Refused                // the chart called fail
	Undefined              // a template was included that nothing defines
	OverLimit              // the render went past a limit
)

// fail stops the run. Like the standard library's templates, the engine unwinds with a panic that runFile recovers.
func (r *run) fail(cause Cause, format string, args ...any) {
	r.blame(trace.Value{}, cause, format, args...)
}

// blame stops the run with an error that names the values key that a value came from.
func (r *run) blame(v trace.Value, cause Cause, format string, args ...any) {
	key, _ := r.Key(v)
	panic(&Error{Cause: cause, Message: fmt.Sprintf(format, args...), Key: key})
}

// asError turns a recovered panic into an Error with a position. The panic is an Error, or comes from a function such as
// div.
func (r *run) asError(recovered any) *Error {
	err, ok := recovered.(*Error)
	if !ok {
		err = &Error{Message: fmt.Sprintf("%s: %v", r.calling, recovered)}
	}
	// A string that was given to tpl has no lines of its own, so the call of tpl stands for it.
	places := slices.DeleteFunc(append(r.callers, r.pos()), func(p trace.Pos) bool { return p.Source.Name == "" })
	err.At, err.Callers = places[len(places)-1], places[:len(places)-1]
	return err
}

func unknownFunction(name string) string {
	message := fmt.Sprintf("there is no function %q", name)
	if name == "env" || name == "expandenv" {
		return message + "; Helm gives templates no environment"
	}
	if functionNamesOf(true)[name] != nil {
		return message + "; it came with Helm 4"
	}
	if nearest, ok := suggest.Nearest(name, slices.Collect(maps.Keys(functionNames()))); ok {
		return fmt.Sprintf("%s; did you mean %s?", message, nearest)
	}
	return message
}

func (r *run) undefinedTemplate(name string) {
	if len(name) < 200 { // a longer one was not typed, and comparing it would be slow
		if nearest, ok := suggest.Nearest(name, slices.Collect(maps.Keys(r.templates))); ok {
			panic(&Error{Cause: Undefined, Message: fmt.Sprintf("template %q is not defined", name), Nearest: nearest})
		}
	}
	r.fail(Undefined, "template %.200q is not defined", name)
}

// describe names the type of a value as a chart's author would.
func describe(data any) string {
	switch data.(type) {
	case nil, null:
		return "nothing"
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case float64:
		return "a number (float64)"
	case int, int64:
		return fmt.Sprintf("an integer (%T)", data)
	case map[string]any, Values:
		return "a map"
	case []any:
		return "a list"
	default:
		return fmt.Sprintf("a %T", data)
	}
}
