package helm

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/trace"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

// A tracer locates and edits the fields of one rendered object.
type tracer struct {
	*printout
	// printed is the object with its positions in the printout.
	printed *manifest.Object
}

// A field is a node of the object, with its key if it is an entry of a mapping.
type field struct{ key, node *yaml.Node }

// nearest returns the field at a path, or its nearest parent, and how many steps of the path lead there.
func (t *tracer) nearest(path manifest.Path) (field, int) {
	root := t.printed.Lookup("metadata")
	if len(path) > 1 && path[0] == "metadata" && root != nil { // spares parsing a definition's schemas
		if key, node, steps := yamlfile.Nearest(root, path[1:]); steps > 0 {
			return field{key, node}, steps + 1
		}
	}
	key, node, steps := yamlfile.Nearest(t.printed.Node(), path)
	return field{key, node}, steps
}

// Locate returns the values line that supplied a field, or else the template line.
func (t *tracer) Locate(path manifest.Path) manifest.Origin {
	t.mu.Lock()
	defer t.mu.Unlock()
	f, steps := t.nearest(path)
	if steps < len(path) && yamlfile.IsInText(path[steps]) {
		return t.originInText(f, path, steps)
	}
	if steps < len(path) {
		if origin, ok := t.emptyValueFor(path[steps]); ok {
			origin.Via = []manifest.Span{t.originOf(t.head(f)).Span}
			return origin
		}
	} else if origin, ok := t.misindented(path); ok {
		return origin
	}
	if len(f.node.Content) == 0 {
		return t.scalarOrigin(f)
	}
	if s, ok := t.supplyOf(f, new(int)); ok && (s.whole || sameName(s.key, path[:steps])) {
		s.trail.Values, s.trail.Offset = s.key, s.offset
		if origin, ok := t.origin(s.trail, 1); ok && (origin.Layer > manifest.Base || s.whole) {
			return origin
		}
	}
	return t.originOf(t.head(f))
}

// sameName reports whether a values key has a field's own name, or is an item of a list that has. It then stands for
// the field even if the template adds something of its own, such as a labelSelector to each of the user's constraints.
func sameName(key []string, path manifest.Path) bool {
	for len(key) > 0 && len(path) > 0 && values.IsIndex(last(key)) && values.IsIndex(last(path)) {
		key, path = key[:len(key)-1], path[:len(path)-1]
	}
	return len(key) > 0 && len(path) > 0 && strings.EqualFold(last(key), last(path))
}

func (t *tracer) scalarOrigin(f field) manifest.Origin {
	from, to := t.positions().Extent(f.node)
	if f.key != nil && (from >= len(t.text) || t.text[from] == '\n' || f.node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0) {
		// Nothing is written after the key, or a block of text is.
		if origin := t.originOf(from, to); origin.Layer > manifest.Base {
			return origin
		}
		from, to = t.positions().Extent(f.key)
	}
	return t.originOf(from, to)
}

// head returns the bytes that stand for a collection: its key, or else its own first key.
func (t *tracer) head(f field) (from, to int) {
	switch {
	case f.key != nil:
		return t.positions().Extent(f.key)
	case len(f.node.Content) > 0:
		return t.positions().Extent(f.node.Content[0])
	default:
		return t.positions().Extent(f.node)
	}
}

// A supply says which values key a rendered field came from, and how directly.
type supply struct {
	key []string
	// offset is how far into the key's value, if that is a block of text that holds the field; else it is -1.
	offset int
	trail  trace.Trail
	// whole is set if all of the field came from there, and verbatim if it came unchanged, with its keys and in its order.
	whole, verbatim bool
	// keyed is set if the field's key came from there too.
	keyed bool
}

// maxProbes bounds the nodes that are traced to find where one collection came from.
const maxProbes = 48

// supplyOf returns the values key that a field came from, or, of several that were merged, the closest to the user.
// probes counts the nodes traced so far.
func (t *tracer) supplyOf(f field, probes *int) (supply, bool) {
	keyed, isKeyed := t.keySupply(f, probes)
	switch {
	case isKeyed && (len(f.node.Content) == 0 || keyed.offset >= 0 || t.rank(keyed.key) == manifest.Override):
		return keyed, true
	case len(f.node.Content) == 0:
		return t.probe(f.node, probes)
	}
	shared, ok := t.sharedSupply(f, probes)
	if isKeyed && (!ok || t.rank(shared.key) <= t.rank(keyed.key)) {
		return keyed, true
	}
	return shared, ok
}

// keySupply returns the values key that a field's own key is.
func (t *tracer) keySupply(f field, probes *int) (supply, bool) {
	if f.key == nil {
		return supply{}, false
	}
	s, ok := t.probe(f.key, probes)
	s.keyed = true
	return s, ok && (s.offset >= 0 || last(s.key) == f.key.Value)
}

// probe returns the values key that a key or a scalar is, if it is one.
func (t *tracer) probe(node *yaml.Node, probes *int) (supply, bool) {
	*probes++
	if *probes > maxProbes {
		return supply{}, false
	}
	trails := t.trails(t.positions().Extent(node))
	if len(trails) != 1 || len(trails[0].Values) == 0 {
		return supply{}, false
	}
	s := supply{key: trails[0].Values, offset: -1, trail: trails[0], whole: true, verbatim: !trails[0].Altered}
	if place, ok := t.stack.Locate(s.key); ok && place.Node.Style&yaml.LiteralStyle != 0 && last(s.key) != node.Value &&
		place.Node.Value != node.Value {
		s.offset, s.verbatim = trails[0].Offset, false
	}
	return s, true
}

// sharedSupply returns the key that holds what all the members of a collection came from. Failing that, it returns the
// closest to the user of those that hold some.
func (t *tracer) sharedSupply(f field, probes *int) (supply, bool) {
	var holders []supply
	members := membersOf(f.node)
	for i, member := range members {
		if *probes > maxProbes {
			break
		}
		s, ok := t.supplyOf(member, probes)
		if ok && s.offset >= 0 && i == 0 && s.whole { // the collection is a block of text, or lies in one
			if f.key != nil {
				s.offset = -1
			}
			return s, true
		}
		if holder, held := holderOf(s, member, i); ok && held {
			holders = append(holders, holder)
		}
	}
	differs := func(s supply) bool { return !s.whole || !slices.Equal(s.key, holders[0].key) }
	if len(holders) == len(members) && !slices.ContainsFunc(holders, differs) {
		holders[0].keyed = false
		holders[0].verbatim = !slices.ContainsFunc(holders, func(s supply) bool { return !s.verbatim })
		return holders[0], true
	}
	if len(holders) == 0 {
		return supply{}, false
	}
	best := slices.MaxFunc(holders, func(a, b supply) int { return int(t.rank(a.key) - t.rank(b.key)) })
	best.whole, best.verbatim, best.keyed = false, false, false
	return best, true
}

// holderOf returns the parent of the values key that a member came from. It reports false unless the member has the same
// key, or is also a list item, in the values as in the rendered collection.
func holderOf(s supply, member field, index int) (supply, bool) {
	if len(s.key) < 2 {
		return s, false
	}
	name := last(s.key)
	s.key = s.key[:len(s.key)-1]
	if member.key != nil {
		s.verbatim = s.verbatim && s.keyed
		return s, name == member.key.Value
	}
	position, err := strconv.Atoi(name)
	s.verbatim = s.verbatim && position == index
	return s, err == nil
}

func (t *tracer) rank(key []string) manifest.Layer {
	place, _ := t.stack.Locate(key)
	return place.Rank
}

func membersOf(node *yaml.Node) []field {
	var members []field
	for key, value := range yamlfile.Fields(node) {
		members = append(members, field{key, value})
	}
	for _, item := range yamlfile.Items(node) {
		members = append(members, field{nil, item})
	}
	return members
}

func last(key []string) string { return key[len(key)-1] }
