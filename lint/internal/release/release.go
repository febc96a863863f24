// Package release finds what makes Helm, Argo CD or Flux fail though every object is valid: an object with two owners,
// a hook or sync wave that waits for something made after it, and a release too large for Helm to store.
package release

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// Input is the units that are installed in one cluster.
type Input struct {
	Units []*manifest.Unit
	// Deployed says that the units are known to be installed: they are a target's or an environment's. If not, the one
	// unit is linted alone, and may be deployed by any tool.
	Deployed bool
	// Namespace returns the namespace that an object goes to, or "" if it is cluster-scoped.
	Namespace func(*manifest.Object) string
	// Earlier has the objects of the revision that is being replaced. It is nil if there is none to compare with.
	Earlier []*manifest.Object
}

// An identity is what makes two objects the same one to the API server.
type identity struct{ group, kind, namespace, name string }

func (in Input) identityOf(object *manifest.Object) identity {
	return identity{group: groupOf(object), kind: object.Kind, namespace: in.Namespace(object), name: object.Name}
}

func groupOf(object *manifest.Object) string {
	return schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).Group
}

// installedByHelm reports whether a unit is known to be installed as a Helm release. Argo CD only renders with Helm,
// and the root of an environment may be deployed by anything.
func installedByHelm(unit *manifest.Unit, deployed bool) bool {
	isRoot := unit.Environment != "" && unit.Release == ""
	return deployed && unit.Kind == manifest.Chart && unit.Tool != manifest.ArgoCD && !isRoot
}

// SizeProblem returns a release-too-large problem as it applies to its unit, or false if it does not apply.
// Rendering reports the size of every chart's record, though only Helm keeps one.
func SizeProblem(unit *manifest.Unit, deployed bool, problem manifest.Problem) (manifest.Problem, bool) {
	problem.Warning = problem.Warning || !installedByHelm(unit, deployed)
	return problem, unit.Kind == manifest.Chart && unit.Tool != manifest.ArgoCD
}

func annotation(object *manifest.Object, key string) string {
	return yamlfile.String(object.Lookup("metadata", "annotations", key))
}

// inCRDsDirectory reports whether an object comes from a chart's crds directory. Helm installs those before any hook,
// and passes over one that exists.
func inCRDsDirectory(object *manifest.Object, unit *manifest.Unit) bool {
	if unit.Kind != manifest.Chart || object.Kind != crd.Kind {
		return false
	}
	// The files of a chart that is pulled are all shown at the line that asks for it.
	return !strings.Contains("/"+object.File, "/templates/")
}
