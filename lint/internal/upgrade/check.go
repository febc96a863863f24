package upgrade

import (
	"slices"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/validate"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// Check reports the updates of built-in kinds that the API server refuses. c is nil if there is no inventory.
func Check(units []*manifest.Unit, pairs Pairs, c *cluster.Cluster) []fault.Fault {
	if len(pairs) == 0 {
		return nil
	}
	target := validate.Cluster{StorageClass: func(name *string) *storagev1.StorageClass { return findClass(name, units, c) }}
	if c != nil {
		target.Version = validate.ParseVersion(c.Kubernetes)
	}
	var faults []fault.Fault
	for _, unit := range units {
		for _, object := range unit.Objects {
			stored := pairs[object]
			// Argo CD runs kubectl auth reconcile, which makes a binding again if its role changes.
			if stored != nil && (unit.Tool != manifest.ArgoCD || object.APIVersion != "rbac.authorization.k8s.io/v1") {
				target.ServerSide = isAppliedServerSide(object, unit)
				faults = append(faults, checkUpdate(stored, object, target)...)
			}
		}
	}
	return faults
}

// A revision is an object of a built-in kind, with the fields that could not be read.
type revision struct {
	value      metav1.Object
	unread     []manifest.Path
	wrongTypes bool
}

// read returns nil for a custom resource, and for an object whose values are encrypted.
func read(object *manifest.Object) *revision {
	value, exact := schema.New(object.APIVersion, object.Kind)
	if value == nil || !exact || object.Lookup("sops") != nil {
		return nil
	}
	r := &revision{value: value}
	for _, m := range schema.Decode(object.Node(), value) {
		if m.Kind == schema.Placeholder || m.Kind == schema.WrongType {
			r.unread = append(r.unread, m.Path)
		}
		r.wrongTypes = r.wrongTypes || m.Kind == schema.WrongType
	}
	return r
}

// wasRefused reports whether the earlier revision could not be created. The cluster then does not hold it, and the change
// may well be what mends it.
func (r *revision) wasRefused(version validate.Version) bool {
	refuses := func(p validate.Problem) bool { return !p.Warning && !p.TooNew }
	return r.wrongTypes || len(r.unread) == 0 && slices.ContainsFunc(validate.Object(r.value, version), refuses)
}

func checkUpdate(stored, object *manifest.Object, target validate.Cluster) []fault.Fault {
	if value, _ := schema.New(object.APIVersion, object.Kind); value == nil || stored.APIVersion != object.APIVersion ||
		yamlfile.Equal(stored.Node(), object.Node()) {
		return nil
	}
	was, is := read(stored), read(object)
	if was == nil || is == nil {
		return nil
	}
	problems := validate.Update(was.value, is.value, target)
	if len(problems) == 0 || was.wasRefused(target.Version) {
		return nil
	}
	var faults []fault.Fault
	for _, problem := range problems {
		overlaps := func(unread manifest.Path) bool {
			return yamlfile.HasPrefix(unread, problem.Path) || yamlfile.HasPrefix(problem.Path, unread)
		}
		isMended := problem.UnlessNull != nil && object.Lookup(problem.UnlessNull...) != nil
		if !isMended && !slices.ContainsFunc(was.unread, overlaps) && !slices.ContainsFunc(is.unread, overlaps) {
			faults = append(faults, faultOf(object, problem))
		}
	}
	return faults
}

func faultOf(object *manifest.Object, problem validate.Problem) fault.Fault {
	path := schema.Resolve(object.Node(), problem.Path)
	f := fault.Fault{
		Rule: fault.ImmutableField, Object: object, Message: path.String() + " " + problem.Message,
		Causes: []fault.Cause{{Object: object, Path: path, Label: "the API server refuses this change"}},
	}
	if problem.Warning {
		f.Severity, f.Causes[0].Label = finding.Warning, "the API server may refuse this change"
	}
	return f
}

// findClass returns the StorageClass of a name, or the default one for nil. One that is linted replaces the inventory's.
func findClass(name *string, units []*manifest.Unit, c *cluster.Cluster) *storagev1.StorageClass {
	classes := map[string]*storagev1.StorageClass{}
	if c != nil {
		for i := range c.StorageClasses {
			class := &c.StorageClasses[i].Value
			classes[class.Name] = withKnownExpansion(class)
		}
	}
	for _, unit := range units {
		for _, object := range unit.Objects {
			if object.Kind != "StorageClass" {
				continue
			}
			delete(classes, object.Name)
			if r := read(object); r != nil && len(r.unread) == 0 {
				classes[object.Name] = r.value.(*storagev1.StorageClass)
			}
		}
	}
	if name != nil {
		return classes[*name]
	}
	var defaults []*storagev1.StorageClass
	for _, class := range classes {
		if class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
			defaults = append(defaults, class)
		}
	}
	if len(defaults) != 1 {
		return nil
	}
	return defaults[0]
}

// withKnownExpansion gives the benefit of the doubt to a class whose allowVolumeExpansion was not kept. A class that comes
// from a cluster has a creationTimestamp and a reclaimPolicy; the first release of speclint inventory wrote only the former.
func withKnownExpansion(class *storagev1.StorageClass) *storagev1.StorageClass {
	if class.CreationTimestamp.IsZero() || class.ReclaimPolicy != nil || class.AllowVolumeExpansion != nil {
		return class
	}
	class = class.DeepCopy()
	class.AllowVolumeExpansion = new(true)
	return class
}
