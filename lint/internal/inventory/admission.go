package inventory

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
	"github.com/speclint/speclint/render/manifest"
)

// A wholeObject is an object that is kept with all its fields, as text that holds on to nothing of its piece.
type wholeObject struct {
	kind, text string
	at         manifest.Span
}

// Locate implements manifest.Tracer. Every field is shown at the object's name.
func (w wholeObject) Locate(manifest.Path) manifest.Origin { return manifest.Origin{Span: w.at} }

// Edit implements manifest.Tracer. An inventory is never edited.
func (wholeObject) Edit(manifest.Path, any) ([]manifest.Edit, bool) { return nil, false }

// keepWhole returns an object less what the API server adds to it.
func keepWhole(o source.Object, kind string) wholeObject {
	content := yamlfile.With(o.Root, []string{"kind"}, &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: kind})
	content = yamlfile.With(content, []string{"status"}, nil)
	for _, key := range []string{"managedFields", "uid", "resourceVersion", "generation", "creationTimestamp", "ownerReferences"} {
		content = yamlfile.With(content, []string{"metadata", key}, nil)
	}
	content = yamlfile.With(content, []string{"metadata", "annotations", corev1.LastAppliedConfigAnnotation}, nil)
	return wholeObject{kind: kind, text: yamlfile.Format(content), at: o.Span("metadata", "name")}
}

func (w wholeObject) parse() (*manifest.Object, error) {
	objects, problems := manifest.Read(w.at.File, w.text, manifest.Limits{})
	if len(problems) > 0 {
		return nil, source.ErrorAt(w.at, "%s", problems[0].Message)
	}
	// The text is only this object's, so the tracer need not keep it.
	return objects[0].TracedBy(wholeObject{at: w.at}), nil
}

// readAdmission reads a definition, a policy or a ConfigMap, which is the usual kind of a policy's params.
func readAdmission(o source.Object, kind string) (step, error) {
	object, err := keepWhole(o, kind).parse()
	if err != nil {
		return nil, err
	}
	at := o.Span("metadata", "name")
	return func(b *builder) error {
		if first, err := b.isFirst(source.Identity{Kind: kind, Namespace: object.Namespace, Name: object.Name}, at); !first {
			return err
		}
		b.Admission = append(b.Admission, object)
		return nil
	}, nil
}

// A possibleParam is a custom resource, which is of use only if some policy turns out to take that kind as its params.
type possibleParam struct {
	wholeObject
	ignore step
}

// addParams keeps the custom resources that policies take as params, and notes the others as ignored.
func (b *builder) addParams() error {
	wanted := map[string]bool{}
	for _, object := range b.Admission {
		wanted[yamlfile.String(object.Lookup("spec", "paramKind", "kind"))] = true
	}
	for _, param := range b.possibleParams {
		if !wanted[param.kind] {
			if err := param.ignore(b); err != nil {
				return err
			}
			continue
		}
		object, err := param.parse()
		if err != nil {
			return err
		}
		b.Admission = append(b.Admission, object)
	}
	return nil
}

// readOther reads an object of a kind that has no bearing on placement.
func readOther(o source.Object, kind, version string) (step, error) {
	group := source.GroupOf(version)
	isDefinition := group == "apiextensions.k8s.io" && kind == crd.Kind
	if isDefinition || cluster.IsAdmissionPolicy(version, kind) || version == "v1" && kind == "ConfigMap" {
		return readAdmission(o, kind)
	}
	ignore, err := unknownKind(o, kind, version)
	if err != nil || !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") {
		return ignore, err
	}
	param := possibleParam{keepWhole(o, kind), ignore}
	return func(b *builder) error {
		b.possibleParams = append(b.possibleParams, param)
		return nil
	}, nil
}
