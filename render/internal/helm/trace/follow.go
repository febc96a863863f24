package trace

import (
	"math"
	"reflect"
	"slices"
	"strconv"
)

// A Trail leads from a stretch of output to one thing that went into it. That is a key of the values if Values is set,
// else text in a file if Text is set, else something that the first of Actions worked out.
type Trail struct {
	// Values is the key's path from the root chart's values. Offset is how far into its value, if that is a string.
	Values []string
	Offset int
	// Text is where the text starts.
	Text Pos
	// Actions printed it, the innermost first. All are in files.
	Actions []Pos
	// Read is where a file last named the key, or a parent of it.
	Read Pos
	// Altered is set if a function may have changed it on the way.
	Altered bool
}

// Follow returns the trails of the bytes from one offset up to another of a string value, in order.
func (r *Recorder) Follow(v Value, from, to int) []Trail {
	f := follower{recorder: r, fuel: fuel}
	f.follow(v, query{from: from, to: to, before: r.clock})
	return f.trails
}

// Key returns the path of the values key that v was read from, if it is exactly that.
func (r *Recorder) Key(v Value) ([]string, bool) {
	trails := r.Follow(v, 0, whole)
	if len(trails) != 1 || trails[0].Altered {
		return nil, false
	}
	return trails[0].Values, len(trails[0].Values) > 0
}

const (
	// whole is the end offset of a query that asks about all of a value.
	whole = math.MaxInt
	// fuel is the number of links that one query may follow. The links form a graph with very many paths, so a query needs a
	// bound.
	fuel = 2000
)

// A query asks about a part of a value: the bytes from..to of what lies at path below it.
type query struct {
	path     []string
	from, to int
	// before is when the value was used. Later writes to it did not count.
	before int
	// trail holds the actions that the query has passed through so far.
	trail Trail
}

func (q query) at(path []string) query {
	q.path = path
	return q
}

func (q query) within(from, to int) query {
	q.from, q.to = from, to
	return q
}

func (q query) through(action Pos) query {
	if action.Source.Name != "" {
		q.trail.Actions = append([]Pos{action}, q.trail.Actions...)
	}
	return q
}

type follower struct {
	recorder *Recorder
	fuel     int
	trails   []Trail
}

func (f *follower) follow(v Value, q query) {
	f.fuel--
	if f.fuel < 0 {
		return
	}
	if written, rest, ok := f.overwritten(v.Data, q); ok {
		f.follow(written, q.at(rest))
	} else if v.from != nil {
		v.from.follow(f, v.Data, q)
	} else {
		f.lost(q)
	}
}

// overwritten finds the deepest write on the query's path, and returns the rest of the path.
func (f *follower) overwritten(data any, q query) (written Value, rest []string, found bool) {
	if len(f.recorder.writes) == 0 {
		return Value{}, nil, false
	}
	for i, key := range q.path {
		if reflect.ValueOf(data).Kind() == reflect.Map {
			if v, ok := f.recorder.written(data, key, q.before); ok {
				written, rest, found, data = v, q.path[i+1:], true, v.Data
				continue
			}
		}
		data = child(data, key)
	}
	return written, rest, found
}

// lost ends a trail whose origin is unknown at the template action that printed the value.
func (f *follower) lost(q query) {
	q.trail.Altered = true
	f.trails = append(f.trails, q.trail)
}

// text ends a trail in a file, or takes it on from the string that was given to tpl.
func (f *follower) text(at Pos, q query) {
	if at.Source.Name != "" {
		q.trail.Text = Pos{at.Source, min(at.Offset+q.from, len(at.Source.Text))}
		f.trails = append(f.trails, q.trail)
		return
	}
	length := min(q.to, len(at.Source.Text)) - q.from
	f.follow(at.Source.From, q.at(nil).within(at.Offset+q.from, at.Offset+q.from+length))
}

// child returns an entry of a map or an item of a list, or nil.
func child(data any, key string) any {
	switch v := reflect.ValueOf(data); {
	case v.Kind() == reflect.Map && v.Type().Key() == reflect.TypeFor[string]():
		if entry := v.MapIndex(reflect.ValueOf(key)); entry.IsValid() {
			return entry.Interface()
		}
	case v.Kind() == reflect.Slice:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < v.Len() {
			return v.Index(i).Interface()
		}
	}
	return nil
}

type literal Pos

func (l literal) follow(f *follower, _ any, q query) {
	q.trail.Altered = true // a constant is spelt in the template's syntax, not in YAML's
	f.text(Pos(l), q.within(0, 1))
}

type field struct {
	of    Value
	keys  []string
	at    Pos
	clock int
}

func (o *field) follow(f *follower, _ any, q query) {
	if o.at.Source.Name != "" {
		q.trail.Read = o.at
	}
	q.before = o.clock
	f.follow(o.of, q.at(slices.Concat(o.keys, q.path)))
}

type scope struct {
	prefix []string
	file   func(name string) *Source
}

func (s *scope) follow(f *follower, _ any, q query) {
	prefix, path := s.prefix, q.path
	if len(path) == 2 && path[0] == "Files" {
		f.text(Pos{Source: s.file(path[1])}, q)
		return
	}
	for len(path) > 2 && path[0] == "Subcharts" {
		prefix, path = slices.Concat(prefix, path[1:2]), path[2:]
	}
	if len(path) < 2 || path[0] != "Values" {
		f.lost(q)
		return
	}
	q.trail.Values, q.trail.Offset = slices.Concat(prefix, path[1:]), q.from
	f.trails = append(f.trails, q.trail)
}
