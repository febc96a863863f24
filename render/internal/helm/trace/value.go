// Package trace remembers where each value in a template came from, so that a stretch of output can be followed back
// to the values keys and the template text that made it.
//
// Rendering only links each value to those that it was made from. All the work of reading the links (lining up
// strings, parsing what toYaml printed) is done by Follow, and so only for the fields that someone asks about.
package trace

import "reflect"

// A Value is a datum in a template, with its origin. The zero origin is unknown.
type Value struct {
	Data any
	from origin
}

// An origin records how a value was made. It answers a query about the value by passing the query to the values that went
// into it.
type origin interface {
	follow(f *follower, data any, q query)
}

// A Source is the text of a template: a file, or a string that was given to tpl.
type Source struct {
	// Name is the file's name. It is empty for a string.
	Name string
	Text string
	// From is the string, with its origin.
	From Value
}

// A Pos is a byte offset in a source. The zero Pos is nowhere.
type Pos struct {
	Source *Source
	Offset int
}

// maxLinks bounds the memory that a Recorder takes. Past it, values have no known origin, and are traced to the
// action that printed them.
const maxLinks = 1 << 20

// A Recorder links the values of one render to their origins.
type Recorder struct {
	// ListsReads keeps each read of a field in reads, for KeysRead.
	ListsReads bool
	reads      []Value
	// clock counts links. It orders reads and writes, since templates can change the maps that they share.
	clock  int
	writes map[slot][]write
}

// A slot is one key of one map.
type slot struct {
	table any // the map's address
	key   string
}

type write struct {
	clock int
	value Value
}

func slotOf(table any, key string) slot { return slot{reflect.ValueOf(table).UnsafePointer(), key} }

func (r *Recorder) link(data any, from origin) Value {
	if r.clock >= maxLinks {
		return Value{Data: data}
	}
	r.clock++
	return Value{data, from}
}

// Scope returns the value that a chart's templates start from. prefix leads from the root's values to the chart's,
// and file returns one of its files.
func (r *Recorder) Scope(data any, prefix []string, file func(name string) *Source) Value {
	return r.link(data, &scope{prefix, file})
}

// Literal returns a constant that is written at a position.
func (r *Recorder) Literal(data any, at Pos) Value { return r.link(data, literal(at)) }

// Field returns data, which was read from of by following keys.
func (r *Recorder) Field(data any, of Value, keys []string, at Pos) Value {
	read := r.link(data, &field{of, keys, at, r.clock})
	if r.ListsReads && len(r.reads) < maxReads {
		r.reads = append(r.reads, read)
	}
	return read
}

// Call returns data, which a function made from args. It keeps args.
func (r *Recorder) Call(data any, flow Flow, args []Value) Value {
	if flow == Opaque {
		return Value{Data: data}
	}
	return r.link(data, &call{flow: flow, args: args, clock: r.clock})
}

// Write records that a key of a map was set.
func (r *Recorder) Write(table map[string]any, key string, value Value) {
	if r.clock >= maxLinks {
		return
	}
	if r.writes == nil {
		r.writes = map[slot][]write{}
	}
	s := slotOf(table, key)
	r.writes[s] = append(r.writes[s], write{r.clock, value})
	r.clock++
}

// written returns what was last written to a key of a map before a time.
func (r *Recorder) written(table any, key string, before int) (Value, bool) {
	writes := r.writes[slotOf(table, key)]
	for i := len(writes) - 1; i >= 0; i-- {
		if writes[i].clock < before {
			return writes[i].value, true
		}
	}
	return Value{}, false
}
