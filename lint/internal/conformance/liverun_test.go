//go:build conformance

package conformance

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// These are annotations, so that no selector sees them.
const (
	ownerKey    = "conformance/owner"
	revisionKey = "conformance/revision"
)

// A liveRun is one play of a case on the cluster.
type liveRun struct {
	*client
	testCase
	// patience is how long nothing must change for the cluster to count as stuck.
	patience  time.Duration
	workloads []*manifest.Object
	want      map[string]int
	// tendNodes, if set, plays the kubelets of new nodes. It returns a text that changes as they do.
	tendNodes func() string
}

// An observation says whether the install succeeded, and if so the scenario, under the keys of verdicts.
type observation struct {
	installed bool
	succeeded map[string]bool
}

func (c *client) play(tc testCase, patience time.Duration) observation {
	c.wipe()
	live := &liveRun{client: c, testCase: tc, patience: patience, want: map[string]int{}}
	o := observation{installed: live.install(), succeeded: map[string]bool{}}
	switch {
	case !o.installed || tc.scenario == finding.Install:
	case tc.scenario == finding.Rollout:
		o.succeeded = live.rollOut()
	case tc.scenario == finding.Scale:
		o.succeeded[""] = live.scale()
	default:
		o.succeeded[""] = live.disrupt()
	}
	return o
}

func nameOf(object *manifest.Object) string { return object.Kind + "/" + object.Name }

func isWorkload(object *manifest.Object) bool {
	return slices.Contains([]string{"DaemonSet", "Deployment", "StatefulSet", "Job", "Pod"}, object.Kind)
}

// install applies the inventory, then the DaemonSets, then the other workloads.
func (live *liveRun) install() bool {
	for _, node := range live.nodes(live.t) {
		live.do(http.MethodPost, nodesURL, node)
	}
	for _, object := range slices.Concat(live.inventory, live.app) {
		if object.Kind != "Inventory" && !isWorkload(object) && !live.create(object) {
			return false
		}
	}
	live.awaitQuotas()
	return live.startAll(live.inventory) && live.startAll(live.app)
}

// startAll watches only the workloads that it starts: earlier ones may be preempted, which is no failure.
func (live *liveRun) startAll(objects []*manifest.Object) bool {
	live.workloads = nil
	for _, daemons := range []bool{true, false} {
		for _, object := range objects {
			if isWorkload(object) && (object.Kind == "DaemonSet") == daemons && !live.start(object) {
				return false
			}
		}
		if !live.settle(live.allRun) {
			return false
		}
	}
	return true
}

func (live *liveRun) create(object *manifest.Object) bool {
	if object.Kind == "Namespace" {
		live.try(http.MethodPost, collectionOf(object), object)
		return live.try(http.MethodPatch, urlOf(object), object).ok()
	}
	if object.Namespace != "" {
		live.try(http.MethodPost, "/api/v1/namespaces", fmt.Sprintf(`{"metadata": {"name": %q}}`, object.Namespace))
	}
	return live.try(http.MethodPost, collectionOf(object)+"?fieldValidation=Strict", object).ok()
}

// awaitQuotas waits for each quota's status, without which it admits any pod, and for the caches of admission.
func (live *liveRun) awaitQuotas() {
	lacksStatus := func(q corev1.ResourceQuota) bool { return q.Status.Hard == nil }
	for slices.ContainsFunc(list[corev1.ResourceQuota](live.client, "/api/v1/resourcequotas"), lacksStatus) {
		time.Sleep(50 * time.Millisecond)
	}
	time.Sleep(min(live.patience/8, time.Second))
}

func (live *liveRun) start(object *manifest.Object) bool {
	annotations, count := manifest.Path{"spec", "template", "metadata", "annotations"}, manifest.Path{"spec", "replicas"}
	switch object.Kind {
	case "Pod":
		annotations = annotations[2:]
	case "Job":
		count = manifest.Path{"spec", "parallelism"}
	}
	if autoscaler := live.autoscalerOf(object); autoscaler != nil {
		object = object.With(count, valueOr(decode[*int](live.t, autoscaler, "spec", "minReplicas"), 1))
	}
	if !live.create(object.With(annotations.Field(ownerKey), nameOf(object))) {
		return false
	}
	live.workloads, live.want[nameOf(object)] = append(live.workloads, object), valueOr(decode[*int](live.t, object, count...), 1)
	for ; object.Kind == "DaemonSet"; time.Sleep(50 * time.Millisecond) {
		if status := get[appsv1.DaemonSet](live.client, urlOf(object)).Status; status.ObservedGeneration > 0 {
			live.want[nameOf(object)] = int(status.DesiredNumberScheduled)
			break
		}
	}
	return true
}

func (live *liveRun) autoscalerOf(object *manifest.Object) *manifest.Object {
	for _, other := range live.app {
		if target := other.Lookup("spec", "scaleTargetRef"); yamlfile.String(target, "kind")+"/"+yamlfile.String(target,
			"name") == nameOf(
			object,
		) {
			return other
		}
	}
	return nil
}

func runs(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil
}

func (live *liveRun) allRun(pods []corev1.Pod) bool {
	counts := map[string]int{}
	for i := range pods {
		if runs(&pods[i]) {
			counts[pods[i].Annotations[ownerKey]]++
		}
	}
	return !slices.ContainsFunc(live.workloads, func(w *manifest.Object) bool { return counts[nameOf(w)] != live.want[nameOf(w)] })
}

// rollOut gives each workload a new revision, every time from a new install.
func (live *liveRun) rollOut() map[string]bool {
	succeeded := map[string]bool{}
	for _, w := range live.workloads {
		if len(succeeded) > 0 {
			if live.wipe(); !live.install() {
				break
			}
		}
		succeeded[w.Name] = live.rollOutOne(w)
	}
	return succeeded
}

func (live *liveRun) rollOutOne(w *manifest.Object) bool {
	live.do(http.MethodPatch, urlOf(w), fmt.Sprintf(`{"spec": {"template": {"metadata": {"annotations": {%q: "2"}}}}}`, revisionKey))
	return live.settle(func(pods []corev1.Pod) bool {
		return live.allRun(pods) && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
			return pod.Annotations[ownerKey] == nameOf(w) && pod.Annotations[revisionKey] == ""
		})
	})
}

func (live *liveRun) scale() bool {
	for _, w := range live.workloads {
		if autoscaler := live.autoscalerOf(w); autoscaler != nil {
			live.want[nameOf(w)] = decode[int](live.t, autoscaler, "spec", "maxReplicas")
			live.do(http.MethodPatch, urlOf(w), fmt.Sprintf(`{"spec": {"replicas": %d}}`, live.want[nameOf(w)]))
		}
	}
	return live.settle(live.allRun)
}
