package custom

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	schemacel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	celcommon "k8s.io/apiserver/pkg/cel/common"

	"github.com/speclint/speclint/internal/yamlfile"
	kinds "github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// This file takes a custom resource through the API server's steps: the decoder in apiextensions-apiserver's
// customresource_handler.go, and then the strategy in its registry/customresource. Those packages link etcd's client
// and every clientset, so the libraries that they call are called here, in the same order.

// A decoded resource is one that has been pruned and defaulted.
type decoded struct {
	content map[string]any
	// unknown has the paths of the fields that were pruned.
	unknown []string
	// errs keep the resource from being read at all.
	errs field.ErrorList
	meta *metav1.ObjectMeta
}

func (s *compiledSchema) decode(object *manifest.Object, namespace string) decoded {
	var d decoded
	if err := utiljson.Unmarshal(yamlfile.AppendJSON(nil, object.Node()), &d.content); err != nil {
		return decoded{errs: field.ErrorList{field.Invalid(nil, field.OmitValueType{}, err.Error())}}
	}
	if s.subresources.Status != nil {
		delete(d.content, "status")
	}
	meta, found, unknown, err := objectmeta.GetObjectMetaWithOptions(d.content, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return decoded{errs: mistypedMetadata(object, err)}
	}
	d.meta = &metav1.ObjectMeta{}
	if found {
		d.meta = meta
	}
	pruned := pruning.PruneWithOptions(d.content, s.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(d.content, s.structure)
	invalid, embedded := objectmeta.CoerceWithOptions(nil, d.content, s.structure, false,
		objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if invalid != nil {
		d.errs = append(d.errs, invalid)
	}
	d.unknown = slices.Concat(unknown, pruned, embedded)
	s.completeMetadata(d.meta, namespace)
	if err := objectmeta.SetObjectMeta(d.content, d.meta); err != nil {
		d.errs = append(d.errs, field.Invalid(field.NewPath("metadata"), field.OmitValueType{}, err.Error()))
	}
	defaulting.Default(d.content, s.structure)
	return d
}

// completeMetadata sets what the server sets before it validates.
func (s *compiledSchema) completeMetadata(meta *metav1.ObjectMeta, namespace string) {
	if s.namespaced {
		meta.Namespace = cmp.Or(meta.Namespace, namespace, metav1.NamespaceDefault)
	} else {
		meta.Namespace = ""
	}
	if meta.Name == "" && meta.GenerateName != "" {
		const longestPrefix, suffix = 58, "x7k2p"
		meta.Name = meta.GenerateName[:min(len(meta.GenerateName), longestPrefix)] + suffix
	}
	meta.Generation, meta.ManagedFields = 1, nil
}

// mistypedMetadata names the fields that kept the metadata from being decoded, which the server's error does not.
func mistypedMetadata(object *manifest.Object, cause error) field.ErrorList {
	var errs field.ErrorList
	for _, m := range kinds.Decode(object.Lookup("metadata"), &metav1.ObjectMeta{}) {
		if m.Kind == kinds.WrongType || m.Kind == kinds.Placeholder {
			path := manifest.Path{"metadata"}.Field(m.Path...)
			errs = append(errs, worded(field.NewPath(path.String()), m.Message))
		}
	}
	if len(errs) == 0 {
		errs = append(errs, field.Invalid(field.NewPath("metadata"), field.OmitValueType{}, cause.Error()))
	}
	return errs
}

// validate returns the server's errors for a creation, or for an update if old is not nil. An update is ratcheted:
// a value that has not changed need not meet the schema.
func (s *compiledSchema) validate(ctx context.Context, d decoded, old map[string]any) field.ErrorList {
	if len(d.errs) > 0 {
		return d.errs
	}
	errs := apivalidation.ValidateObjectMeta(d.meta, s.namespaced, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	var (
		oldSelf     any
		ruleOptions []schemacel.Option
	)
	if old == nil {
		errs = append(errs, schemavalidation.ValidateCustomResource(nil, d.content, s.validator)...)
	} else {
		pair := celcommon.NewCorrelatedObject(d.content, old, &model.Structural{Structural: s.structure})
		errs = append(errs,
			schemavalidation.ValidateCustomResourceUpdate(nil, d.content, old, s.validator, schemavalidation.WithRatcheting(pair))...)
		oldSelf, ruleOptions = old, []schemacel.Option{schemacel.WithRatcheting(pair)}
	}
	errs = append(errs, s.validateScale(d.content)...)
	errs = append(errs, objectmeta.Validate(ctx, nil, d.content, s.structure, false)...)
	if old == nil || len(listtype.ValidateListSetsAndMaps(nil, s.structure, old)) == 0 {
		errs = append(errs, listtype.ValidateListSetsAndMaps(nil, s.structure, d.content)...)
	}
	if s.rules != nil && !slices.ContainsFunc(errs, stopsRules) {
		broken, _ := s.rules.Validate(ctx, nil, s.structure, d.content, oldSelf, celconfig.RuntimeCELCostBudget, ruleOptions...)
		errs = append(errs, broken.WithOrigin(ruleOrigin)...)
	}
	return errs
}

// stopsRules reports whether an error keeps the server from running CEL rules, which assume the schema's types and sizes.
func stopsRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeRequired, field.ErrorTypeTypeInvalid, field.ErrorTypeNotSupported, field.ErrorTypeTooLong, field.ErrorTypeTooMany,
	}, err.Type)
}

// validateScale checks the field that the scale subresource reads the replicas from.
func (s *compiledSchema) validateScale(content map[string]any) field.ErrorList {
	if s.subresources.Scale == nil {
		return nil
	}
	path := strings.TrimPrefix(s.subresources.Scale.SpecReplicasPath, ".")
	replicas, _, err := unstructured.NestedInt64(content, strings.Split(path, ".")...)
	if err == nil && replicas >= 0 && replicas <= math.MaxInt32 {
		return nil
	}
	return field.ErrorList{field.Invalid(field.NewPath(path), field.OmitValueType{}, "must be a whole number from 0 to 2147483647")}
}

// propertiesAt returns the names of the fields that the schema has for the mapping at path.
func (s *compiledSchema) propertiesAt(path manifest.Path) []string {
	if slices.Equal(path, manifest.Path{"metadata"}) {
		return []string{"annotations", "finalizers", "generateName", "labels", "name", "namespace", "ownerReferences"}
	}
	at := s.structure
	for _, key := range path {
		property, named := at.Properties[key]
		switch {
		case named:
			at = &property
		case at.Items != nil:
			at = at.Items
		case at.AdditionalProperties != nil && at.AdditionalProperties.Structural != nil:
			at = at.AdditionalProperties.Structural
		default:
			return nil
		}
	}
	return slices.Sorted(maps.Keys(at.Properties))
}
