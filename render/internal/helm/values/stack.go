package values

import (
	"cmp"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
)

// A Stack is all the values of a unit.
type Stack struct {
	Root *Chart
	// layers are in the order in which they count: the last -f file first, and the deepest subchart's values.yaml last.
	layers []Layer
	// given is what the user gave, and flags is the part of it that came from --set.
	given, flags table
	// helm4 drops the nulls among the defaults.
	helm4 bool
	// dropped are the keys that Drop has been given.
	dropped [][]string
	// coalesced returns what Values does, but always the same map, which must not be changed.
	coalesced func() (table, error)
}

// An Error is a fault in the values at Key.
type Error struct {
	Key     []string
	Message string
}

func (e *Error) Error() string { return e.Message }

// Coalesce lays the user's values, in order, over those of a chart, and removes from it the subcharts that are then off.
// Its error is an *Error or a *yamlfile.Error. The stack can locate the key of the former.
func Coalesce(root *Chart, given []Layer, flags Flags, helm4 bool) (*Stack, error) {
	s := &Stack{Root: root, given: table{}, flags: table{}, helm4: helm4}
	s.coalesced = sync.OnceValues(s.Values)
	for _, layer := range given {
		if err := layer.layOver(s.given); err != nil {
			return s, err
		}
		s.layers = slices.Insert(s.layers, 0, layer)
	}
	if err := s.addDefaults(root, nil); err != nil {
		return s, err
	}
	if err := cmp.Or(flags.ApplyTo(s.given), flags.ApplyTo(s.flags)); err != nil {
		return s, &Error{Message: err.Error()}
	}
	if len(root.Subcharts) == 0 {
		return s, nil
	}
	return s, s.processDependencies()
}

func (s *Stack) addDefaults(c *Chart, prefix []string) error {
	c.defaults = table{}
	first := len(s.layers)
	for _, document := range c.Values {
		layer := FileLayer(document)
		layer.prefix, layer.requestedAt, layer.owner = prefix, c.RequestedAt, c
		if err := layer.layOver(c.defaults); err != nil {
			return err
		}
		s.layers = slices.Insert(s.layers, first, layer)
	}
	for _, sub := range c.Subcharts {
		if err := s.addDefaults(sub, slices.Concat(prefix, []string{sub.Name})); err != nil {
			return err
		}
	}
	return nil
}

// Values returns the values that the root chart's templates see. Each call returns a new copy.
func (s *Stack) Values() (map[string]any, error) {
	return s.coalesce(s.given)
}

// ValuesWith is Values, had a key been given another value.
func (s *Stack) ValuesWith(key []string, value *yaml.Node) (map[string]any, error) {
	given := cloneTable(s.given)
	if !slices.ContainsFunc(key, IsIndex) { // so that a global reaches the subcharts
		over, _ := nest(key, decode(value)).(table)
		override(given, over)
	}
	given, err := s.coalesce(given)
	if parent, ok := tableAt(given, key[:len(key)-1]...); ok {
		parent[key[len(key)-1]] = decode(value) // and nothing of what was there before
	}
	return given, err
}

// Documents returns those of the values files that can be edited and are in use, the weakest first.
func (s *Stack) Documents() []yamlfile.Document {
	var documents []yamlfile.Document
	inUse := s.Root.All()
	for _, layer := range slices.Backward(s.layers) {
		if layer.document != nil && layer.editable() && (layer.owner == nil || slices.Contains(inUse, layer.owner)) {
			documents = append(documents, *layer.document)
		}
	}
	return documents
}

// Configures reports whether a subchart's parent has values for the subchart. A parent seldom has any for a library chart.
func (s *Stack) Configures(sub *Chart) bool {
	return slices.ContainsFunc(s.Root.All(), func(parent *Chart) bool {
		return slices.Contains(parent.Subcharts, sub) && slices.ContainsFunc(parent.Values, func(d yamlfile.Document) bool {
			return yamlfile.Lookup(d.Root, sub.Name) != nil
		})
	})
}
