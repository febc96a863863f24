package gatekeeper

import (
	"cmp"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/policy/rego"
	"github.com/speclint/speclint/render/manifest"
)

var podType = policy.Type{APIVersion: "v1", Kind: "Pod"}

// A review is an object as Gatekeeper's webhook would be asked about it.
type review struct {
	policy.Type
	name, namespace string
	object          *ast.Term
	// generated marks the pod that a workload would make. Its path is that of the template.
	generated bool
	path      manifest.Path
}

// reviewsOf returns the review of an object, and that of its pod if it is a workload.
func (u *unit) reviewsOf(s *policy.Subject) []*review {
	t := s.Type()
	reviews := []*review{{Type: t, name: s.Name, namespace: s.InstalledIn, object: u.stored(s), path: policy.WholeObject}}
	path := t.TemplatePath()
	if template := rego.Field(u.Term(s), path...); path != nil && rego.Field(template, "spec") != nil {
		name := s.Name + "-pod" // as Gatekeeper's own expansion names it
		metadata := rego.With(rego.Field(template, "metadata"),
			rego.Item("name", ast.StringTerm(name)), rego.Item("namespace", ast.StringTerm(s.InstalledIn)))
		pod := rego.With(template,
			rego.Item("apiVersion", ast.StringTerm("v1")), rego.Item("kind", ast.StringTerm("Pod")), rego.Item("metadata", metadata))
		reviews = append(reviews, &review{Type: podType, name: name, namespace: s.InstalledIn, object: pod, generated: true, path: path})
	}
	return reviews
}

// stored returns the object with the namespace that the API server would give it. A custom resource is left as it is,
// since it may be cluster-scoped.
func (u *unit) stored(s *policy.Subject) *ast.Term {
	if s.Namespace != "" || !s.Type().Namespaced() {
		return u.Term(s)
	}
	metadata := rego.With(rego.Field(u.Term(s), "metadata"), rego.Item("namespace", ast.StringTerm(s.InstalledIn)))
	return rego.With(u.Term(s), rego.Item("metadata", metadata))
}

// request returns input.review: the admission request that creates the object.
func (r *review) request(u *unit) *ast.Term {
	group, version := r.GroupVersion()
	fields := [][2]*ast.Term{
		rego.Item("kind", rego.StringMapTerm(map[string]string{"group": group, "version": version, "kind": r.Kind})),
		rego.Item("name", ast.StringTerm(r.name)),
		rego.Item("operation", ast.StringTerm("CREATE")),
		rego.Item("userInfo", ast.ObjectTerm()),
		rego.Item("object", r.object),
	}
	if r.namespace != "" {
		fields = append(fields,
			rego.Item("namespace", ast.StringTerm(r.namespace)), rego.Item("namespaceObject", u.namespaceObject(r.namespace)))
	}
	return ast.ObjectTerm(fields...)
}

// buildInventory returns data.inventory: the unit's objects, and the inventory's namespaces and storage classes,
// which are what templates most often look up.
func (u *unit) buildInventory() rego.Tree {
	inventory := rego.Tree{}
	add := func(scope rego.Tree, t policy.Type, name string, value rego.Leaf) {
		scope.Branch(t.APIVersion).Branch(t.Kind)[name] = value
	}
	addKnown := func(t policy.Type, name string, object any) {
		add(inventory.Branch("cluster"), t, name, rego.Lazy(func() ast.Value {
			value, _ := ast.InterfaceToValue(object) // the types of k8s.io/api are JSON
			return value
		}))
	}
	if c := u.Cluster; c != nil {
		for _, namespace := range c.Namespaces {
			addKnown(policy.Type{APIVersion: "v1", Kind: "Namespace"}, namespace.Value.Name, namespace.Value)
		}
		for _, class := range c.StorageClasses {
			addKnown(policy.Type{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass"}, class.Value.Name, class.Value)
		}
	}
	for _, s := range u.Subjects {
		stored := rego.Lazy(func() ast.Value { return u.stored(s).Value })
		if s.InstalledIn == "" {
			add(inventory.Branch("cluster"), s.Type(), s.Name, stored)
		} else {
			add(inventory.Branch("namespace").Branch(s.InstalledIn), s.Type(), s.Name, stored)
		}
	}
	// Templates search every namespace for each object, so the whole of that is made only once.
	for key, part := range inventory {
		inventory[key] = rego.Freeze(func() rego.Tree { return part.(rego.Tree) })
	}
	return inventory
}

// namespaceObject returns a Namespace as the unit or the inventory declares it, or else a bare one. It has the label
// that the API server puts on every namespace.
func (u *unit) namespaceObject(name string) *ast.Term {
	declared := ast.NewTerm(cmp.Or(u.inventory.Find(storage.Path{"cluster", "v1", "Namespace", name}), ast.InternedEmptyObject.Value))
	labels := rego.With(rego.Field(declared, "metadata", "labels"), rego.Item(corev1.LabelMetadataName, ast.StringTerm(name)))
	metadata := rego.With(rego.Field(declared, "metadata"), rego.Item("name", ast.StringTerm(name)), rego.Item("labels", labels))
	return rego.With(declared,
		rego.Item("apiVersion", ast.StringTerm("v1")), rego.Item("kind", ast.StringTerm("Namespace")), rego.Item("metadata", metadata))
}
