package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/internal/podmap"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload/operator"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// A Mapping says which pods a kind of custom resource makes.
type Mapping = podmap.Kind

// custom adds the workloads of a kind that is not built in. If it has no mapping but evidently carries pods, it says so.
func (b *builder) custom(e *entry) {
	mapping := operator.Find(b.Mappings, e.group(), e.Kind)
	switch {
	case mapping != nil:
		b.addOperatorPods(e, mapping)
	case e.Kind == "Rollout" && e.group() == "argoproj.io":
		b.argoRollout(e)
	case !e.refused:
		b.reportUnknownKind(e)
	}
}

func (b *builder) reportUnknownKind(e *entry) {
	guess, carriesPods := operator.Detect(e.Object, e.group())
	if !carriesPods {
		return
	}
	details := []string{"start from kinds: [" + guess.Mapping + "]"}
	if guess.LacksCount {
		details = append(details, "add replicas with the path of the number of pods; without it, one pod is placed")
	}
	b.report(fault.Fault{
		Rule: fault.NotChecked, Unchecked: true, Object: e.Object,
		Message: "not placed: its kind is not known; map it under kinds in the configuration",
		Causes:  []fault.Cause{e.field("", "kind"), e.field("belongs to a pod", guess.Evidence...)},
		Details: append(details, "if it makes no pods, give its entry no-pods: true"),
	})
}

func (b *builder) addOperatorPods(e *entry, mapping *Mapping) {
	var parent *manifest.Object
	groups := operator.Groups(mapping, e.Object, e.namespace, func(kind, name string) *manifest.Object {
		parent = b.findParent(e, kind, name)
		return parent
	})
	for _, group := range groups {
		// Each group has its own record of what could not be read, so that a placeholder in one does not hide the others.
		own := *e
		own.placeholders, own.unreadFields = slices.Clip(e.placeholders), slices.Clip(e.unreadFields)
		d := b.addOperatorGroup(&own, group)
		d.Parent = parent
		if len(groups) > 1 {
			d.Group = group.Name
		}
	}
}

// findParent returns the linted resource that has e's API group, and its namespace unless the kind is cluster-wide.
func (b *builder) findParent(e *entry, kind, name string) *manifest.Object {
	for _, other := range slices.Backward(b.entries) {
		if other.Kind == kind && other.Name == name && other.group() == e.group() &&
			(other.namespace == e.namespace || strings.HasPrefix(kind, "Cluster") && other.Namespace == "") {
			return other.Object
		}
	}
	return nil
}

func controllerLike(kind string) Controller {
	switch kind {
	case "StatefulSet":
		return StatefulSet
	case "DaemonSet":
		return DaemonSet
	case "ReplicaSet":
		return ReplicaSet
	case "Job", "CronJob":
		return Job
	case "Pod":
		return Pod
	}
	return Deployment
}

func (b *builder) addOperatorGroup(e *entry, g *operator.Group) *pendingWorkload {
	specPath := g.At.Path
	if at := g.Pod.Locate("spec"); at.Object == e.Object && !at.Derived {
		specPath = at.Path
	}
	template := &corev1.PodTemplateSpec{}
	if g.Problem == nil {
		b.decodeMapped(e, g, g.Pod, manifest.Path{"template"}, template)
	}
	d := b.addWorkload(e, controllerLike(g.Like), template, specPath)
	d.mapped, d.partial, d.ReplicasCause = g.Pod, g.Partial, causeOf(g, g.At)
	if g.Like == "CronJob" && d.Phase == Release {
		d.Phase = Beside
	}
	if kind, name, ok := strings.Cut(g.Owner, "/"); ok {
		d.Owner, d.OtherOwners = cluster.Owner{Kind: kind, Name: name}, []cluster.Owner{d.Owner}
	}
	b.findRunningPods(d, g.Selector)
	if g.Problem != nil {
		b.reportProblem(e, g, "not placed: ", *g.Problem)
		d.leaveUnplaced(g.Problem.Message)
		return d
	}
	for _, problem := range g.Unmatched {
		b.reportProblem(e, g, "not checked in full: ", problem)
		d.assume("the mapping of its kind is right, though one of its paths matches nothing")
	}
	if g.MissingParent != nil {
		b.doWithoutParent(d, g)
	}
	if g.Partial {
		keepSchedulingFields(d.Pod.Spec)
	}
	d.Ordered = d.Controller == StatefulSet && ptr.Deref(g.Ordered, false)
	b.readOperatorCounts(d, g)
	b.readOperatorStrategy(d, g)
	b.readOperatorClaims(d, g)
	b.readOperatorBudgets(d, g)
	return d
}

// causeOf returns the field that a value comes from, or the group's own place for a constant of the mapping.
func causeOf(g *operator.Group, origin operator.Origin) fault.Cause {
	if origin.Object == nil {
		origin = g.At
	}
	return fault.Cause{Object: origin.Object, Path: origin.Path}
}

func (b *builder) reportProblem(e *entry, g *operator.Group, consequence string, problem operator.Problem) {
	f := fault.Fault{Rule: fault.NotChecked, Unchecked: true, Object: e.Object, Message: consequence + problem.Message}
	f.Causes = []fault.Cause{causeOf(g, problem.At)}
	if problem.Placeholder {
		f.Unchecked, f.Message, f.Causes[0].Label = false, f.Message+", whose value is unknown", "unknown until deployment"
	}
	b.report(f)
}

// doWithoutParent places a group by its own settings. The parent's could only keep it from more nodes, apart from its
// tolerations, so the group tolerates everything: an error is then true whatever the parent says.
func (b *builder) doWithoutParent(d *pendingWorkload, g *operator.Group) {
	problem := *g.MissingParent
	d.assume("%s, which is not linted with it, asks for nothing more", problem.Message)
	problem.Message = "it takes settings from " + problem.Message + ", which is not linted with it"
	b.reportProblem(d.entry, g, "not checked in full: ", problem)
	if len(d.Pod.Spec.Tolerations) == 0 {
		d.Pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	}
}

// decodeMapped is decode for a value that a mapping has put together from several fields.
func (b *builder) decodeMapped(e *entry, g *operator.Group, v *operator.Value, role manifest.Path, into any) {
	for _, m := range schema.Decode(v.Node(), into) {
		origin := v.Locate(m.Path...)
		written := origin.Object != nil && !origin.Derived && origin.Object.Lookup(origin.Path...) != nil
		if !written && (m.Kind == schema.UnknownField || m.Kind == schema.WrongType) {
			message := fmt.Sprintf("the mapping of its kind gives %s, which %s", role.Field(m.Path...), m.Message)
			b.reportProblem(e, g, "not checked in full: ", operator.Problem{At: origin, Message: message})
			continue
		}
		b.noteMismatch(e, m, causeOf(g, origin), role.Field(m.Path...))
	}
}

// keepSchedulingFields drops from the containers of a partial pod what may refer to parts that only the operator adds,
// such as the mount of one of its volumes. It fills in what the API server requires and the operator would supply.
func keepSchedulingFields(spec *corev1.PodSpec) {
	taken := map[corev1.ContainerPort]bool{}
	for path, c := range containersOf(spec) {
		kept := corev1.Container{
			Name: cmp.Or(c.Name, "container-"+path[1]), Image: cmp.Or(c.Image, "operator"), Resources: c.Resources,
			RestartPolicy: c.RestartPolicy,
		}
		for _, port := range c.Ports {
			port.Name, port.Protocol = "", cmp.Or(port.Protocol, corev1.ProtocolTCP)
			key := port
			if spec.HostNetwork {
				key.HostPort = 0
			}
			if !taken[key] {
				taken[key], kept.Ports = true, append(kept.Ports, port)
			}
		}
		*c = kept
	}
}

// findRunningPods finds the owners of the inventory's pods that have a group's labels, which the group replaces.
func (b *builder) findRunningPods(d *pendingWorkload, selector map[string]string) {
	if len(selector) == 0 {
		return
	}
	matches := func(labels map[string]string) bool {
		for key, want := range selector {
			prefix, isPattern := strings.CutSuffix(want, "*")
			if got := labels[key]; got != want && (!isPattern || !strings.HasPrefix(got, prefix)) {
				return false
			}
		}
		return true
	}
	for _, pod := range b.cluster.Pods {
		if pod.Namespace == d.Pod.Namespace && pod.Owner.Kind != "" && !d.Owns(pod) && matches(pod.Labels) {
			d.OtherOwners = append(d.OtherOwners, pod.Owner)
		}
	}
}
