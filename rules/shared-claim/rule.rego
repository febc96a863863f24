# METADATA
# title: Pods on several nodes share a ReadWriteOnce claim
# custom:
#   category: availability
#   severity: warning
#   kinds: [Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController, Rollout, DeploymentConfig]
#   needs: [[PersistentVolumeClaim], [persistentVolumeClaim]]
#   precision: high
package speclint.rules["shared-claim"]

import data.speclint.internal.node_summary
import data.speclint.internal.placement
import data.speclint.namespace
import data.speclint.objects
import data.speclint.pod

findings contains {"message": message, "path": path, "label": "is ReadWriteOnce", "related": _replica_count} if {
	name := pod.spec.volumes[i].persistentVolumeClaim.claimName
	path := pod.at(["volumes", i, "persistentVolumeClaim", "claimName"])
	claim := objects.PersistentVolumeClaim[namespace][name].spec
	claim.accessModes == ["ReadWriteOnce"]
	not _unattached(claim)
	not _on_one_node
	message := sprintf("%s share the ReadWriteOnce claim %s, so those on a second node cannot start", [_pods, name])
}

_replica_count := [{"path": ["spec", "replicas"], "label": "asks for more than one"}] if {
	count(placement.autoscalers) == 0
	is_number(input.spec.replicas)
} else := []

_pods := "its pods" if {
	input.kind == "DaemonSet"
} else := sprintf("up to %d replicas", [placement.replicas]) if placement.replicas > 1

_unattached(claim) if regex.match(`(?i)local|host-?path|nfs|efs|lvm|zfs`, claim.storageClassName)

_unattached(claim) if {
	some source in ["hostPath", "local", "nfs"]
	objects.PersistentVolume[""][claim.volumeName].spec[source]
}

# A claim that names no volume is unattached if all the linted volumes that its class and labels select are.
_unattached(claim) if {
	not claim.volumeName
	selected := [volume |
		some volume in objects.PersistentVolume[""]
		object.get(volume.spec, "storageClassName", "") == claim.storageClassName
		object.subset(object.get(volume.metadata, "labels", {}), object.get(claim, ["selector", "matchLabels"], {}))
	]
	count(selected) > 0
	every volume in selected {
		some source in ["hostPath", "local", "nfs"]
		volume.spec[source]
	}
}

_on_one_node if node_summary.size == 1

_on_one_node if pod.spec.nodeName != ""

_on_one_node if {
	some [key, path] in placement.node_keys
	key == "kubernetes.io/hostname"
	path[count(path) - 1] != "topologyKey"
}

_on_one_node if {
	some term in placement.terms
	term.hard
	not term.anti
	term.value.topologyKey == "kubernetes.io/hostname"
}
