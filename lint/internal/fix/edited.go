package fix

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// edited is a copy of the subject's objects and cluster, with some edits made. An object keeps its index in every copy,
// and is nil in a copy from which it was removed.
type edited struct {
	objects []*manifest.Object
	cluster *cluster.Cluster
	// addedIn has the default namespace of each object that follows the subject's own. New values may make a chart render more.
	addedIn []string
}

// An edit returns a changed copy of the objects and the cluster, and leaves its argument as it is.
type edit func(edited) edited

// inOrder returns the edit that makes each of the edits that is not nil.
func inOrder(edits ...edit) edit {
	return func(d edited) edited {
		for _, e := range edits {
			if e != nil {
				d = e(d)
			}
		}
		return d
	}
}

func changeCluster(change func(*cluster.Cluster) *cluster.Cluster) edit {
	return func(d edited) edited {
		d.cluster = change(d.cluster)
		return d
	}
}

// A field is a path in the object that has a given index. It is valid in every edited copy.
type field struct {
	object int
	path   manifest.Path
}

func (p *simulated) fieldOf(cause fault.Cause) field { return field{p.index[cause.Object], cause.Path} }

func (f field) child(keys ...string) field { return field{f.object, f.path.Field(keys...)} }
func (f field) item(i int) field           { return field{f.object, f.path.Index(i)} }
func (f field) parent() field              { return field{f.object, f.path[:len(f.path)-1]} }
func (f field) name() string               { return f.path[len(f.path)-1] }

// in returns the field's value in a copy, or nil.
func (f field) in(d edited) *yaml.Node { return d.objects[f.object].Lookup(f.path...) }

func (f field) set(value any) edit {
	return f.replaceObject(func(object *manifest.Object) *manifest.Object { return object.With(f.path, value) })
}

// next returns the item that would follow the last of the list that the field is.
func (f field) next(d edited) field {
	if list := f.in(d); list != nil {
		return f.item(len(list.Content))
	}
	return f.item(0)
}

// add appends to the list that the field is.
func (f field) add(value any) edit {
	return func(d edited) edited { return f.next(d).set(value)(d) }
}

// remove removes the field, and the parents that it leaves empty.
func (f field) remove() edit {
	return func(d edited) edited {
		if f.in(d) == nil {
			return d
		}
		top := f
		for len(top.path) > 1 && hasOneChild(top.parent().in(d)) {
			top = top.parent()
		}
		return top.set(nil)(d)
	}
}

func hasOneChild(node *yaml.Node) bool {
	return node.Kind == yaml.SequenceNode && len(node.Content) == 1 || node.Kind == yaml.MappingNode && len(node.Content) == 2
}

func (f field) removeObject() edit {
	return f.replaceObject(func(*manifest.Object) *manifest.Object { return nil })
}

func (f field) replaceObject(replace func(*manifest.Object) *manifest.Object) edit {
	return func(d edited) edited {
		d.objects = slices.Clone(d.objects)
		d.objects[f.object] = replace(d.objects[f.object])
		return d
	}
}

// topic returns the topic of the remedies that change this field.
func (f field) topic() string { return strconv.Itoa(f.object) + "." + f.path.String() }
