package workload

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

var podSecurity = sync.OnceValue(func() policy.Evaluator {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		panic(err) // the library's own checks are valid
	}
	return evaluator
})

// checkPodSecurity models the PodSecurity admission plugin in its enforce mode, with the plugin's own checks.
func (b *builder) checkPodSecurity(d *pendingWorkload) {
	level := b.enforcedLevel(d.Pod.Namespace)
	if level.Level == api.LevelPrivileged || d.partial || d.hidesSecurityContext() {
		return
	}
	for i := range d.Pod.Spec.Volumes {
		if source := &d.Pod.Spec.Volumes[i].VolumeSource; *source == (corev1.VolumeSource{}) {
			source.EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	f := fault.Fault{Rule: fault.PodSecurity, Object: d.Object}
	var reasons []string
	results := podSecurity().EvaluatePod(level, &d.template.ObjectMeta, d.Pod.Spec)
	for _, result := range results {
		if !result.Allowed {
			reasons = append(reasons, result.ForbiddenReason)
			f.Details = append(f.Details, result.ForbiddenReason+": "+result.ForbiddenDetail)
			f.Causes = append(f.Causes, d.Field(result.ForbiddenReason, offendingField(d.Pod.Spec, result)...))
		}
	}
	if len(reasons) > 0 {
		f.Message = fmt.Sprintf("violates PodSecurity %q, which namespace %s enforces: %s", level.Level, d.Pod.Namespace,
			strings.Join(reasons, ", "))
		b.report(f)
		b.suggestSecurityContext(d, results)
		d.leaveUnplaced("admission refuses its pods")
	}
}

func (b *builder) enforcedLevel(namespace string) api.LevelVersion {
	open := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	fallback := open
	// A cluster with a default exempts kube-system, or its own pods could not run.
	if level, err := api.ParseLevel(b.cluster.PodSecurity); err == nil && namespace != metav1.NamespaceSystem &&
		!schema.HasPlaceholder(namespace) {
		fallback.Level = level
	}
	stated, errs := api.PolicyToEvaluate(b.set.NamespaceLabels[namespace], api.Policy{Enforce: fallback, Audit: open, Warn: open})
	if len(errs) > 0 {
		return open // no namespace can be given such labels, so they are reported as invalid, or filled in later
	}
	if running, err := api.ParseVersion("v" + b.cluster.Kubernetes); err == nil && running.Older(stated.Enforce.Version) {
		stated.Enforce.Version = running
	}
	return stated.Enforce
}

func (d *pendingWorkload) hidesSecurityContext() bool {
	return slices.ContainsFunc(d.entry.placeholders, func(u placeholder) bool { return slices.Contains(u.role, "securityContext") })
}

// offendingField finds the field behind a result, which names containers and volumes but gives no path.
func offendingField(spec *corev1.PodSpec, result policy.CheckResult) manifest.Path {
	names := func(name string) bool { return strings.Contains(result.ForbiddenDetail, strconv.Quote(name)) }
	switch reason := result.ForbiddenReason; {
	case reason == "host namespaces":
		field, _, _ := strings.Cut(result.ForbiddenDetail, "=")
		return manifest.Path{field}
	case strings.Contains(reason, "volume"):
		return manifest.Path{"volumes"}.Index(max(0, slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return names(v.Name) })))
	}
	field := securityField(result.ForbiddenReason)
	for path, c := range containersOf(spec) {
		if names(c.Name) {
			return path.Field(field...)
		}
	}
	return field
}

func securityField(reason string) manifest.Path {
	for _, field := range []string{
		"allowPrivilegeEscalation", "capabilities", "privileged", "procMount", "runAsNonRoot", "runAsUser", "seLinuxOptions",
		"seccompProfile", "sysctls",
	} {
		if strings.Contains(reason, field) {
			return manifest.Path{"securityContext", field}
		}
	}
	switch reason {
	case "hostPort":
		return manifest.Path{"ports"}
	case "probe or lifecycle host":
		return nil
	}
	return manifest.Path{"securityContext"}
}
