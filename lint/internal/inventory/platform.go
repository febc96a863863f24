package inventory

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// The platforms whose admission differs from that of Kubernetes itself.
const (
	eks = "eks"
	gke = "gke"
	aks = "aks"
)

// detectPlatform fills in the platform and the version from the nodes, where no Inventory states them.
func (b *builder) detectPlatform() {
	for _, node := range b.dumped {
		b.sawVersion(node.kubelet)
		if strings.Contains(node.kubelet, "-eks-") {
			b.platform = eks
		} else if strings.Contains(node.kubelet, "-gke.") {
			b.platform = gke
		}
	}
	for _, node := range b.Nodes {
		b.platform = cmp.Or(b.platform, platformOf(node.Labels))
	}
	b.Kubernetes, b.Platform = cmp.Or(b.Kubernetes, b.version), cmp.Or(b.Platform, b.platform)
	b.SystemPrioritiesNeedQuota, b.ToleratesExtendedResources = b.Platform == gke, b.Platform != ""
}

func platformOf(labels map[string]string) string {
	switch {
	case labels["cloud.google.com/gke-nodepool"] != "":
		return gke
	case labels["kubernetes.azure.com/cluster"] != "":
		return aks
	case labels[cluster.ManagedNodeGroupLabel] != "" || labels[cluster.ComputeTypeLabel] != "":
		return eks
	}
	return ""
}

// sawVersion keeps the newest version, since no kubelet is newer than its API server.
func (b *builder) sawVersion(version string) {
	minor := func(version string) int {
		if parts := versionForm().FindStringSubmatch(version); parts != nil {
			n, _ := strconv.Atoi(parts[1]) // it is a few digits
			return n
		}
		return 0
	}
	if minor(version) > minor(b.version) {
		b.version = "1." + strconv.Itoa(minor(version))
	}
}

// detectSidecars takes a mesh to inject its proxy in each namespace where all pods that could have it do.
func (b *builder) detectSidecars() {
	candidates := slices.DeleteFunc(slices.Clone(b.Pods), func(pod cluster.BoundPod) bool { return pod.Spec.HostNetwork })
	namespaces := cluster.GroupBy(candidates, func(pod cluster.BoundPod) string { return pod.Namespace })
	for _, name := range []string{"istio-proxy", "linkerd-proxy"} {
		if slices.ContainsFunc(b.Sidecars, func(s cluster.Sidecar) bool { return s.Name == name }) {
			continue
		}
		for _, pods := range namespaces {
			// A mesh's own pods have proxies that its chart put there.
			if namespace := pods[0].Namespace; namespace != "istio-system" && !strings.HasPrefix(namespace, "linkerd") {
				b.detectSidecar(name, pods)
			}
		}
	}
}

// detectSidecar takes the smallest proxy in the namespace, since a pod can ask for more than the mesh's default.
func (b *builder) detectSidecar(name string, pods []cluster.BoundPod) {
	var least *corev1.ResourceRequirements
	for _, pod := range pods {
		resources := sidecarOf(pod.Spec, name)
		if resources == nil {
			return
		}
		if least == nil || cmp.Or(resources.Requests.Cpu().Cmp(*least.Requests.Cpu()),
			resources.Requests.Memory().Cmp(*least.Requests.Memory())) < 0 {
			least = resources
		}
	}
	namespace := pods[0].Namespace
	at, dumped := b.seen[source.Identity{Kind: "Pod", Namespace: namespace, Name: pods[0].Name}]
	if !dumped {
		return
	}
	b.notes.Assume(at, "Namespace/"+namespace,
		"all pods here have %s, so new ones are taken to get it too; if not, declare it under sidecars", name)
	for i, other := range b.Sidecars {
		if other.Name == name && other.Resources.String() == least.String() {
			b.Sidecars[i].Namespaces = append(b.Sidecars[i].Namespaces, namespace)
			return
		}
	}
	b.Sidecars = append(b.Sidecars, cluster.Sidecar{Name: name, Namespaces: []string{namespace}, Resources: *least, At: at})
}

// sidecarOf returns the resources of the named container, unless the pod lacks it or, like a gateway, is nothing else.
func sidecarOf(spec *corev1.PodSpec, name string) *corev1.ResourceRequirements {
	if len(spec.Containers) == 1 && spec.Containers[0].Name == name {
		return nil
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			if containers[i].Name == name {
				return &containers[i].Resources
			}
		}
	}
	return nil
}
