package workload

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/pod-security-admission/policy"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// This file proposes changes for what admission refuses. None is automatic: each changes what the pod may use or do.

// suggestForLast adds a suggestion to the fault that was reported last. One that changes a field which no object holds,
// such as a field of a sidecar that a mesh injects, is dropped.
func (b *builder) suggestForLast(text string, changes ...fault.Change) {
	for _, change := range changes {
		if change.Object == nil {
			return
		}
	}
	last := &b.set.Faults[len(b.set.Faults)-1]
	if len(changes) > 0 && !slices.ContainsFunc(last.Suggestions, func(s fault.Suggestion) bool { return s.Text == text }) {
		last.Suggestions = append(last.Suggestions, fault.Suggestion{Text: text, Changes: changes})
	}
}

func changeAt(at fault.Cause, value any) fault.Change {
	return fault.Change{Object: at.Object, Path: at.Path, Value: value}
}

// suggestClass proposes the class that was probably meant, and then to name none.
func (b *builder) suggestClass(at fault.Cause, name string, classes []string) {
	if len(at.Path) == 0 {
		return
	}
	key := at.Path[len(at.Path)-1]
	if nearest, ok := suggest.Nearest(name, classes); ok {
		b.suggestForLast(fmt.Sprintf("set %s: %s", key, nearest), changeAt(at, nearest))
	}
	b.suggestForLast("remove "+key+", and take the cluster's default", changeAt(at, nil))
}

// suggestWithinRange proposes the nearest amounts that a LimitRange allows. at returns a field below resources.
func (b *builder) suggestWithinRange(at func(side string) fault.Cause, r corev1.ResourceRequirements, item limitItem, found violation) {
	name := found.resource
	request, limit := r.Requests[name], r.Limits[name]
	amounts := map[string]resource.Quantity{}
	switch found.bound {
	case "min":
		amounts["requests"] = item.Min[name]
		if !limit.IsZero() && limit.Cmp(item.Min[name]) < 0 {
			amounts["limits"] = item.Min[name]
		}
	case "max":
		amounts[found.side] = item.Max[name]
		if request.Cmp(item.Max[name]) > 0 {
			amounts["requests"] = item.Max[name]
		}
	case "maxLimitRequestRatio": // a request that equals its limit meets any ratio
		if limit.IsZero() {
			amounts["limits"] = request
		} else {
			amounts["requests"] = limit
		}
	}
	var texts []string
	var changes []fault.Change
	for _, side := range []string{"requests", "limits"} {
		if amount, ok := amounts[side]; ok && !amount.IsZero() {
			texts = append(texts, fmt.Sprintf("%s.%s: %s", side, name, &amount))
			changes = append(changes, changeAt(at(side), amount.String()))
		}
	}
	b.suggestForLast("set "+strings.Join(texts, " and "), changes...)
}

// suggestAmounts proposes to state, in every container, what the quotas need. A missing limit starts at the request.
func (b *builder) suggestAmounts(d *pendingWorkload, quotas []quota) {
	starting := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("128Mi")}
	var texts []string
	var changes []fault.Change
	seen := map[string]bool{}
	for path, c := range containersOf(d.Pod.Spec) {
		for _, q := range quotas {
			for _, bound := range unstated(q.value.Spec.Hard, c.Resources) {
				side, name, sided := strings.Cut(bound, ".")
				if !sided {
					side, name = "requests", bound
				}
				amount := withDefaults(c.Resources.Requests, starting)[corev1.ResourceName(name)]
				changes = append(changes, changeAt(d.Field("", path.Field("resources", side, name)...), amount.String()))
				if text := fmt.Sprintf("%s.%s: %s", side, name, &amount); !seen[text] {
					seen[text], texts = true, append(texts, text)
				}
			}
		}
	}
	b.suggestForLast("state the amounts that the containers need, starting from "+suggest.AllOf(texts, len(texts)), changes...)
}

// suggestSecurityContext proposes the settings that a Pod Security Standard asks every container for. If the pod also uses
// something that the standard forbids, such as a host path, they are not enough, and so are not offered.
func (b *builder) suggestSecurityContext(d *pendingWorkload, results []policy.CheckResult) {
	settings := []struct {
		reason string
		path   manifest.Path
		value  any
		text   string
	}{
		{"privileged", manifest.Path{"privileged"}, false, "privileged: false"},
		{"allowPrivilegeEscalation", manifest.Path{"allowPrivilegeEscalation"}, false, "allowPrivilegeEscalation: false"},
		{"unrestricted capabilities", manifest.Path{"capabilities", "drop"}, []string{"ALL"}, "capabilities.drop: [ALL]"},
		{"runAsNonRoot", manifest.Path{"runAsNonRoot"}, true, "runAsNonRoot: true"},
		{"seccompProfile", manifest.Path{"seccompProfile", "type"}, "RuntimeDefault", "seccompProfile.type: RuntimeDefault"},
	}
	var texts []string
	var changes []fault.Change
	for _, setting := range settings {
		for _, result := range results {
			if result.Allowed || !strings.HasPrefix(result.ForbiddenReason, setting.reason) {
				continue
			}
			texts = append(texts, setting.text)
			for path := range containersOf(d.Pod.Spec) {
				changes = append(changes, changeAt(d.Field("", path.Field("securityContext").Field(setting.path...)...), setting.value))
			}
			break
		}
	}
	b.suggestForLast("give each container's securityContext "+suggest.AllOf(texts, len(texts))+" (the image must run so)", changes...)
}
