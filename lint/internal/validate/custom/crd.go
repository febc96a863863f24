package custom

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	kinds "github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

const (
	// generatorAnnotation marks a definition that controller-gen wrote.
	generatorAnnotation = "controller-gen.kubebuilder.io/version"
	// largestValidated is the size past which a definition's schemas are taken as generated, whatever wrote them.
	largestValidated = 128 << 10
)

// isCostly reports whether a definition is large and generated. Validating the schemas of those would take longer
// than all the rest of a typical run, and they come from an operator's release, where they have been installed.
func (d *definition) isCostly() bool {
	generated := yamlfile.Lookup(d.outline, "metadata", "annotations", generatorAnnotation) != nil
	return d.text != "" && (generated || len(d.text) > largestValidated)
}

// checkDefinition returns what the API server would refuse in a CustomResourceDefinition.
func (r *Registry) checkDefinition(ctx context.Context, request Request) Result {
	object := request.Object
	if isFragment(object) {
		return Result{}
	}
	def := newDefinition(object)
	var previous *definition
	if request.Previous != nil && isDefinition(request.Previous) && !isFragment(request.Previous) {
		previous = newDefinition(request.Previous)
	}
	if previous != nil && previous.digest() == def.digest() {
		previous, request.Changed = nil, false
	}
	if def.isCostly() && !request.Changed {
		errs := slices.DeleteFunc(validateDefinition(ctx, def.withBlankSchemas(), nil), isAboutSchema)
		return Result{Faults: definitionFaults(def, errs, nil), Gap: &Gap{reason: schemaTooCostly, object: object}}
	}
	if previous == nil {
		errs := once(&r.verdicts, def.digest(), func() field.ErrorList { return validateDefinition(ctx, def.withSchemas(), nil) })
		return Result{Faults: definitionFaults(def, errs, nil)}
	}
	content := def.withSchemas()
	onCreation, onUpdate := validateDefinition(ctx, content, nil), validateDefinition(ctx, content, previous.withSchemas())
	return Result{Faults: definitionFaults(def, onCreation, &onUpdate)}
}

// withBlankSchemas returns the definition with a schema that allows anything in place of each of its own.
func (d *definition) withBlankSchemas() *yaml.Node {
	blank, _ := yamlfile.NodeOf(map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true})
	content := d.outline
	for i := range d.versions() {
		content = yamlfile.With(content, manifest.Path{"spec", "versions"}.Index(i).Field("schema", crd.SchemaKey), blank)
	}
	return content
}

// isAboutSchema reports whether an error may only come from leaving the schemas out.
func isAboutSchema(err *field.Error) bool {
	return strings.Contains(err.Field, crd.SchemaKey) || strings.Contains(err.Field, "selectableFields")
}

// validateDefinition returns the server's errors for a creation, or for an update if old is not nil.
func validateDefinition(ctx context.Context, content, old *yaml.Node) field.ErrorList {
	now, errs := decodeDefinition(content)
	if now == nil {
		return errs
	}
	var before *apiextensions.CustomResourceDefinition
	if old != nil {
		before, _ = decodeDefinition(old)
	}
	if before == nil {
		return append(errs, crdvalidation.ValidateCustomResourceDefinition(ctx, now)...)
	}
	// The stored definition has been established, and its storage version stays listed until objects are migrated from it.
	before.ResourceVersion, now.ResourceVersion = "1", "1"
	apiextensions.SetCRDCondition(before, apiextensions.CustomResourceDefinitionCondition{
		Type: apiextensions.Established, Status: apiextensions.ConditionTrue,
	})
	stored := slices.Concat(before.Status.StoredVersions, now.Status.StoredVersions)
	now.Status = before.Status
	now.Status.StoredVersions = slices.Compact(stored)
	return append(errs, crdvalidation.ValidateCustomResourceDefinitionUpdate(ctx, now, before)...)
}

// decodeDefinition returns a definition with its defaults, as the server validates it. The errors are for unknown
// fields, or else for what kept it from being read, and the definition is then nil.
func decodeDefinition(content *yaml.Node) (*apiextensions.CustomResourceDefinition, field.ErrorList) {
	var (
		written apiextensionsv1.CustomResourceDefinition
		errs    field.ErrorList
	)
	unknown, err := strictjson.UnmarshalStrict(yamlfile.AppendJSON(nil, yamlfile.With(content, []string{"status"}, nil)), &written)
	if err != nil {
		return nil, mistypedDefinition(content, err)
	}
	for _, cause := range unknown {
		if located, ok := errors.AsType[strictjson.FieldError](cause); ok {
			errs = append(errs, worded(field.NewPath(located.FieldPath()), "is not a field of a CRD").WithOrigin(unknownOrigin))
		}
	}
	// The server clears the namespace of a cluster-scoped object. The defaults list the storage version as stored.
	written.Namespace, written.ManagedFields = "", nil
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(&written)
	var def apiextensions.CustomResourceDefinition
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, &def,
		nil); err != nil {
		return nil, field.ErrorList{field.Invalid(field.NewPath("spec"), field.OmitValueType{}, err.Error())}
	}
	return &def, errs
}

// mistypedDefinition names the fields that kept a definition from being decoded.
func mistypedDefinition(content *yaml.Node, cause error) field.ErrorList {
	var errs field.ErrorList
	for _, m := range kinds.Decode(content, &apiextensionsv1.CustomResourceDefinition{}) {
		if m.Kind == kinds.WrongType || m.Kind == kinds.Placeholder {
			errs = append(errs, worded(field.NewPath(m.Path.String()), m.Message))
		}
	}
	if len(errs) == 0 {
		errs = append(errs, field.Invalid(field.NewPath("spec"), field.OmitValueType{}, cause.Error()))
	}
	return errs
}

// definitionFaults words the errors of a creation, or those of an update if onUpdate is not nil.
func definitionFaults(def *definition, onCreation field.ErrorList, onUpdate *field.ErrorList) []fault.Fault {
	if onUpdate == nil {
		return refusals(def.object, asWritten(onCreation))
	}
	return updateFaults(def.object, asWritten(onCreation), asWritten(*onUpdate))
}

// asWritten moves errors from the fields of the server's internal type to those of apiextensions.k8s.io/v1. Where all
// versions agree on a schema or on columns, the internal type has them once, directly under spec.
func asWritten(errs field.ErrorList) field.ErrorList {
	moved := strings.NewReplacer(
		"spec.validation", "spec.versions[0].schema",
		"spec.subresources", "spec.versions[0].subresources",
		"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns",
		"spec.selectableFields", "spec.versions[0].selectableFields",
		"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
		"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions",
		".JSONPath", ".jsonPath",
	)
	hasVersionError := slices.ContainsFunc(errs, func(err *field.Error) bool { return strings.HasPrefix(err.Field, "spec.versions") })
	var written field.ErrorList
	for _, err := range errs {
		copied := *err
		switch stored := strings.HasPrefix(err.Field, "status.storedVersions"); {
		case err.Origin == unknownOrigin:
		case err.Field == "spec.version", stored && hasVersionError: // these repeat an error in spec.versions
			continue
		case stored:
			copied = *worded(field.NewPath("spec", "versions"), fmt.Sprintf(
				"no longer has %v, in which objects are stored; keep it until they are migrated and status.storedVersions drops it",
				err.BadValue))
		default:
			copied.Field = moved.Replace(err.Field)
		}
		written = append(written, &copied)
	}
	return written
}
