package gatekeeper

import (
	"cmp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/policy/rego"
	"github.com/speclint/speclint/render/manifest"
)

// A match is a constraint's spec.match. An object must meet all that it states.
type match struct {
	Kinds              []matchKinds          `json:"kinds"`
	Scope              string                `json:"scope"`
	Namespaces         []string              `json:"namespaces"`
	ExcludedNamespaces []string              `json:"excludedNamespaces"`
	LabelSelector      *metav1.LabelSelector `json:"labelSelector"`
	NamespaceSelector  *metav1.LabelSelector `json:"namespaceSelector"`
	Name               string                `json:"name"`
	// Source is Original or Generated to leave out the pods that workloads make, or all but them.
	Source string `json:"source"`

	byLabels, byNamespaceLabels labels.Selector
}

type matchKinds struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
}

func readMatch(d yamlfile.Document) (*match, error) {
	m := &match{}
	if mismatches := yamlfile.DecodeObject(d.Root, []string{"spec", "match"}, m); len(mismatches) > 0 {
		return nil, fault.ErrorAt(manifest.Span(d.Locate(mismatches[0].Path...)), "%s", mismatches[0].Cause)
	}
	var err error
	if m.byLabels, err = selectorOf(m.LabelSelector); err != nil {
		return nil, fault.ErrorAt(manifest.Span(d.LocateKey("spec", "match", "labelSelector")), "%w", err)
	}
	if m.byNamespaceLabels, err = selectorOf(m.NamespaceSelector); err != nil {
		return nil, fault.ErrorAt(manifest.Span(d.LocateKey("spec", "match", "namespaceSelector")), "%w", err)
	}
	return m, nil
}

func selectorOf(selector *metav1.LabelSelector) (labels.Selector, error) {
	if selector == nil {
		return labels.Everything(), nil
	}
	return metav1.LabelSelectorAsSelector(selector)
}

func (m *match) hasKind(t policy.Type) bool {
	group, _ := t.GroupVersion()
	allows := func(list []string, value string) bool {
		return len(list) == 0 || slices.Contains(list, "*") || slices.Contains(list, value)
	}
	return len(m.Kinds) == 0 || slices.ContainsFunc(m.Kinds, func(k matchKinds) bool {
		return allows(k.APIGroups, group) && allows(k.Kinds, t.Kind)
	})
}

func (m *match) matches(r *review, u *unit) bool {
	namespaced := r.namespace != ""
	switch {
	case !m.hasKind(r.Type),
		m.Source == "Original" && r.generated, m.Source == "Generated" && !r.generated,
		m.Scope == "Cluster" && namespaced, m.Scope == "Namespaced" && !namespaced,
		m.Name != "" && !wildcard(m.Name, cmp.Or(r.name, rego.Text(r.object, "metadata", "generateName"))):
		return false
	}
	return m.byLabels.Matches(labelsOf(r.object)) && m.matchesNamespace(r, u)
}

func labelsOf(object *ast.Term) labels.Set {
	set := labels.Set{}
	rego.EachField(rego.Field(object, "metadata", "labels"), func(key, value *ast.Term) { set[rego.Text(key)] = rego.Text(value) })
	return set
}

// matchesNamespace takes a Namespace to be in itself, and lets other cluster-scoped objects pass.
func (m *match) matchesNamespace(r *review, u *unit) bool {
	namespace := r.namespace
	if kind := r.Type; kind.Name() == "Namespace" {
		namespace = r.name
	}
	if namespace == "" {
		return true
	}
	covers := func(pattern string) bool { return wildcard(pattern, namespace) }
	if len(m.Namespaces) > 0 && !slices.ContainsFunc(m.Namespaces, covers) || slices.ContainsFunc(m.ExcludedNamespaces, covers) {
		return false
	}
	return m.NamespaceSelector == nil || m.byNamespaceLabels.Matches(labelsOf(u.namespaceObject(namespace)))
}

// wildcard matches Gatekeeper's patterns, which may start or end with a star.
func wildcard(pattern, name string) bool {
	rest, anyStart := strings.CutPrefix(pattern, "*")
	rest, anyEnd := strings.CutSuffix(rest, "*")
	switch {
	case anyStart && anyEnd:
		return strings.Contains(name, rest)
	case anyStart:
		return strings.HasSuffix(name, rest)
	case anyEnd:
		return strings.HasPrefix(name, rest)
	}
	return name == rest
}
