package workload

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/validate"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// Rules lists the rules that Build reports under.
func Rules() []string {
	return []string{fault.FieldTooNew, fault.InvalidManifest, fault.LimitRange, fault.MissingReference, fault.NotChecked,
		fault.PodSecurity, fault.QuotaExceeded}
}

// DefaultMaxReplicas is the most replicas of one workload that are placed, unless Options say otherwise.
const DefaultMaxReplicas = 200_000

// Options tune Build.
type Options struct {
	// Namespace gives the namespace of an object that states none. Without it, that is "default".
	Namespace func(*manifest.Object) string
	// Mappings describe further kinds that carry pods. They go before those that are built in.
	Mappings []Mapping
	// MaxReplicas is the most replicas of one workload that are placed; 0 is DefaultMaxReplicas.
	MaxReplicas int
	// Cache may be nil.
	Cache Cache
}

// Build reads what objects ask of c, which is nil if there is no inventory. It changes neither.
func Build(objects []*manifest.Object, c *cluster.Cluster, opts Options) *Set {
	version := validate.UnknownVersion
	if c != nil {
		version = validate.ParseVersion(c.Kubernetes)
	}
	if c == nil || c.Assumed {
		c = &cluster.Cluster{Assumed: true}
	}
	b := &builder{Options: opts, cluster: c, version: version, set: &Set{}, reported: map[report]bool{}}
	for _, object := range objects {
		b.entries = append(b.entries, b.readCached(object))
	}
	b.catalog = newCatalog(c, b.entries)
	b.set.NamespaceLabels = b.catalog.namespaceLabels()
	for _, e := range b.entries {
		b.addWorkloadsOf(e)
	}
	b.dropRepeats()
	b.orderByWave()
	b.resolveReferences()
	b.attachAutoscalers()
	b.sizeCanarySteps()
	b.checkClaims()
	for _, d := range b.workloads {
		b.admit(d)
		b.set.Workloads = append(b.set.Workloads, d.Workload)
	}
	b.allocateDevices()
	b.limitAttachments()
	b.applyQuotas()
	b.attachOperatorBudgets()
	b.attachBudgets()
	return b.set
}

type builder struct {
	Options
	cluster         *cluster.Cluster
	version         validate.Version
	catalog         *catalog
	entries         []*entry
	workloads       []*pendingWorkload
	storage         *storage
	operatorBudgets []operatorBudget
	set             *Set
	reported        map[report]bool
}

type report struct {
	object  *manifest.Object
	message string
}

// A pendingWorkload is a Workload that is still being built. Its Pod points at the spec of its template.
type pendingWorkload struct {
	*Workload
	entry    *entry
	template *corev1.PodTemplateSpec
	// claims are those that each replica has to itself.
	claims []claim
	// firstOrdinal is the number of a StatefulSet's first replica.
	firstOrdinal int
	// partial marks a pod that an operator completes, so that its security context is unknown.
	partial bool
}

func (b *builder) addWorkload(e *entry, controller Controller, template *corev1.PodTemplateSpec, specPath manifest.Path) *pendingWorkload {
	if template.Labels == nil {
		template.Labels = map[string]string{}
	}
	d := &pendingWorkload{entry: e, template: template, Workload: &Workload{
		Object: e.Object, Controller: controller, SpecPath: specPath,
		Pod:           &cluster.Pod{Namespace: e.namespace, Labels: template.Labels, Spec: &template.Spec},
		Owner:         cluster.Owner{Kind: e.Kind, Name: e.Name},
		ReplicasCause: e.field("", "spec"),
	}}
	if controller != DaemonSet {
		d.Replicas = 1
	}
	d.readHooks()
	b.workloads = append(b.workloads, d)
	return d
}

// setReplicas sets the replicas from the field at path, whose default is 1.
func (d *pendingWorkload) setReplicas(replicas *int32, path ...string) {
	if replicas != nil {
		d.Replicas = max(0, int(*replicas))
	}
	d.ReplicasCause = d.entry.field(fmt.Sprintf("asks for %d", d.Replicas), path...)
}

// leaveUnplaced keeps the workload from the checker. The first reason that is given is the one reported.
func (d *pendingWorkload) leaveUnplaced(reason string) { d.Unplaced = cmp.Or(d.Unplaced, reason) }

// maxReplicas is the number of replicas at the autoscaler's maximum.
func (d *pendingWorkload) maxReplicas() int {
	if d.Autoscaler != nil {
		return max(d.Replicas, d.Autoscaler.Max)
	}
	return d.Replicas
}

// report drops a repeat, which comes about when one object makes several workloads.
func (b *builder) report(f fault.Fault) {
	if key := (report{f.Object, f.Message}); !b.reported[key] {
		b.reported[key] = true
		b.set.Faults = append(b.set.Faults, f)
	}
}

// refuse reports that admission lets none of a workload's pods in.
func (b *builder) refuse(d *pendingWorkload, rule, message string, causes ...fault.Cause) {
	b.report(fault.Fault{Rule: rule, Object: d.Object, Message: message, Causes: causes})
	d.leaveUnplaced("admission refuses its pods")
}

func (b *builder) notChecked(object *manifest.Object, severity finding.Severity, message string, cause fault.Cause) {
	b.report(fault.Fault{Rule: fault.NotChecked, Severity: severity, Object: object, Message: message, Causes: []fault.Cause{cause}})
}

func (b *builder) namespaceOf(object *manifest.Object) string {
	if object.Namespace == "" && b.Namespace != nil {
		return cmp.Or(b.Namespace(object), metav1.NamespaceDefault)
	}
	return cmp.Or(object.Namespace, metav1.NamespaceDefault)
}

// below returns the cause that is a field under another. A place in the inventory has no fields, and stays as it is.
func below(cause fault.Cause, label string, path ...string) fault.Cause {
	cause.Label = label
	if cause.Object != nil {
		cause.Path = schema.Resolve(cause.Object.Node(), cause.Path.Field(path...))
	}
	return cause
}

// dotted is for paths that are written in this package, whose keys have no dots.
func dotted(path string) manifest.Path { return strings.Split(path, ".") }

// merged returns new labels, in which the later ones win.
func merged(earlier, later map[string]string) map[string]string {
	all := make(map[string]string, len(earlier)+len(later))
	maps.Copy(all, earlier)
	maps.Copy(all, later)
	return all
}

// mostListed is the number of names that a message spells out before it counts the rest.
const mostListed = 5
