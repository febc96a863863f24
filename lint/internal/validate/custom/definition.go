package custom

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	schemacel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	openapi "k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A definition is a CustomResourceDefinition. Its schemas are not parsed until a resource needs them.
type definition struct {
	object *manifest.Object
	// outline is the object less the schemas of a large definition, and text is then the whole as it was written.
	outline *yaml.Node
	text    string

	kind       schema.GroupKind
	plural     string
	namespaced bool
	// digest is the same for copies of a definition.
	digest func() digest
}

type digest [sha256.Size]byte

func isDefinition(object *manifest.Object) bool {
	return object.Kind == crd.Kind && object.APIVersion == apiextensionsv1.SchemeGroupVersion.String()
}

// isFragment reports whether a definition is only a patch for one, such as those that kubebuilder writes.
func isFragment(object *manifest.Object) bool {
	return object.Lookup("spec", "group") == nil && object.Lookup("spec", "names") == nil
}

func newDefinition(object *manifest.Object) *definition {
	d := &definition{object: object}
	d.outline, d.text = object.Outline()
	spec := yamlfile.Lookup(d.outline, "spec")
	d.kind = schema.GroupKind{Group: yamlfile.String(spec, "group"), Kind: yamlfile.String(spec, "names", "kind")}
	d.plural = yamlfile.String(spec, "names", "plural")
	d.namespaced = yamlfile.String(spec, "scope") != string(apiextensionsv1.ClusterScoped)
	d.digest = sync.OnceValue(func() digest {
		sum := sha256.New()
		sum.Write(yamlfile.AppendJSON(nil, d.outline))
		_, _ = io.WriteString(sum, d.text) // a hash takes all that it is given
		return digest(sum.Sum(nil))
	})
	return d
}

// versions returns the entries of spec.versions, perhaps without their schemas.
func (d *definition) versions() []*yaml.Node {
	return yamlfile.Items(yamlfile.Lookup(d.outline, "spec", "versions"))
}

func (d *definition) servedVersions() []string {
	var names []string
	for _, version := range d.versions() {
		if yamlfile.String(version, "served") == "true" {
			names = append(names, yamlfile.String(version, "name"))
		}
	}
	return names
}

// withSchemas returns the definition's content, schemas included. A large one is parsed afresh and without its
// descriptions: they are most of its bytes, and the object would keep the parsed whole for the rest of the run.
func (d *definition) withSchemas() *yaml.Node {
	if d.text == "" {
		return d.outline
	}
	short, _ := crd.ReplaceSchemas(d.text, crd.WithoutDescriptions)
	documents, err := yamlfile.Parse(d.object.File, []byte(short), yamlfile.Limits{})
	if err != nil || len(documents) != 1 {
		return d.object.Node()
	}
	content := d.outline
	for _, key := range []string{"versions", "validation"} {
		if part := yamlfile.Lookup(documents[0].Root, "spec", key); part != nil {
			content = yamlfile.With(content, []string{"spec", key}, part)
		}
	}
	return content
}

// cause returns the definition as a place that has a part in a fault.
func (d *definition) cause() fault.Cause {
	// A span, unlike a field of an object, never becomes the finding's primary location.
	return fault.Cause{At: d.object.Locate(manifest.Path{"metadata", "name"}).Span, Label: "the CRD that it is checked against"}
}

// A compiledSchema validates the resources of one version of a definition.
type compiledSchema struct {
	namespaced   bool
	subresources apiextensionsv1.CustomResourceSubresources
	structure    *structural.Structural
	validator    schemavalidation.SchemaValidator
	// rules is nil for a schema that has no x-kubernetes-validations.
	rules *schemacel.Validator
}

type schemaKey struct {
	digest  digest
	version string
}

// schemaOf compiles one version of a definition, unless a copy of it has been compiled before.
func (r *Registry) schemaOf(d *definition, version string) (*compiledSchema, error) {
	type outcome struct {
		schema *compiledSchema
		err    error
	}
	o := once(&r.schemas, schemaKey{d.digest(), version}, func() outcome {
		s, err := d.compile(version)
		return outcome{s, err}
	})
	return o.schema, o.err
}

func (d *definition) compile(name string) (*compiledSchema, error) {
	versions := yamlfile.Items(yamlfile.Lookup(d.withSchemas(), "spec", "versions"))
	i := slices.IndexFunc(versions, func(version *yaml.Node) bool { return yamlfile.String(version, "name") == name })
	if i < 0 {
		return nil, fmt.Errorf("it has no version %s", name)
	}
	var version apiextensionsv1.CustomResourceDefinitionVersion
	if err := utiljson.Unmarshal(yamlfile.AppendJSON(nil, versions[i]), &version); err != nil {
		return nil, err
	}
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil, fmt.Errorf("its version %s has no schema", name)
	}
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(
		version.Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return nil, err
	}
	s := &compiledSchema{namespaced: d.namespaced,
		subresources: ptr.Deref(version.Subresources, apiextensionsv1.CustomResourceSubresources{})}
	var err error
	if s.structure, err = structural.NewStructural(&props); err != nil {
		return nil, err
	}
	// Pruning and CEL rely on a structural schema, and the API server stores no other.
	if errs := structural.ValidateStructural(nil, s.structure); len(errs) > 0 {
		return nil, fmt.Errorf("its schema is not structural: %w", errs[0])
	}
	if err := defaulting.PruneDefaults(s.structure); err != nil {
		return nil, err
	}
	if s.validator, err = newValidator(&props); err != nil {
		return nil, err
	}
	s.rules = schemacel.NewValidator(s.structure, true, celconfig.PerCallLimit)
	return s, nil
}

// newValidator returns the API server's validator for a schema, less its check of a number's format, such as int32.
// Kubernetes 1.34 accepts a number that does not fit its format.
func newValidator(props *apiextensions.JSONSchemaProps) (schemavalidation.SchemaValidator, error) {
	var converted openapi.Schema
	err := schemavalidation.ConvertJSONSchemaPropsWithPostProcess(props, &converted, func(s *openapi.Schema) error {
		if s.Type.Contains("integer") || s.Type.Contains("number") {
			s.Format = ""
		}
		return schemavalidation.StripUnsupportedFormatsPostProcess(s)
	})
	return schemavalidation.NewSchemaValidatorFromOpenAPI(&converted), err
}
