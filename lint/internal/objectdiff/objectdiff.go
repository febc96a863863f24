// Package objectdiff compares two revisions of an object field by field, for a person to read. It never gives a secret value.
package objectdiff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
)

// A Field is one difference. Before is nil for a field that is added, and After for one that is removed. For a text of
// several lines, they have only the lines that differ.
type Field struct {
	// Path names a list item by its name if it has one, as in spec.containers[app].image.
	Path          string
	Before, After *string
	// Hidden is set if Before and After stand in for a secret value.
	Hidden bool
}

// Fields returns the differences between two objects, in the order in which the later one is written.
func Fields(before, after *yaml.Node, secrets *Secrets) []Field {
	c := comparison{secrets: secrets}
	c.compare("", before, after, false)
	return c.fields
}

type comparison struct {
	secrets *Secrets
	fields  []Field
}

// compare adds the differences at and below a path. With hide, no value there is shown.
func (c *comparison) compare(path string, before, after *yaml.Node, hide bool) {
	switch kind := sharedKind(before, after); {
	case yamlfile.Equal(before, after), isAbsent(before) && isAbsent(after):
	case kind == yaml.MappingNode:
		c.compareMaps(path, before, after, hide)
	case kind == yaml.SequenceNode:
		c.compareLists(path, yamlfile.Items(before), yamlfile.Items(after), hide)
	case kind == yaml.ScalarNode:
		c.compareScalars(path, before, after, hide)
	default: // the type has changed
		c.compare(path, before, nil, hide)
		c.compare(path, nil, after, hide)
	}
}

func isAbsent(node *yaml.Node) bool { return yamlfile.IsNull(node) }

// sharedKind returns the kind of two nodes, of which one may be absent. It is 0 if they are of different kinds.
func sharedKind(a, b *yaml.Node) yaml.Kind {
	switch {
	case isAbsent(a) && isAbsent(b):
		return 0
	case isAbsent(a):
		return b.Kind
	case isAbsent(b), a.Kind == b.Kind:
		return a.Kind
	}
	return 0
}

func (c *comparison) compareMaps(path string, before, after *yaml.Node, hide bool) {
	start := len(c.fields)
	compareKey := func(key string) {
		step := "." + key
		if strings.ContainsAny(key, "./ ") {
			step = "[" + key + "]"
		}
		secret := hide || holdsSecret(before, key) || holdsSecret(after, key)
		c.compare(strings.TrimPrefix(path+step, "."), yamlfile.Lookup(before, key), yamlfile.Lookup(after, key), secret)
	}
	for key := range yamlfile.Fields(after) {
		compareKey(key.Value)
	}
	for key := range yamlfile.Fields(before) {
		if yamlfile.Lookup(after, key.Value) == nil {
			compareKey(key.Value)
		}
	}
	// An empty map can mean something, as emptyDir: {} does.
	if len(c.fields) == start && isAbsent(before) {
		c.fields = append(c.fields, Field{Path: path, After: new("{}")})
	} else if len(c.fields) == start && isAbsent(after) {
		c.fields = append(c.fields, Field{Path: path, Before: new("{}")})
	}
}

func (c *comparison) compareLists(path string, before, after []*yaml.Node, hide bool) {
	start := len(c.fields)
	if named(before) && named(after) {
		for _, item := range after {
			c.compare(path+"["+nameOf(item)+"]", itemNamed(before, nameOf(item)), item, hide)
		}
		for _, item := range before {
			if itemNamed(after, nameOf(item)) == nil {
				c.compare(path+"["+nameOf(item)+"]", item, nil, hide)
			}
		}
		// The order of environment variables and of init containers matters, and changing it restarts the pods.
		if len(c.fields) == start && len(before) > 0 {
			c.fields = append(c.fields, Field{Path: path, Before: new(namesOf(before)), After: new(namesOf(after))})
		}
		return
	}
	// The items that are the same at either end are left out, so that one that is inserted does not shift the rest.
	first := 0
	for first < min(len(before), len(after)) && yamlfile.Equal(before[first], after[first]) {
		first++
	}
	for first < min(len(before), len(after)) && yamlfile.Equal(before[len(before)-1], after[len(after)-1]) {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	for i := first; i < max(len(before), len(after)); i++ {
		secret := hide || followsSecretFlag(before, i) || followsSecretFlag(after, i)
		c.compare(path+"["+strconv.Itoa(i)+"]", itemAt(before, i), itemAt(after, i), secret)
	}
}

func nameOf(item *yaml.Node) string { return yamlfile.String(item, "name") }

// named reports whether every item has a name that no other has.
func named(items []*yaml.Node) bool {
	seen := map[string]bool{"": true}
	for _, item := range items {
		if seen[nameOf(item)] {
			return false
		}
		seen[nameOf(item)] = true
	}
	return true
}

func namesOf(items []*yaml.Node) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = nameOf(item)
	}
	return "in the order " + strings.Join(names, ", ")
}

func itemNamed(items []*yaml.Node, name string) *yaml.Node {
	return itemAt(items, slices.IndexFunc(items, func(item *yaml.Node) bool { return nameOf(item) == name }))
}

func itemAt(items []*yaml.Node, i int) *yaml.Node {
	if i < 0 || i >= len(items) {
		return nil
	}
	return items[i]
}

func (c *comparison) compareScalars(path string, before, after *yaml.Node, hide bool) {
	for _, text := range []*string{textOf(before), textOf(after)} {
		hide = hide || text != nil && c.secrets.hidesWhole(path, *text)
	}
	if !hide && c.compareAsYAML(path, before, after) {
		return
	}
	f := Field{Path: path, Before: textOf(before), After: textOf(after), Hidden: hide}
	switch {
	case f.Before == nil || f.After == nil:
	case *f.Before == *f.After: // only the type has changed, as from 80 to "80"
		f.Before, f.After = new(string(yamlfile.AppendJSON(nil, before))), new(string(yamlfile.AppendJSON(nil, after)))
	case strings.Contains(*f.Before+*f.After, "\n"):
		*f.Before, *f.After = changedLines(*f.Before, *f.After)
	}
	for _, text := range []*string{f.Before, f.After} {
		switch {
		case text == nil:
		case hide:
			*text = hidden
		default:
			*text = c.secrets.redact(*text)
		}
	}
	c.fields = append(c.fields, f)
}

func textOf(node *yaml.Node) *string {
	if isAbsent(node) {
		return nil
	}
	return new(node.Value)
}

// compareAsYAML compares two texts field by field if they are maps in YAML or JSON, as an Application's values or a
// ConfigMap's file may be. It reports whether that found a difference.
func (c *comparison) compareAsYAML(path string, before, after *yaml.Node) bool {
	parse := func(node *yaml.Node) (*yaml.Node, bool) {
		if isAbsent(node) {
			return nil, true
		}
		if !strings.Contains(node.Value, "\n") && !strings.HasPrefix(node.Value, `{"`) {
			return nil, false
		}
		documents, err := yamlfile.Parse("", []byte(node.Value), yamlfile.Limits{})
		if err != nil || len(documents) != 1 || documents[0].Root.Kind != yaml.MappingNode {
			return nil, false
		}
		return documents[0].Root, true
	}
	was, wasMap := parse(before)
	now, isMap := parse(after)
	start := len(c.fields)
	if wasMap && isMap {
		c.compare(path, was, now, false)
	}
	return len(c.fields) > start
}

// changedLines returns the lines that only the earlier text has, and those that only the later one has.
func changedLines(before, after string) (removed, added string) {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // so that the result does not depend on the machine
	was, now, lines := differ.DiffLinesToRunes(before, after)
	for _, part := range differ.DiffCharsToLines(differ.DiffMainRunes(was, now, false), lines) {
		switch part.Type {
		case diffmatchpatch.DiffDelete:
			removed += part.Text
		case diffmatchpatch.DiffInsert:
			added += part.Text
		case diffmatchpatch.DiffEqual:
		}
	}
	return removed, added
}
