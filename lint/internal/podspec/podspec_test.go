package podspec_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/lint/internal/podspec"
)

func TestAdditions(t *testing.T) {
	const daemonTolerations = `
		{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute},
		{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute},
		{key: node.kubernetes.io/disk-pressure, operator: Exists, effect: NoSchedule},
		{key: node.kubernetes.io/memory-pressure, operator: Exists, effect: NoSchedule},
		{key: node.kubernetes.io/pid-pressure, operator: Exists, effect: NoSchedule},
		{key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule}`
	tests := []struct {
		name       string
		apply      func(*corev1.PodSpec)
		spec, want string
	}{
		{"a limit stands for a missing request only", podspec.Default,
			`{initContainers: [{resources: {limits: {cpu: 2, memory: 1Gi}, requests: {cpu: 0}}}]}`,
			`{initContainers: [{resources: {limits: {cpu: 2, memory: 1Gi}, requests: {cpu: 0, memory: 1Gi}}}]}`},
		{"a pod-level request comes from the containers before the limit", podspec.Default,
			`{resources: {limits: {cpu: 4, memory: 4Gi}}, containers: [{resources: {requests: {cpu: 1}}}]}`,
			`{resources: {limits: {cpu: 4, memory: 4Gi}, requests: {cpu: 1, memory: 4Gi}}, ` +
				`containers: [{resources: {requests: {cpu: 1}}}]}`},
		{"ports on the host's network are host ports", podspec.Default,
			`{hostNetwork: true, containers: [{ports: [{containerPort: 53, protocol: UDP}, {containerPort: 80}]}]}`,
			`{hostNetwork: true, containers: [{ports: [{containerPort: 53, hostPort: 53, protocol: UDP}, {containerPort: 80, ` +
				`hostPort: 80, protocol: TCP}]}]}`},
		{"other ports are not", podspec.Default,
			`{containers: [{ports: [{containerPort: 80}]}]}`, `{containers: [{ports: [{containerPort: 80, protocol: TCP}]}]}`},
		{"admission keeps a stated toleration", podspec.AddDefaultTolerations,
			`{tolerations: [{key: node.kubernetes.io/not-ready}]}`,
			`{tolerations: [{key: node.kubernetes.io/not-ready}, {key: node.kubernetes.io/unreachable, operator: Exists, ` +
				`effect: NoExecute, tolerationSeconds: 300}]}`},
		{"a DaemonSet's pods stay for ever", podspec.AddDaemonSetTolerations,
			`{tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}`,
			`{tolerations: [` + daemonTolerations + `]}`},
		{"a DaemonSet on the host's network needs no other", podspec.AddDaemonSetTolerations, `{hostNetwork: true}`,
			`{hostNetwork: true, tolerations: [` + daemonTolerations + `, {key: node.kubernetes.io/network-unavailable, ` +
				`operator: Exists, effect: NoSchedule}]}`},
		{"asking for a GPU tolerates its taint", podspec.AddExtendedResourceTolerations,
			`{containers: [{resources: {requests: {cpu: 1, nvidia.com/gpu: 1}}}]}`,
			`{containers: [{resources: {requests: {cpu: 1, nvidia.com/gpu: 1}}}], tolerations: [{key: nvidia.com/gpu, ` +
				`operator: Exists, effect: NoSchedule}]}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got, want corev1.PodSpec
			for into, text := range map[*corev1.PodSpec]string{&got: test.spec, &want: test.want} {
				if err := yaml.UnmarshalStrict([]byte(text), into); err != nil {
					t.Fatal(err)
				}
			}
			for _, call := range []string{"first", "second"} {
				test.apply(&got)
				if !equality.Semantic.DeepEqual(got, want) {
					t.Errorf("after the %s call:\n%s\nwant\n%s", call, &got, &want)
				}
			}
		})
	}
}
