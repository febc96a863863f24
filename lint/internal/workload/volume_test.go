package workload_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/workload"
)

func describeVolumes(w *workload.Workload) string {
	var words []string
	for _, v := range w.Volumes {
		words = append(words, v.Claim, string(v.Mode), when(v.Immediate, "immediate"), when(v.Ephemeral, "ephemeral"), v.Missing)
		for _, s := range v.Supplies {
			words = append(words, when(s.Count != workload.Provisioned, fmt.Sprint(s.Count)), when(s.Zonal, "zonal"),
				describeNodes(s.Nodes))
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func when(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}

func describeNodes(selector *corev1.NodeSelector) string {
	if selector == nil {
		return "anywhere"
	}
	var terms []string
	for _, term := range selector.NodeSelectorTerms {
		for _, r := range term.MatchExpressions {
			terms = append(terms, fmt.Sprint(r.Key, r.Values))
		}
	}
	return strings.Join(terms, "|")
}

func TestVolumes(t *testing.T) {
	class := func(name, fields string) string {
		return "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: " + name + "}, " + fields + "}"
	}
	volume := func(name, node, fields string) string {
		return "{apiVersion: v1, kind: PersistentVolume, metadata: {name: " + name + "}, spec: {storageClassName: local, " +
			"accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, " +
			"nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, " +
			"values: [" + node + "]}]}]}}, " + fields + "}}"
	}
	const waits = "volumeBindingMode: WaitForFirstConsumer"
	c := &cluster.Cluster{
		StorageClasses: listed[storagev1.StorageClass](t,
			class("local", "provisioner: kubernetes.io/no-provisioner, "+waits), class("gp3", "provisioner: ebs.csi.aws.com, "+waits),
			class("zrs", "provisioner: disk.csi.azure.com, parameters: {skuName: Premium_ZRS}"),
			class("efs", "provisioner: efs.csi.aws.com"),
			class("one-zone", "provisioner: disk.example, "+
				"allowedTopologies: [{matchLabelExpressions: [{key: topology.disk.example/zone, values: [a]}]}]")),
		Volumes: listed[corev1.PersistentVolume](t, volume("a1", "a", ""), volume("a2", "a", ""), volume("b", "b", ""),
			volume("c", "c", ""),
			volume("d", "d", "claimRef: {namespace: default, name: old-web-0}"),
			"{apiVersion: v1, kind: PersistentVolume, metadata: {name: labelled, labels: {topology.kubernetes.io/zone: a__b}}, "+
				"spec: {storageClassName: x, capacity: {storage: 1Gi}}}"),
		Claims: listed[corev1.PersistentVolumeClaim](t,
			"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: bound}, spec: {accessModes: [ReadWriteOnce], volumeName: c}}",
			"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: old-web-0}, spec: {accessModes: [ReadWriteOnce]}}"),
	}
	uses := func(name string) string {
		return "pod {volumes: [{name: v, persistentVolumeClaim: {claimName: " + name + "}}]}"
	}
	// sized gives a claim a size that every volume has, unless it has one.
	sized := func(fields string) string {
		if strings.Contains(fields, "resources:") {
			return fields
		}
		return "resources: {requests: {storage: 1Gi}}, " + fields
	}
	claim := func(fields string) []string {
		return []string{uses("web"), "PersistentVolumeClaim {accessModes: [ReadWriteOnce], " + sized(fields) + "}"}
	}
	set := func(replicas int, name, fields string) []string {
		return []string{fmt.Sprintf("StatefulSet {replicas: %d, volumeClaimTemplates: [{metadata: {name: %s}, "+
			"spec: {accessModes: [ReadWriteOnce], %s}}]}", replicas, name, sized(fields))}
	}
	run(t, each(describeVolumes), []row{
		{name: "an unknown claim has no say", cluster: c, objects: []string{uses("other")}},
		{name: "a shared claim is listed even if it binds anywhere", objects: claim("storageClassName: any"),
			want: "default/web ReadWriteOnce anywhere"},
		{name: "a replica's own is not", objects: set(2, "data", "")},
		{name: "a claim of the inventory", cluster: c, objects: []string{uses("bound")}, want: "default/bound ReadWriteOnce 1 host[c]"},
		{name: "a claim stays bound when applied again", cluster: c, want: "default/bound ReadWriteOnce 1 host[c]",
			objects: []string{uses("bound"),
				"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: bound}, " +
					"spec: {accessModes: [ReadWriteOnce], " + sized("") + "}}"}},
		{name: "a named volume of another class", cluster: c, objects: claim("volumeName: b, storageClassName: gp3"),
			want: `default/web ReadWriteOnce claim web has the class "gp3", and PersistentVolume b, which it names, has "local"`},
		{name: "a named volume that is too small", cluster: c,
			objects: claim("volumeName: b, storageClassName: local, resources: {requests: {storage: 2Gi}}"),
			want:    "default/web ReadWriteOnce PersistentVolume b lacks the size, access modes or volume mode that claim web asks for"},
		{name: "a zone label", cluster: c, objects: claim("volumeName: labelled, storageClassName: x"),
			want: "default/web ReadWriteOnce 1 topology.kubernetes.io/zone[a b]|topology.kubernetes.io/zone[]"},
		{name: "free volumes, with like ones together", cluster: c, objects: set(2, "data", "storageClassName: local"),
			want: "ReadWriteOnce 2 host[a] 1 host[b]"},
		{name: "none large enough", cluster: c, objects: set(2, "data", "storageClassName: local, resources: {requests: {storage: 2Gi}}"),
			want: `ReadWriteOnce no free PersistentVolume of class "local" has the size, access modes and labels that claim data asks for`},
		{name: "a running StatefulSet keeps its volumes", cluster: c, objects: set(1, "old", "storageClassName: gone"),
			want: "ReadWriteOnce 1 host[d]"},
		{name: "and takes more as it grows", cluster: c, objects: set(2, "old", "storageClassName: gp3"),
			want: "ReadWriteOnce 1 host[d] zonal anywhere"},
		{name: "a zonal disk", cluster: c, objects: set(2, "data", "storageClassName: gp3"), want: "ReadWriteOnce zonal anywhere"},
		{name: "a disk that spans zones", cluster: c, objects: set(2, "data", "storageClassName: zrs")},
		{name: "a file share attaches to any number of nodes", cluster: c, objects: claim("storageClassName: efs")},
		{name: "a driver's key for the zone", cluster: c, objects: set(2, "data", "storageClassName: one-zone"),
			want: "ReadWriteOnce immediate zonal topology.kubernetes.io/zone[a]"},
		{name: "no default class", cluster: c, objects: set(2, "data", ""),
			want: "ReadWriteOnce claim data names no StorageClass, and the cluster has no default one; it has efs, gp3, local, " +
				"one-zone and zrs"},
		{name: "the unit's default class", cluster: c, want: "ReadWriteOnce zonal anywhere", objects: append(set(2, "data", ""),
			class(`own, annotations: {storageclass.kubernetes.io/is-default-class: "true"}`, "provisioner: ebs.csi.aws.com, "+waits))},
		{name: "no class, on purpose", cluster: c, objects: set(2, "data", `storageClassName: ""`)},
		{name: "a missing class is reported once, on the claim", cluster: c, objects: claim("storageClassName: gp2"),
			want:   "its claim web never binds",
			faults: []string{`missing-reference at spec.storageClassName: the cluster has no StorageClass "gp2"; did you mean gp3?`}},
		{name: "an ephemeral volume", cluster: c, want: "ReadWriteOnce ephemeral zonal anywhere",
			objects: []string{"pod {volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], " +
				sized("storageClassName: gp3") + "}}}}]}"}},
		{name: "the assumed cluster lacks a volume's nodes",
			objects: append(claim("volumeName: own"), volume("own", "a", "local: {path: /a}")),
			want:    "default/web ReadWriteOnce 1 anywhere"},
	})
}
