package trace

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Flow says how a function's arguments show in its result.
type Flow int

// The flows.
const (
	Computes  Flow = iota // any argument may have gone into the result: add, printf
	Opaque                // none can be told in it: sha256sum, eq
	Respells              // the last, in another type or layout: int, quote, nindent
	Copies                // the first, or some of its keys: deepCopy, omit
	Encodes               // the last, as YAML or JSON
	Decodes               // what the last says, in YAML or JSON
	Pairs                 // keys and values by turns: dict
	Lists                 // each is an item: list
	Regroups              // a list of arguments, or of their items: concat, append, pluck
	PicksItem             // one item of an argument: first
)

type call struct {
	flow  Flow
	args  []Value
	clock int
	// document is the parsed text of an Encodes or Decodes call, once a query has needed it.
	document *Document
}

func (c *call) follow(f *follower, data any, q query) {
	q.before = c.clock
	if len(c.args) == 0 || !c.pass(f, data, q) {
		f.lost(q)
	}
}

// pass hands a query on to the arguments that can answer it, and reports whether there were any.
func (c *call) pass(f *follower, data any, q query) bool {
	last := c.args[len(c.args)-1]
	switch c.flow {
	case Respells:
		return passAligned(f, data, q, last) || passWhole(f, q, last)
	case Copies:
		f.follow(c.args[0], q)
		return true
	case Encodes:
		return c.passEncoded(f, data, q, last)
	case Decodes:
		return c.passDecoded(f, q, last)
	case Pairs, Lists:
		return len(q.path) > 0 && c.passMember(f, q)
	case Regroups:
		return len(q.path) > 0 && c.passItem(f, child(data, q.path[0]), q.at(q.path[1:]))
	case PicksItem:
		return c.passItem(f, data, q)
	default:
		if passAligned(f, data, q, c.args...) {
			return true
		}
		q.trail.Altered = true
		return passWhole(f, q, c.args...)
	}
}

func (c *call) passEncoded(f *follower, data any, q query, arg Value) bool {
	if c.document == nil {
		text, _ := data.(string)
		c.document = parseDocument(text)
	}
	path, offset := c.document.pathAt(q.from)
	if q.to == whole {
		path, offset = nil, 0
	}
	if offset > 0 { // a later line of a block of text
		f.follow(arg, q.at(path).within(offset, offset+q.to-q.from))
	} else {
		f.follow(arg, q.at(path).within(0, whole))
	}
	return true
}

func (c *call) passDecoded(f *follower, q query, arg Value) bool {
	if c.document == nil {
		text, _ := arg.Data.(string)
		c.document = parseDocument(text)
	}
	from, to, ok := c.document.extentOf(q.path, q.from, q.to)
	if ok {
		f.follow(arg, q.at(nil).within(from, to))
	}
	return ok
}

// passMember passes to the argument that dict or list put at the start of the path.
func (c *call) passMember(f *follower, q query) bool {
	for i := len(c.args) - 1; i >= 0; i-- {
		if c.flow == Lists && strconv.Itoa(i) == q.path[0] || c.flow == Pairs && i%2 == 1 && c.args[i-1].Data == q.path[0] {
			f.follow(c.args[i], q.at(q.path[1:]))
			return true
		}
	}
	return false
}

// passItem passes to the argument that is item, or holds it.
func (c *call) passItem(f *follower, item any, q query) bool {
	for _, arg := range c.args {
		for _, key := range c.keysOf(arg.Data) {
			if same(child(arg.Data, key), item) {
				f.follow(arg, q.at(slices.Concat([]string{key}, q.path)))
				return true
			}
		}
	}
	for _, arg := range c.args {
		if same(arg.Data, item) {
			f.follow(arg, q)
			return true
		}
	}
	return false
}

// keysOf returns the keys of a map or list that the call may have taken an item from.
func (c *call) keysOf(data any) []string {
	v := reflect.ValueOf(data)
	var keys []string
	switch v.Kind() {
	case reflect.Map:
		if key, ok := c.args[0].Data.(string); ok { // pluck
			return []string{key}
		}
		if table, ok := data.(map[string]any); ok && len(c.args) == 1 { // values
			return slices.Sorted(maps.Keys(table))
		}
	case reflect.Slice:
		for i := range min(v.Len(), fuel) {
			keys = append(keys, strconv.Itoa(i))
		}
	}
	return keys
}

// same reports whether a and b are equal scalars, or the very same map or list.
func same(a, b any) bool {
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	switch {
	case !x.IsValid() || !y.IsValid() || x.Type() != y.Type():
		return false
	case x.Kind() == reflect.Map || x.Kind() == reflect.Slice:
		return x.UnsafePointer() == y.UnsafePointer()
	default:
		return x.Comparable() && a == b
	}
}

// passAligned passes a query about a line of text to the argument in which the same line stands.
func passAligned(f *follower, data any, q query, args ...Value) bool {
	text, ok := data.(string)
	if !ok || q.to == whole {
		return false
	}
	for _, arg := range slices.Backward(args) {
		in, _ := arg.Data.(string)
		if from, ok := align(text, q.from, in); ok {
			f.follow(arg, q.within(from, from+q.to-q.from))
			return true
		}
	}
	return false
}

// passWhole passes on a query about the whole of each argument. It skips blocks of text, which have too many origins to be
// useful.
func passWhole(f *follower, q query, args ...Value) bool {
	passed := false
	for _, arg := range args {
		if in, _ := arg.Data.(string); !strings.Contains(strings.TrimSpace(in), "\n") {
			f.follow(arg, q.at(nil).within(0, whole))
			passed = true
		}
	}
	return passed
}

// align finds the line of out that holds an offset among the lines of in, whatever their indentation, and returns the
// offset there. Of equal lines, the nth answers to the nth.
func align(out string, offset int, in string) (int, bool) {
	if offset >= len(out) {
		return 0, false
	}
	start := strings.LastIndexByte(out[:offset], '\n') + 1
	line, _, _ := strings.Cut(out[start:], "\n")
	text := strings.TrimSpace(line)
	if text == "" {
		return 0, false
	}
	column := max(0, offset-start-strings.Index(line, text))
	earlier := 0
	for other := range strings.Lines(out[:start]) {
		if strings.TrimSpace(other) == text {
			earlier++
		}
	}
	position := 0
	for other := range strings.Lines(in) {
		if strings.TrimSpace(other) == text {
			earlier--
			if earlier < 0 {
				return position + strings.Index(other, text) + column, true
			}
		}
		position += len(other)
	}
	return 0, false
}
