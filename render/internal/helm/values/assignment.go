package values

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// An Assignment sets one key as Helm's --set flags do. Unlike a values file, it changes one item of a list and keeps the rest.
type Assignment struct {
	// Key and Value are in Helm's syntax, such as tolerations[0].key and {a,b}. A comma in Value must be escaped.
	Key, Value string
	Mode       Mode
}

// A Mode says how an assignment's value is read.
type Mode int

// The modes.
const (
	Typed    Mode = iota // as --set: numbers, booleans and null have their types
	AsString             // as --set-string
	Verbatim             // as --set-file: the value is one string, whatever it holds
)

// ApplyTo sets the key in t.
func (a Assignment) ApplyTo(t map[string]any) error {
	switch a.Mode {
	case AsString:
		return strvals.ParseIntoString(a.Key+"="+a.Value, t)
	case Verbatim:
		return strvals.ParseIntoFile(a.Key+"=file", t, func([]rune) (any, error) { return a.Value, nil })
	}
	return strvals.ParseInto(a.Key+"="+a.Value, t)
}

// AssignmentLayer returns the layer for an assignment. tracer traces the string that holds its value.
func AssignmentLayer(a Assignment, tracer manifest.Tracer) Layer {
	alone := table{}
	_ = a.ApplyTo(alone) // the error shows when the layer is laid over the others
	node, _ := yamlfile.NodeOf(withoutPadding(alone))
	return Layer{Node: node, Tracer: assignmentTracer{node, tracer}, assignment: &a}
}

// withoutPadding turns each list into a map by index, less the nulls that Helm puts before the item that is set.
// An assignment to the second item is then not taken for the source of the first.
func withoutPadding(data any) any {
	result := table{}
	switch data := data.(type) {
	case table:
		for key, value := range data {
			result[key] = withoutPadding(value)
		}
	case []any:
		for i, item := range data {
			if item != nil {
				result[strconv.Itoa(i)] = withoutPadding(item)
			}
		}
	default:
		return data
	}
	return result
}

// An assignmentTracer locates all that an assignment sets at its value.
type assignmentTracer struct {
	set   *yaml.Node
	value manifest.Tracer
}

func (t assignmentTracer) Locate(manifest.Path) manifest.Origin { return t.value.Locate(nil) }

// Edit replaces the assignment's value, if that is one scalar and is to be another.
func (t assignmentTracer) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	old := yamlfile.Lookup(t.set, path...)
	node, err := yamlfile.NodeOf(value)
	if err != nil || old == nil || node == nil || old.Kind != yaml.ScalarNode || node.Kind != yaml.ScalarNode {
		return nil, false
	}
	if strings.ContainsAny(node.Value, `,\{$`) || isInList(path) {
		return nil, false
	}
	text, _ := json.Marshal(node.Value)
	return t.value.Edit(nil, json.RawMessage(text))
}

// isInList reports whether a path ends at an item of a list, which may be one of several in {a,b}.
func isInList(path manifest.Path) bool { return len(path) > 0 && IsIndex(path[len(path)-1]) }

func (l Layer) assign(t table) error {
	if err := l.assignment.ApplyTo(t); err != nil {
		return &yamlfile.Error{Span: yamlfile.Span(l.locate(nil)), Cause: fmt.Sprintf("cannot set %s: %v", l.assignment.Key, err)}
	}
	return nil
}
