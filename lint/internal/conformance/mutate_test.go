//go:build conformance

package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
	"github.com/speclint/speclint/render/manifest"
)

// A mutation is a valid object with one field changed, added or removed.
type mutation struct {
	seed, object *manifest.Object
	path         manifest.Path
	// update says that the object is applied over the seed, and not created.
	update bool
}

func (m mutation) String() string {
	value, verb := "nothing", "create"
	if node := m.object.Lookup(m.path...); node != nil {
		value = string(yamlfile.AppendJSON(nil, node))
	}
	if m.update {
		verb = "update"
	}
	return fmt.Sprintf("%s %s/%s with %s = %.100s", verb, m.seed.Kind, m.seed.Name, m.path, value)
}

// A mutator draws mutations. Besides values that are plainly wrong, it moves values and fields between the seeds, which
// gives the combinations that are wrong only together.
type mutator struct {
	*rand.Rand
	// valuesOf has the values that each key has in any seed, and fieldsOf the fields that such a value has.
	valuesOf map[string][]*yaml.Node
	fieldsOf map[string][][2]*yaml.Node
}

func newMutator(seed uint64, objects []*manifest.Object) *mutator {
	m := &mutator{rand.New(rand.NewPCG(seed, 0)), map[string][]*yaml.Node{}, map[string][][2]*yaml.Node{}}
	for _, object := range objects {
		for path, node := range workloadtest.Fields(object) {
			key := roleOf(object, path)
			m.valuesOf[key] = append(m.valuesOf[key], node)
			for name, value := range yamlfile.Fields(node) {
				m.fieldsOf[key] = append(m.fieldsOf[key], [2]*yaml.Node{name, value})
			}
		}
	}
	return m
}

// roleOf names a field by its last key, so that fields of one Go type mostly have one name.
func roleOf(object *manifest.Object, path manifest.Path) string {
	last := path[len(path)-1]
	if _, err := strconv.Atoi(last); err == nil {
		return roleOf(object, path[:len(path)-1]) + "[]"
	}
	switch {
	case last == "spec" && (object.Kind == "Pod" || len(path) > 1 && path[len(path)-2] == "template"):
		return "pod"
	case last == "spec" && len(path) > 1 && path[len(path)-2] == "jobTemplate":
		return "Job.spec"
	case last == "spec":
		return object.Kind + ".spec"
	case last == "initContainers":
		return "containers"
	case strings.HasSuffix(last, "Probe"):
		return "probe"
	}
	return last
}

func draw[T any](m *mutator, choices ...T) T { return choices[m.IntN(len(choices))] }

// mutate changes the field of a seed that is at path.
func (m *mutator) mutate(seed *manifest.Object, path manifest.Path) mutation {
	node, role := seed.Lookup(path...), roleOf(seed, path)
	var value any
	switch chance := m.IntN(100); {
	case chance < 10:
		// The field is removed.
	case chance < 14:
		value = draw[any](m, 7, true, "text", []string{"text"}, map[string]string{"key": "text"})
	case chance < 30:
		value = draw(m, m.valuesOf[role]...)
	case node.Kind == yaml.MappingNode:
		path, value = m.mutateMapping(path, node, role)
	case node.Kind == yaml.SequenceNode && (chance < 45 || len(node.Content) == 0):
		value = []string{}
	case node.Kind == yaml.SequenceNode:
		path, value = path.Index(len(node.Content)), draw(m, slices.Concat(node.Content, m.valuesOf[role+"[]"])...)
	case node.Tag == yaml.NodeTagBool:
		value = node.Value != "true"
	case node.Tag == yaml.NodeTagInt:
		n, _ := strconv.Atoi(node.Value) // the tag says that it is a number
		value = draw[any](m, -1, 0, 1, 2, n+1, n-1, n*10, 101, 512, 4000, 65536, 200000, 1<<31, node.Value, "50%", 1.5)
	default:
		value = m.mutateText(node.Value)
	}
	return mutation{seed: seed, object: seed.With(path, value), path: path}
}

func (m *mutator) mutateMapping(path manifest.Path, node *yaml.Node, role string) (manifest.Path, any) {
	switch chance := m.IntN(100); {
	case chance < 15 || len(node.Content) == 0:
		return path, map[string]string{}
	case chance < 30:
		return path.Field(draw(m, "extra", "Bad Key", "a/b/c", "example.com/extra", "..")), node.Content[1]
	}
	field := draw(m, m.fieldsOf[role]...)
	return path.Field(field[0].Value), field[1]
}

func (m *mutator) mutateText(text string) any {
	switch chance := m.IntN(100); {
	case chance < 35 && text != "":
		return draw(m, strings.ToUpper(text), strings.ToLower(text), text[1:], text[:len(text)-1], text+"s", text+" ", text+"-", text+".x",
			text+"_x", "/"+text, "../"+text, "-"+text, "1"+text, text+"/x", "*."+text)
	case chance < 45:
		return strings.Repeat("a", draw(m, 16, 52, 53, 63, 64, 254))
	}
	return draw(m, "", "", "*", "0", "80", "-1", "1.5", "10Gi", "1Gi", "1m", "200%", "a b", "a=b", "a:b", "10.0.0.1", "10.0.0.0/8", "::1",
		"127.0.0.1", "https://a.example", "None", "Always", "Never", "Local", "Exists", "OnFailure", "Recreate", "OnDelete", "NodePort",
		"Localhost", "Unconfined", "ReadWriteMany", "Delete", "Pod", "cpu")
}
