//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
)

// disrupt drains or loses each domain in turn, every time from the layout that the install left.
func (live *liveRun) disrupt() bool {
	key, taints := disruption(live.scenario)
	domains := map[string][]corev1.Node{}
	for _, node := range live.nodes(live.t) {
		if domain, ok := node.Labels[key]; ok {
			domains[domain] = append(domains[domain], node)
		}
	}
	if len(domains) < 2 && live.scenario != finding.Drain {
		return true
	}
	layout, disturbed := list[corev1.Pod](live.client, podsURL), false
	for _, domain := range slices.Sorted(maps.Keys(domains)) {
		if len(movable(layout, domains[domain])) == 0 {
			continue
		}
		if disturbed {
			live.restore(layout)
		}
		live.taint(domains[domain], taints)
		disturbed = true
		if !live.vacate(domains[domain]) {
			return false
		}
	}
	return true
}

// movable returns the pods on the given nodes that are not a DaemonSet's.
func movable(pods []corev1.Pod, nodes []corev1.Node) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		return len(pod.OwnerReferences) > 0 && pod.OwnerReferences[0].Kind == "DaemonSet" ||
			!slices.ContainsFunc(nodes, func(node corev1.Node) bool { return node.Name == pod.Spec.NodeName })
	})
}

// taint gives nodes their own taints and the extra ones, as the node controller would, and lets the scheduler see that.
func (live *liveRun) taint(nodes []corev1.Node, extra []corev1.Taint) {
	for _, node := range nodes {
		var patch struct {
			Spec struct {
				Taints []corev1.Taint `json:"taints"`
			} `json:"spec"`
		}
		patch.Spec.Taints = slices.Concat(node.Spec.Taints, extra)
		live.do(http.MethodPatch, nodesURL+"/"+node.Name, patch)
	}
	time.Sleep(min(live.patience/8, time.Second))
}

func (live *liveRun) vacate(nodes []corev1.Node) bool {
	return live.settle(func(pods []corev1.Pod) bool {
		left := movable(pods, nodes)
		for i := range left {
			if pod := &left[i]; live.scenario == finding.Drain {
				live.try(http.MethodPost, podURL(pod)+"/eviction", fmt.Sprintf(
					`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": %q}, `+
						`"deleteOptions": {"preconditions": {"uid": %q}}}`,
					pod.Name,
					pod.UID,
				))
			} else {
				live.deletePod(pod)
			}
		}
		return len(left) == 0 && (live.scenario == finding.Drain || live.allRun(pods))
	})
}

// restore brings back a layout. It keeps the scheduler off all nodes, has the pods made anew, and binds them itself.
func (live *liveRun) restore(layout []corev1.Pod) {
	nodes := live.nodes(live.t)
	_, cordon := disruption(finding.Drain)
	live.taint(nodes, cordon)
	for _, pod := range movable(list[corev1.Pod](live.client, podsURL), nodes) {
		live.deletePod(&pod)
	}
	places, patience := movable(layout, nodes), live.patience
	live.patience = time.Minute
	restored := live.settle(func(pods []corev1.Pod) bool {
		for _, pod := range pods {
			// A StatefulSet's pod has its name again, and any other takes the place of one of its kind.
			i := slices.IndexFunc(places, func(was corev1.Pod) bool {
				return was.Name == pod.Name || was.GenerateName == pod.GenerateName && pod.Labels[appsv1.StatefulSetPodNameLabel] == ""
			})
			if i >= 0 && pod.Spec.NodeName == "" && live.bind(&pod, places[i].Spec.NodeName) {
				places = slices.Delete(places, i, i+1)
			}
		}
		return len(places) == 0 && live.allRun(pods)
	})
	live.patience = patience
	if !restored {
		live.t.Fatalf("the layout was not restored:\n%s", live.testCase)
	}
	live.taint(nodes, nil)
}

func (c *client) bind(pod *corev1.Pod, node string) bool {
	return c.try(http.MethodPost, podURL(pod)+"/binding",
		fmt.Sprintf(`{"metadata": {"name": %q}, "target": {"name": %q}}`, pod.Name, node)).
		ok()
}
