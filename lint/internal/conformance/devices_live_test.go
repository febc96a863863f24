//go:build conformance

package conformance

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/version"
)

// These are off by default in Kubernetes 1.34.
const deviceFeatures = "--feature-gates=DRAExtendedResource=true,DRADeviceTaints=true,DRAConsumableCapacity=true"

func TestDevicesOnControlPlane(t *testing.T) {
	cluster := startCluster(t, deviceFeatures, "--runtime-config=resource.k8s.io/v1alpha3=true")
	for _, tc := range deviceCases(t) {
		t.Run(tc.name, func(t *testing.T) {
			c := cluster.in(t)
			minor := get[version.Info](c, "/version").Minor
			if minor == "34" && strings.Contains(documents(tc.app), resourcev1.ResourceDeviceClassPrefix) {
				t.Skip("Kubernetes 1.34 does not serve the implicit names yet, and speclint says that it has not checked them there")
			}
			defer c.wipeDevices()
			for _, node := range tc.nodes(t) {
				c.do(http.MethodPost, "/api/v1/nodes", node)
			}
			for _, object := range tc.inventory[1:] {
				c.do(http.MethodPost, collection(object.APIVersion, object.Kind, ""), object)
			}
			want := 0
			for _, object := range tc.app {
				c.do(http.MethodPost, collectionOf(object), object)
				if isWorkload(object) {
					want += decode[int](t, object, "spec", "replicas")
				}
			}
			bound := 0
			count := func(enough func(pods []corev1.Pod) bool) func([]corev1.Pod) bool {
				return func(pods []corev1.Pod) bool {
					bound = len(slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return pod.Spec.NodeName == "" }))
					return enough(pods)
				}
			}
			// A busy machine gets long to reach the number, and then a while to pass it.
			(&liveRun{client: c, patience: time.Minute}).settle(count(func(pods []corev1.Pod) bool {
				return len(pods) == want && bound >= tc.runs
			}))
			(&liveRun{client: c, patience: 3 * time.Second}).settle(count(func([]corev1.Pod) bool { return bound == want }))
			if bound != tc.runs {
				t.Errorf("the scheduler binds %d of %d pods, want %d", bound, want, tc.runs)
			}
		})
	}
}

func (c *client) wipeDevices() {
	c.wipe()
	for _, kind := range []string{"ResourceClaimTemplate", "ResourceClaim", "ResourceSlice", "DeviceClass"} {
		for c.deleteAll("resource.k8s.io/v1", kind) {
			time.Sleep(100 * time.Millisecond)
		}
	}
	c.deleteAll("storage.k8s.io/v1", "CSINode")
}
