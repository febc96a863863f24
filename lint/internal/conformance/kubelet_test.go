//go:build conformance

package conformance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	podsURL  = "/api/v1/pods"
	nodesURL = "/api/v1/nodes"
)

func podURL(pod *corev1.Pod) string { return collection("v1", "Pod", pod.Namespace) + "/" + pod.Name }

// settle plays the kubelet until done says so, or until nothing has changed for the run's patience. A pod that the
// scheduler has not yet answered is given longer, since on a busy machine silence is no refusal.
func (live *liveRun) settle(done func([]corev1.Pod) bool) bool {
	last, since := "", time.Now()
	for ; ; time.Sleep(60 * time.Millisecond) {
		pods := list[corev1.Pod](live.client, podsURL)
		var state strings.Builder
		if live.tendNodes != nil {
			state.WriteString(live.tendNodes())
		}
		for i := range pods {
			live.tend(&pods[i])
			fmt.Fprint(&state, pods[i].UID, pods[i].Spec.NodeName, pods[i].Status.Phase, len(pods[i].Status.Conditions))
		}
		patience := live.patience
		if slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
			return pod.Status.Phase == corev1.PodPending && len(pod.Status.Conditions) == 0
		}) {
			patience += 5 * time.Second
		}
		switch {
		case done(pods):
			return true
		case state.String() != last:
			last, since = state.String(), time.Now()
		case time.Since(since) > patience:
			return false
		}
	}
}

// tend ends a pod that is being deleted, and starts one that has a node.
func (c *client) tend(pod *corev1.Pod) {
	switch {
	case pod.DeletionTimestamp != nil:
		c.deletePod(pod)
	case pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending:
		c.try(http.MethodPatch, podURL(pod)+"/status", fmt.Sprintf(
			`{"metadata": {"uid": %q}, "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True", `+
				`"lastTransitionTime": "2020-01-01T00:00:00Z"}]}}`,
			pod.UID,
		))
	}
}

func (c *client) deletePod(pod *corev1.Pod) {
	if len(pod.Finalizers) > 0 {
		c.try(http.MethodPatch, podURL(pod), `{"metadata": {"finalizers": null}}`)
	}
	c.try(http.MethodDelete, podURL(pod),
		metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID}})
}

// wipe deletes all that a case made. A controller may still be making pods, so it goes round until none is found.
func (c *client) wipe() {
	kinds := [][]string{
		{"apps/v1", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ControllerRevision"}, {"batch/v1", "Job"},
		{"v1", "Pod", "PersistentVolumeClaim", "PersistentVolume", "LimitRange", "ResourceQuota", "Node"},
		{"policy/v1", "PodDisruptionBudget"}, {"autoscaling/v2", "HorizontalPodAutoscaler"},
		{"scheduling.k8s.io/v1", "PriorityClass"}, {"node.k8s.io/v1", "RuntimeClass"}, {"storage.k8s.io/v1", "StorageClass"},
	}
	for found := true; found; time.Sleep(100 * time.Millisecond) {
		found = false
		for _, group := range kinds {
			for _, kind := range group[1:] {
				found = c.deleteAll(group[0], kind) || found
			}
		}
	}
	// With no controller to empty them, namespaces cannot be deleted.
	for _, namespace := range list[corev1.Namespace](c, "/api/v1/namespaces") {
		if len(namespace.Labels) > 1 {
			c.do(http.MethodPatch, "/api/v1/namespaces/"+namespace.Name, `{"metadata": {"labels": null}}`)
		}
	}
}

func (c *client) deleteAll(apiVersion, kind string) (found bool) {
	for _, object := range list[metav1.PartialObjectMetadata](c, collection(apiVersion, kind, "")) {
		if kind == "PriorityClass" && strings.HasPrefix(object.Name, "system-") {
			continue
		}
		url := collection(apiVersion, kind, object.Namespace) + "/" + object.Name
		found = true
		if len(object.Finalizers) > 0 {
			c.try(http.MethodPatch, url, `{"metadata": {"finalizers": null}}`)
		}
		c.try(http.MethodDelete, url, `{"gracePeriodSeconds": 0, "propagationPolicy": "Background"}`)
	}
	return found
}
