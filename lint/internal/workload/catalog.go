package workload

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// A catalog holds the objects that set conditions for pods: the inventory's, and over them the linted ones.
type catalog struct {
	priorityClasses byNamespace[schedulingv1.PriorityClass]
	runtimeClasses  byNamespace[nodev1.RuntimeClass]
	storageClasses  byNamespace[storagev1.StorageClass]
	namespaces      byNamespace[corev1.Namespace]
	limitRanges     byNamespace[corev1.LimitRange]
	quotas          byNamespace[corev1.ResourceQuota]
}

// SetsConditions reports whether an object is of a kind that pods are admitted by, or bound to.
func SetsConditions(object *manifest.Object) bool {
	switch object.Kind {
	case "PriorityClass", "RuntimeClass", "StorageClass", "Namespace", "LimitRange", "ResourceQuota", "PersistentVolume",
		"PersistentVolumeClaim",
		"DeviceClass", "ResourceClaim", "ResourceClaimTemplate":
		return true
	}
	return false
}

func newCatalog(c *cluster.Cluster, entries []*entry) *catalog {
	return &catalog{
		priorityClasses: indexByNamespace(c.PriorityClasses, entries, clusterScoped),
		runtimeClasses:  indexByNamespace(c.RuntimeClasses, entries, clusterScoped),
		storageClasses:  indexByNamespace(c.StorageClasses, entries, clusterScoped),
		namespaces:      indexByNamespace(c.Namespaces, entries, clusterScoped),
		limitRanges:     indexByNamespace(c.LimitRanges, entries, namespaced),
		quotas:          indexByNamespace(c.Quotas, entries, namespaced),
	}
}

func (c *catalog) namespaceLabels() map[string]map[string]string {
	all := map[string]map[string]string{}
	for _, namespace := range c.namespaces.in("") {
		// An apply adds to the labels that the namespace has, and takes none away.
		labels := merged(ptr.Deref(namespace.replaces, corev1.Namespace{}).Labels, namespace.value.Labels)
		labels[corev1.LabelMetadataName] = namespace.name
		all[namespace.name] = labels
	}
	return all
}

// A declared is an object of the inventory, or a linted one. Its value must not be changed.
type declared[T any] struct {
	value           *T
	namespace, name string
	at              fault.Cause
	// entry is nil for an object of the inventory.
	entry *entry
	// replaces is the inventory's object of the same name, if there is one.
	replaces *T
}

// A byNamespace holds the objects of one kind by namespace, in order of name. A cluster-scoped kind is under "".
type byNamespace[T any] struct {
	objects map[string][]declared[T]
	// complete is set when the inventory lists the kind, so that an object that is not here does not exist.
	complete bool
}

type scope bool

const (
	clusterScoped scope = false
	namespaced    scope = true
)

func indexByNamespace[T any, P interface {
	*T
	metav1.Object
}](listed []cluster.Located[T], entries []*entry, scope scope) byNamespace[T] {
	all := map[[2]string]declared[T]{}
	add := func(d declared[T], namespace string) {
		d.name = P(d.value).GetName()
		if scope == namespaced {
			d.namespace = cmp.Or(namespace, metav1.NamespaceDefault)
		}
		key := [2]string{d.namespace, d.name}
		d.replaces = all[key].value
		all[key] = d
	}
	for i := range listed {
		add(declared[T]{value: &listed[i].Value, at: fault.Cause{At: listed[i].At}}, P(&listed[i].Value).GetNamespace())
	}
	for _, e := range entries {
		if value, ok := e.value.(P); ok {
			add(declared[T]{value: value, at: fault.Cause{Object: e.Object}, entry: e}, e.namespace)
		}
	}
	s := byNamespace[T]{objects: map[string][]declared[T]{}, complete: len(listed) > 0}
	for _, d := range slices.SortedFunc(maps.Values(all), func(a, b declared[T]) int { return cmp.Compare(a.name, b.name) }) {
		s.objects[d.namespace] = append(s.objects[d.namespace], d)
	}
	return s
}

func (s byNamespace[T]) in(namespace string) []declared[T] { return s.objects[namespace] }

func (s byNamespace[T]) find(namespace, name string) (declared[T], bool) {
	all := s.in(namespace)
	if i, ok := slices.BinarySearchFunc(all, name, func(d declared[T], name string) int { return cmp.Compare(d.name, name) }); ok {
		return all[i], true
	}
	return declared[T]{}, false
}

// withPrefix returns the objects whose names start with a prefix.
func (s byNamespace[T]) withPrefix(namespace, prefix string) []declared[T] {
	all := s.in(namespace)
	all = all[sort.Search(len(all), func(i int) bool { return all[i].name >= prefix }):]
	return all[:sort.Search(len(all), func(i int) bool { return !strings.HasPrefix(all[i].name, prefix) })]
}

// lacks reports whether a class is known not to exist.
func (s byNamespace[T]) lacks(name string) bool {
	_, found := s.find("", name)
	return s.complete && !found && !schema.HasPlaceholder(name)
}

// names lists the objects of a kind that has no namespace.
func (s byNamespace[T]) names() []string {
	var names []string
	for _, d := range s.in("") {
		names = append(names, d.name)
	}
	return names
}

// missing returns the message for a class that does not exist.
func (s byNamespace[T]) missing(kind, name string) string {
	names := s.names()
	message := "the cluster has no " + kind + ` "` + name + `"`
	if nearest, ok := suggest.Nearest(name, names); ok {
		return message + "; did you mean " + nearest + "?"
	}
	return message + "; it has " + suggest.AllOf(names, mostListed)
}
