package flux

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// substituted traces the fields of an object whose variables have been replaced.
type substituted struct {
	// before is the object as it was built.
	before    tracing.Value
	variables *variables
}

// writtenAt returns the node at a path as it was before substitution, looking into the YAML that a string holds where the path
// leads there. If the path is not wholly there, it returns the nearest parent, and reports false.
func writtenAt(root *yaml.Node, path manifest.Path) (*yaml.Node, bool) {
	_, node, steps := yamlfile.Nearest(root, path)
	if steps == len(path) || !yamlfile.IsInText(path[steps]) {
		return node, steps == len(path)
	}
	documents, _ := yamlfile.Parse("", []byte(node.Value), yamlfile.Limits{}) // with its variables, the text may be no YAML
	for i, document := range documents {
		if yamlfile.InText(i) == path[steps] {
			return writtenAt(document.Root, path[steps+1:])
		}
	}
	return &yaml.Node{}, false
}

// Locate returns the line that sets the last variable in a field, if one does, and else the field's own line.
func (s substituted) Locate(path manifest.Path) manifest.Origin {
	written := s.before.Tracer.Locate(path)
	// An object is known by its name, so a finding about the whole object stays in the object's file.
	if slices.Equal(path, manifest.Path{"metadata", "name"}) {
		return written
	}
	node, _ := writtenAt(s.before.Node, path)
	for _, name := range slices.Backward(variablesIn(node.Value)) {
		if value := s.variables.known[name]; value.Text() != "" {
			origin := value.Tracer.Locate(nil)
			origin.Layer, origin.Via = manifest.Override, slices.Concat(origin.Via, []manifest.Span{written.Span}, written.Via)
			return origin
		}
	}
	return written
}

// Edit sets the variable, if a field is one variable and nothing else uses that. It does so under postBuild.substitute, since other
// Kustomizations may read the same ConfigMap. It never overwrites a variable with its value.
func (s substituted) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	written, exists := writtenAt(s.before.Node, path)
	if !hasDollar(written) || !exists && written.Kind != yaml.ScalarNode {
		return s.before.Tracer.Edit(path, value)
	}
	wanted, err := yamlfile.NodeOf(value)
	use := simpleUse().FindStringSubmatch(written.Value)
	if err != nil || wanted == nil || wanted.Kind != yaml.ScalarNode || !exists || use == nil || use[0] != written.Value {
		return nil, false
	}
	name, operation := use[1], use[2]
	hasDefault := strings.HasPrefix(operation, ":=") || strings.HasPrefix(operation, ":-") || strings.HasPrefix(operation, "=")
	_, isKnown := s.variables.known[name]
	isItsValue := (operation == "" || hasDefault) && !strings.HasPrefix(written.Value, "${#")
	if !isItsValue || s.variables.uses[name] > 1 || !isKnown && s.variables.unknown[name] != "" {
		return nil, false
	}
	return s.variables.inline.Tracer.Edit(manifest.Path{name}, wanted.Value)
}
