package workload

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// An entry is a linted object, with what has been read from it.
type entry struct {
	*manifest.Object
	namespace string
	// value is nil for a kind that is not built in.
	value metav1.Object
	// lax marks an object whose faults are not for this package to report: its API version is a beta, or it is encrypted.
	lax     bool
	refused bool
	// validated marks an object that has been checked whole, with the pods that it makes.
	validated bool
	// unreadFields are the fields that were left unset because they could not be read.
	unreadFields []manifest.Path
	placeholders []placeholder
}

// A placeholder is a field whose value another tool fills in later, such as ${IMAGE}.
type placeholder struct {
	schema.Mismatch
	// role is the path that the field would have in a built-in kind, from the first key that says what it is for.
	role manifest.Path
	// object has the field. It may be a custom resource that the entry inherits from.
	object *manifest.Object
}

func (e *entry) field(label string, path ...string) fault.Cause {
	return below(fault.Cause{Object: e.Object}, label, path...)
}

func (e *entry) text(path ...string) string { return yamlfile.String(e.Lookup(path...)) }

func (e *entry) has(path ...string) bool { return !yamlfile.IsNull(e.Lookup(path...)) }

func (e *entry) group() string {
	if group, _, ok := strings.Cut(e.APIVersion, "/"); ok {
		return group
	}
	return ""
}

func (b *builder) read(object *manifest.Object) *entry {
	e := &entry{Object: object, namespace: b.namespaceOf(object)}
	b.validateAPI(e)
	value, exact := schema.New(object.APIVersion, object.Kind)
	if value == nil {
		if field, message := schema.Misnamed(object.APIVersion, object.Kind); field != "" {
			b.invalid(e, e.field("", field), message)
		}
		return e
	}
	e.value, e.lax = value, !exact || e.has("sops")
	b.decode(e, nil, nil, value)
	b.validateObject(e)
	return e
}

// decode reads the field at path, and reports what does not fit. role is the field's path in a built-in kind.
func (b *builder) decode(e *entry, path, role manifest.Path, into any) {
	for _, m := range schema.Decode(e.Lookup(path...), into) {
		b.noteMismatch(e, m, fault.Cause{Object: e.Object, Path: path.Field(m.Path...)}, role.Field(m.Path...))
	}
}

// noteMismatch records or reports a field that does not fit its type. cause is where the field is written.
func (b *builder) noteMismatch(e *entry, m schema.Mismatch, cause fault.Cause, role manifest.Path) {
	m.Path = cause.Path
	if m.Kind == schema.Placeholder || m.Kind == schema.WrongType {
		e.unreadFields = append(e.unreadFields, m.Path)
	}
	switch {
	case m.Kind == schema.Placeholder || m.Kind == schema.PlaceholderInText:
		e.placeholders = append(e.placeholders, placeholder{m, role, cause.Object})
	case e.lax:
	case m.Kind == schema.WrongType:
		b.invalid(e, cause, m.Message)
	case yamlfile.HasPrefix(m.Path, manifest.Path{"status"}): // the server's to write, and ignored when applied
	default:
		b.unknownField(e, cause, m.Message)
	}
}

// unknownField is a warning, since Helm and Argo CD apply the object without the field. It is then placed that way.
func (b *builder) unknownField(e *entry, cause fault.Cause, message string) {
	if cause.Path[len(cause.Path)-1] == "requiredDuringSchedulingRequiredDuringExecution" {
		b.invalid(e, cause, "was never implemented; use requiredDuringSchedulingIgnoredDuringExecution")
		return
	}
	cause.Label = "unknown field"
	b.report(fault.Fault{
		Rule: fault.InvalidManifest, Severity: finding.Warning, Object: e.Object, Causes: []fault.Cause{cause},
		Message: shortPath(cause.Path) + " " + message,
		Details: []string{"kubectl refuses an object with an unknown field; Helm warns, and the field has no effect"},
	})
}

func (b *builder) invalid(e *entry, cause fault.Cause, message string) {
	e.refused = true
	cause.Label = cmp.Or(cause.Label, "the API server refuses this")
	b.report(fault.Fault{Rule: fault.InvalidManifest, Object: e.Object, Message: shortPath(cause.Path) + " " + message,
		Causes: []fault.Cause{cause}})
}

// shortPath prints a path without the keys that lead to the pod's spec, since a finding shows the line too.
func shortPath(path manifest.Path) string {
	for i := range len(path) - 2 {
		if path[i] == "template" && path[i+1] == "spec" {
			return path[i+2:].String()
		}
	}
	return path.String()
}
