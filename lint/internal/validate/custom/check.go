package custom

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	kinds "github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// A Request is an object on its way to the API server.
type Request struct {
	Object *manifest.Object
	// Namespace is where the object goes if it names none.
	Namespace string
	// Previous is the object that this one updates, or nil for a creation.
	Previous *manifest.Object
	// Changed says that the object is part of a change under review, so that it is worth checking at any cost.
	Changed bool
	// Unit is the one that the object is in, if that is known.
	Unit *manifest.Unit
}

// A Result is what came of one request.
type Result struct {
	Faults []fault.Fault
	// Gap says what was left unchecked, if anything.
	Gap *Gap
}

// Applies reports whether an object is a custom resource or a definition.
func Applies(object *manifest.Object) bool {
	return isDefinition(object) || isCustomGroup(kindOf(object).Group)
}

// Check returns what the API server would refuse in a custom resource or a definition.
func (d *Definitions) Check(ctx context.Context, request Request) Result {
	object := request.Object
	switch {
	case !Applies(object), object.Lookup("sops") != nil: // what is encrypted is unknown
		return Result{}
	case isDefinition(object):
		return d.registry.checkDefinition(ctx, request)
	}
	kind := kindOf(object).GroupKind()
	candidates := d.of(kind)
	if len(candidates) == 0 {
		if meant, ok := d.misspeltKind(kind); ok {
			message := fmt.Sprintf("is %s, which %s does not have; did you mean %s?", kind.Kind, kind.Group, meant)
			return Result{Faults: []fault.Fault{refusal(object, manifest.Path{"kind"}, message)}}
		}
		return Result{Gap: &Gap{reason: noDefinition, object: object}}
	}
	// Where it is unknown which of several releases of a definition the cluster has, the most lenient one decides.
	var best Result
	for i, candidate := range candidates {
		result := d.registry.checkResource(ctx, request, candidate)
		if i == 0 || result.badness() < best.badness() {
			best = result
		}
		if best.badness() == 0 {
			break
		}
	}
	return best
}

// badness orders results: no fault, then warnings only, then a gap, then errors; and fewer faults before more.
func (r Result) badness() int {
	const perGap, perError = 1 << 10, 1 << 20
	total := 0
	if r.Gap != nil {
		total = perGap
	}
	for _, f := range r.Faults {
		if f.Severity == "" {
			total += perError
		} else {
			total++
		}
	}
	return total
}

func (r *Registry) checkResource(ctx context.Context, request Request, def *definition) Result {
	object := request.Object
	version := kindOf(object).Version
	if served := def.servedVersions(); !slices.Contains(served, version) {
		if kinds.HasPlaceholder(version) {
			return Result{}
		}
		return Result{Faults: withCause([]fault.Fault{unservedVersion(object, def, served)}, def)}
	}
	s, err := r.schemaOf(def, version)
	if err != nil {
		return Result{Gap: &Gap{reason: brokenDefinition, object: object, cause: fmt.Sprintf("%s: %v", def.object.File, err)}}
	}
	now := s.decode(object, request.Namespace)
	faults := s.unknownFields(object, now.unknown)
	onCreation := s.validate(ctx, now, nil)
	if old, ok := s.storedBefore(request); ok {
		faults = append(faults, updateFaults(object, onCreation, s.validate(ctx, now, old))...)
	} else {
		faults = append(faults, refusals(object, onCreation)...)
	}
	if len(faults) > 0 && r.mayBePartial(request) {
		excuseMissingFields(faults, onCreation, object)
	}
	return Result{Faults: withCause(faults, def)}
}

// storedBefore returns the object that a request updates, as the server would read it from storage. It reports false
// for one of another version, since only the definition's conversion webhook knows how that is converted.
func (s *compiledSchema) storedBefore(request Request) (map[string]any, bool) {
	if request.Previous == nil || request.Previous.APIVersion != request.Object.APIVersion {
		return nil, false
	}
	old := s.decode(request.Previous, request.Namespace)
	return old.content, len(old.errs) == 0
}

func unservedVersion(object *manifest.Object, def *definition, served []string) fault.Fault {
	advice := "it serves none"
	if len(served) > 0 {
		advice = "use " + def.kind.Group + "/" + suggest.OneOf(served)
	}
	return refusal(object, manifest.Path{"apiVersion"}, fmt.Sprintf("is %s, which the CRD does not serve; %s", object.APIVersion, advice))
}

// withCause adds the definition to each fault as a related place.
func withCause(faults []fault.Fault, def *definition) []fault.Fault {
	for i := range faults {
		faults[i].Causes = append(faults[i].Causes, def.cause())
	}
	return faults
}

// updateFaults sorts the errors of an update. Those that a creation has too are invalid-manifest, and those that only
// the update has are immutable-field. Those that only a creation has were ratcheted, and are notes.
func updateFaults(object *manifest.Object, onCreation, onUpdate field.ErrorList) []fault.Fault {
	among := func(errs field.ErrorList, err *field.Error) bool {
		return slices.ContainsFunc(errs, func(other *field.Error) bool { return other.Error() == err.Error() })
	}
	var always, onlyUpdate, ratcheted field.ErrorList
	for _, err := range onUpdate {
		if among(onCreation, err) {
			always = append(always, err)
		} else {
			onlyUpdate = append(onlyUpdate, err)
		}
	}
	for _, err := range onCreation {
		if !among(onUpdate, err) {
			ratcheted = append(ratcheted, err)
		}
	}
	faults := refusals(object, always)
	for _, f := range refusals(object, onlyUpdate) {
		f.Rule, f.Causes[0].Label = fault.ImmutableField, "the API server refuses this change"
		f.Details = append(f.Details, "to make this change, delete the object and create it again, or give it a new name")
		faults = append(faults, f)
	}
	for _, f := range refusals(object, ratcheted) {
		f.Severity, f.Causes[0].Label = finding.Note, "a new install would be refused for this"
		f.Details = append(f.Details, "the API server accepts the update, because the stored object is already like this")
		faults = append(faults, f)
	}
	return faults
}

// unknownFields are warnings, since Helm and Argo CD apply the object without them.
func (s *compiledSchema) unknownFields(object *manifest.Object, paths []string) []fault.Fault {
	var faults []fault.Fault
	for _, written := range paths {
		path := resolve(object.Node(), written)
		if len(path) == 0 || path[0] == "status" || isUnknown(path[len(path)-1]) {
			continue
		}
		message := "is not in the CRD's schema"
		if meant, ok := suggest.Nearest(path[len(path)-1], s.propertiesAt(path[:len(path)-1])); ok {
			message += "; did you mean " + meant + "?"
		}
		f := refusal(object, path, message)
		f.Severity, f.Causes[0].Label = finding.Warning, "unknown field"
		f.Details = []string{"kubectl refuses an object with an unknown field; Helm warns, and the field has no effect"}
		faults = append(faults, f)
	}
	return faults
}
