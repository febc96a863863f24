package yamlfile

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/suggest"
)

// Decode stores one of speclint's own documents in a struct with JSON tags. It returns an *Error for the first unknown
// key or mistyped value. A null leaves its field as it is, and a null list item is dropped. A string field takes any
// scalar as it is written, so 1.30 is "1.30". A field may also be a *yaml.Node, a time.Duration, a json.Unmarshaler or
// an encoding.TextUnmarshaler.
func (d Document) Decode(into any) error {
	dec := decoder{own: d.source}
	dec.value(d.Root, reflect.ValueOf(into).Elem())
	if len(dec.mismatches) == 0 {
		return nil
	}
	first := dec.mismatches[0]
	span := d.Locate(first.Path...)
	if first.UnknownKey {
		span = d.LocateKey(first.Path...)
	}
	return &Error{Span: span, Cause: first.Cause, Path: first.Path}
}

// DecodeObject stores what lies at path under root in a struct with JSON tags, as the API server would: keys are matched
// by case, unknown keys are passed over, and a null list item is a zero value. A null in a mapping stands for nothing.
// It decodes all that it can, and returns the rest.
func DecodeObject(root *yaml.Node, path []string, into any) []Mismatch {
	dec := decoder{path: slices.Clip(path)}
	dec.value(Lookup(root, path...), reflect.ValueOf(into).Elem())
	return dec.mismatches
}

// DecodeStrict is DecodeObject under strict field validation: it returns unknown keys too. It drops null list items.
func DecodeStrict(node *yaml.Node, into any) []Mismatch {
	dec := decoder{strict: true, path: make([]string, 0, 16)}
	dec.value(node, reflect.ValueOf(into).Elem())
	return dec.mismatches
}

// A Mismatch is a value that its Go type cannot hold, or a key that it does not have.
type Mismatch struct {
	Path []string
	// Cause names the field, the value found and what belongs there.
	Cause string
	// Complaint says the same without the field's name, which is to be put before it.
	Complaint  string
	UnknownKey bool
	// NotBase64 marks a value that bytes cannot be read from. It is not quoted, since it may be a secret.
	NotBase64 bool
}

type decoder struct {
	// own is the text of one of speclint's own documents, and nil for a Kubernetes object.
	own        *source
	strict     bool
	path       []string
	mismatches []Mismatch
}

func (d *decoder) reject(node *yaml.Node, advice string) {
	field := "the document"
	if len(d.path) > 0 {
		field = Dotted(d.path)
	}
	complaint := fmt.Sprintf("is %s; %s", describe(node), advice)
	d.mismatches = append(d.mismatches, Mismatch{Path: slices.Clone(d.path), Cause: field + " " + complaint, Complaint: complaint})
}

func (d *decoder) child(step string, node *yaml.Node, into reflect.Value) {
	d.path = append(d.path, step)
	d.value(node, into)
	d.path = d.path[:len(d.path)-1]
}

func (d *decoder) value(node *yaml.Node, into reflect.Value) {
	if IsNull(node) || d.special(node, into) {
		return
	}
	switch kind := into.Kind(); {
	case kind == reflect.Pointer:
		d.pointer(node, into)
	case kind == reflect.Struct && node.Kind == yaml.MappingNode:
		d.structure(node, into)
	case kind == reflect.Map && node.Kind == yaml.MappingNode:
		d.mapping(node, into)
	case kind == reflect.Struct, kind == reflect.Map:
		d.reject(node, "it must be a mapping")
	case kind == reflect.Slice && node.Kind == yaml.SequenceNode:
		d.list(node, into)
	case kind == reflect.Slice:
		d.reject(node, "it must be a list")
	default:
		if err := d.scalar(node, into); err != nil {
			d.reject(node, err.Error())
		}
	}
}

// special decodes the types that have a form of their own, and reports whether into is one.
func (d *decoder) special(node *yaml.Node, into reflect.Value) bool {
	var err error
	switch target := into.Addr().Interface().(type) {
	case **yaml.Node:
		*target = node
	case *time.Duration:
		if *target, err = time.ParseDuration(node.Value); err != nil {
			err = errors.New("it must be a duration, such as 90s")
		}
	case *resource.Quantity:
		err = decodeQuantity(node, target)
	case *intstr.IntOrString:
		if target.UnmarshalJSON(AppendJSON(nil, node)) != nil {
			err = errors.New("it must be a whole number or a string")
		}
	case json.Unmarshaler:
		err = target.UnmarshalJSON(AppendJSON(nil, node))
	case encoding.TextUnmarshaler:
		err = errors.New("it must be a string")
		if node.Kind == yaml.ScalarNode {
			err = target.UnmarshalText([]byte(node.Value))
		}
	case *any:
		err = json.Unmarshal(AppendJSON(nil, node), target)
	case *[]byte:
		d.bytes(node, target)
	default:
		return false
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("it cannot be read as %s", mistyped.Type.Kind())
	}
	if err != nil {
		d.reject(node, err.Error())
	}
	return true
}

func (d *decoder) bytes(node *yaml.Node, into *[]byte) {
	if json.Unmarshal(AppendJSON(nil, node), into) == nil {
		return
	}
	complaint := "is not base64; encode it, or in a Secret write it under stringData"
	d.mismatches = append(d.mismatches, Mismatch{
		Path: slices.Clone(d.path), Cause: Dotted(d.path) + " " + complaint, Complaint: complaint, NotBase64: true,
	})
}

// pointer leaves into nil when its value is rejected, so that the field reads as unset and not as zero.
func (d *decoder) pointer(node *yaml.Node, into reflect.Value) {
	target, before := into, len(d.mismatches)
	if into.IsNil() {
		target = reflect.New(into.Type().Elem())
	}
	d.value(node, target.Elem())
	if !d.rejectedSince(before) {
		into.Set(target)
	}
}

// rejectedSince reports whether the value at the current path was rejected as a whole.
func (d *decoder) rejectedSince(before int) bool {
	return len(d.mismatches) > before && len(d.mismatches[before].Path) == len(d.path)
}

func (d *decoder) structure(node *yaml.Node, into reflect.Value) {
	fields := fieldsOf(into.Type())
	for key, value := range Fields(node) {
		if index, ok := fields[key.Value]; ok {
			d.child(key.Value, value, into.FieldByIndex(index))
		} else if d.own != nil || d.strict && !IsNull(value) {
			d.unknownKey(key.Value, into.Type().Name(), slices.Sorted(maps.Keys(fields)))
		}
	}
}

func (d *decoder) unknownKey(key, structure string, valid []string) {
	cause, complaint := fmt.Sprintf("unknown key %q", key), "is not a field of "+cmp.Or(structure, "its parent")
	if len(d.path) > 0 {
		cause += " in " + Dotted(d.path)
	}
	if nearest, ok := suggest.Nearest(key, valid); ok {
		cause += fmt.Sprintf("; did you mean %q?", nearest)
		complaint += "; did you mean " + nearest + "?"
	} else {
		cause += "; the keys are " + strings.Join(valid, ", ")
	}
	d.mismatches = append(d.mismatches, Mismatch{
		Path: append(slices.Clone(d.path), key), Cause: cause, Complaint: complaint, UnknownKey: true,
	})
}

func (d *decoder) mapping(node *yaml.Node, into reflect.Value) {
	if into.IsNil() {
		into.Set(reflect.MakeMapWithSize(into.Type(), len(node.Content)/2))
	}
	name, element := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
	for key, value := range Fields(node) {
		name.SetString(key.Value)
		element.SetZero()
		before := len(d.mismatches)
		d.child(key.Value, value, element)
		// An entry that was left at zero would be a limit of 0, or a label that is empty.
		rejected := len(d.mismatches) > before && len(d.mismatches[before].Path) == len(d.path)+1
		if d.own != nil || !rejected && !IsNull(value) {
			into.SetMapIndex(name, element)
		}
	}
}

func (d *decoder) list(node *yaml.Node, into reflect.Value) {
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	length := 0
	for i, item := range node.Content {
		if d.own == nil && !d.strict || !IsNull(item) {
			d.child(strconv.Itoa(i), item, into.Index(length))
			length++
		}
	}
	into.SetLen(length)
}

func (d *decoder) scalar(node *yaml.Node, into reflect.Value) error {
	switch {
	case into.Kind() == reflect.String:
		return d.text(node, into)
	case into.Kind() == reflect.Bool:
		if node.Tag != yaml.NodeTagBool {
			return errors.New("it must be true or false")
		}
		into.SetBool(node.Value == "true")
	case into.CanFloat():
		f, err := strconv.ParseFloat(node.Value, into.Type().Bits())
		if err != nil || node.Tag == yaml.NodeTagString {
			return errors.New("it must be a number")
		}
		into.SetFloat(f)
	default:
		return integer(node, into)
	}
	return nil
}

func (d *decoder) text(node *yaml.Node, into reflect.Value) error {
	switch {
	case node.Kind != yaml.ScalarNode:
		return errors.New("it must be a string")
	case node.Tag == yaml.NodeTagString:
		into.SetString(node.Value)
	case d.own == nil:
		into.SetString(node.Value)
		return errors.New("it must be a string, so quote it")
	default:
		span := d.own.span(node)
		into.SetString(fromColumn(d.own.line(span.Line), span.Column)[:span.EndColumn-span.Column])
	}
	return nil
}

func integer(node *yaml.Node, into reflect.Value) error {
	i, err := strconv.ParseInt(node.Value, 10, 64)
	switch {
	case node.Tag != yaml.NodeTagInt && err == nil:
		return errors.New("it must be a whole number, without quotes")
	case node.Tag != yaml.NodeTagInt:
		return errors.New("it must be a whole number")
	case err == nil && into.CanInt() && !into.OverflowInt(i):
		into.SetInt(i)
	case err == nil && into.CanUint() && i >= 0 && !into.OverflowUint(uint64(i)):
		into.SetUint(uint64(i))
	default:
		return fmt.Errorf("it is out of range for %s", into.Kind())
	}
	return nil
}

// structFields caches fieldsOf.
var structFields sync.Map

// fieldsOf returns the index of each of a struct's fields by its JSON name, with those of embedded structs.
func fieldsOf(structure reflect.Type) map[string][]int {
	if cached, ok := structFields.Load(structure); ok {
		return cached.(map[string][]int)
	}
	fields := map[string][]int{}
	for field := range structure.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			for name, index := range fieldsOf(field.Type) {
				if _, shadowed := fields[name]; !shadowed {
					fields[name] = slices.Concat(field.Index, index)
				}
			}
		case !field.IsExported() || name == "-":
		case name == "":
			fields[field.Name] = field.Index
		default:
			fields[name] = field.Index
		}
	}
	structFields.Store(structure, fields)
	return fields
}
