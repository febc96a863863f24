package workload

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// applyPlaceholders leaves out the checks that need the value of a placeholder, and says so.
func (b *builder) applyPlaceholders(d *pendingWorkload) {
	if len(d.entry.placeholders) == 0 {
		return
	}
	for _, u := range d.entry.placeholders {
		switch {
		case d.Unplaced != "":
		case u.bearsOnPlacement():
			b.leaveOut(d, u)
		case d.Strategy.Type != NoRollout && yamlfile.HasPrefix(u.Path, d.Strategy.Path) && (d.mapped == nil || u.role[0] == "strategy"):
			b.notePlaceholder(d.Object, "not rolled out", u)
			d.Strategy.Type = NoRollout
		}
	}
	symbolize(d.Pod.Labels)
	for _, term := range affinityTerms(d.Pod.Spec) {
		symbolizeSelector(term.LabelSelector)
		symbolizeSelector(term.NamespaceSelector)
	}
	for _, spread := range d.Pod.Spec.TopologySpreadConstraints {
		symbolizeSelector(spread.LabelSelector)
	}
}

func (u placeholder) bearsOnPlacement() bool {
	within := func(keys ...string) bool {
		return slices.ContainsFunc(u.role, func(key string) bool { return slices.Contains(keys, key) })
	}
	last := u.role[len(u.role)-1]
	switch {
	case within("labels", "annotations", "selector", "env", "volumes", "volumeClaimTemplates", "status",
		"preferredDuringSchedulingIgnoredDuringExecution"):
		return u.Kind == schema.Placeholder && last == "labels" && within("template")
	case within("labelSelector", "namespaces") && !within("podAffinity"):
		// A pod keeps away from those with the same placeholder, whatever it stands for.
		return u.Kind == schema.Placeholder
	}
	return slices.Contains([]string{"spec", "template", "jobTemplate", "containers", "initContainers"}, last) || within(
		"replicas", "parallelism", "completions", "suspend", "schedulerName", "nodeName", "nodeSelector", "affinity",
		"tolerations", "topologySpreadConstraints", "hostNetwork", "hostPort", "resources", "overhead")
}

func (e *entry) placeholderAt(path manifest.Path) (placeholder, bool) {
	if i := slices.IndexFunc(e.placeholders, func(u placeholder) bool { return yamlfile.HasPrefix(path, u.Path) }); i >= 0 {
		return e.placeholders[i], true
	}
	return placeholder{}, false
}

// leaveOutForPlaceholderIn leaves a workload out if an object that changes its pods has a placeholder, and reports whether it has.
func (b *builder) leaveOutForPlaceholderIn(d *pendingWorkload, holder *entry) bool {
	if holder == nil {
		return false
	}
	i := slices.IndexFunc(holder.placeholders, func(u placeholder) bool { return u.Path[0] != "metadata" && u.Path[0] != "handler" })
	if i >= 0 {
		b.leaveOut(d, holder.placeholders[i])
	}
	return i >= 0
}

func (b *builder) leaveOut(d *pendingWorkload, u placeholder) {
	if d.Unplaced == "" {
		b.notePlaceholder(d.Object, "not placed", u)
		d.leaveUnplaced(shortPath(u.Path) + " " + u.Message)
	}
}

func (b *builder) notePlaceholder(object *manifest.Object, consequence string, u placeholder) {
	message := consequence + ": " + shortPath(u.Path) + " " + u.Message + ", whose value is unknown"
	b.notChecked(object, "", message, fault.Cause{Object: u.object, Path: u.Path, Label: "unknown until deployment"})
}

func symbolize(labels map[string]string) {
	for key, value := range maps.Clone(labels) {
		delete(labels, key)
		labels[schema.Symbol(key)] = schema.Symbol(value)
	}
}

func symbolizeSelector(selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	symbolize(selector.MatchLabels)
	for i := range selector.MatchExpressions {
		r := &selector.MatchExpressions[i]
		r.Key = schema.Symbol(r.Key)
		for j, value := range r.Values {
			r.Values[j] = schema.Symbol(value)
		}
	}
}
