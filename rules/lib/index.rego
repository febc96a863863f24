# Look-ups over the whole unit. The engine computes each of these rules once and shares it among the unit's objects,
# so they must read neither input nor data.speclint.namespace.
package speclint.internal.index

import data.speclint.internal.inventory
import data.speclint.internal.unseen_pods
import data.speclint.internal.workload_kinds
import data.speclint.objects
import data.speclint.pod
import data.speclint.selectors

workloads := [{"namespace": namespace, "name": sprintf("%s/%s", [kind, name]), "labels": labels, "spec": template.spec} |
	some kind in workload_kinds
	template := pod.template(objects[kind][namespace][name])
	labels := object.get(template, ["metadata", "labels"], {})
]

# by_label gives the places in workloads by [namespace, key, value], and by [namespace] alone. It groups by union_n,
# because OPA takes quadratic time over a rule such as "by_label[key] contains i".
by_label := object.union_n(array.concat(
	[{[workload.namespace]: {i: i}} | some i, workload in workloads],
	[{[workload.namespace, key, value]: {i: i}} | some i, workload in workloads; some key, value in workload.labels],
))

# autoscalers gives what scales a workload, by [namespace, kind, name].
autoscalers := object.union_n([{[namespace, object.get(target, "kind", "Deployment"), target.name]: {title: autoscaler}} |
	some kind, fields in {"HorizontalPodAutoscaler": ["minReplicas", "maxReplicas", 1], "ScaledObject": ["minReplicaCount", "maxReplicaCount", 0]}
	spec := objects[kind][namespace][name].spec
	target := spec.scaleTargetRef
	title := sprintf("%s/%s", [kind, name])
	autoscaler := {"name": title, "min": object.get(spec, fields[0], fields[2]), "max": object.get(spec, fields[1], 100)}
])

# selected returns the workloads of a namespace whose pods a LabelSelector selects.
selected(namespace, selector) := [workloads[i] |
	some key in _narrowest(namespace, selector)
	some i in by_label[key]
	selectors.matches(selector, workloads[i].labels)
]

# _narrowest returns the keys of by_label for the one requirement of a selector that the fewest workloads meet.
_narrowest(namespace, selector) := keys if {
	exact := [[count(object.get(by_label, [[namespace, key, value]], [])), [[namespace, key, value]]] | some key, value in selector.matchLabels]
	among := [[sum([count(by_label[key]) | some key in any_of]), any_of] |
		some expression in selector.matchExpressions
		expression.operator == "In"
		any_of := {[namespace, expression.key, value] | some value in expression.values}
	]
	keys := min(array.concat(exact, among))[1]
} else := [[namespace]]

# selects_any is true if a LabelSelector selects pods of the unit, or of the inventory.
selects_any(namespace, selector) if {
	some key in _narrowest(namespace, selector)
	some i in by_label[key]
	selectors.matches(selector, workloads[i].labels)
}

selects_any(namespace, selector) if selectors.matches(selector, inventory.pod_labels[namespace][_])

# missing_pods_severity is for a reference to pods that the unit does not have. They may well come from elsewhere if it
# has none in the namespace, if an operator may make some, or if a part of it was not rendered.
missing_pods_severity(namespace) := "warning" if {
	by_label[[namespace]]
	not unseen_pods
	not placeholders[namespace]
} else := "note"

# placeholders are the namespaces that have pods with a label which another tool fills in.
placeholders := {workload.namespace | some workload in workloads; contains(workload.labels[_], "${")}

# unselected_severity is for a selector that matches no pod. A workload that may create pods can make some that it matches.
unselected_severity(namespace) := "note" if {
	creates_pods[namespace]
} else := missing_pods_severity(namespace)

# creates_pods are the namespaces in which a workload of the unit has a role that lets it create pods.
creates_pods := {namespace |
	some binding_kind in ["RoleBinding", "ClusterRoleBinding"]
	binding := objects[binding_kind][binding_namespace][_]
	role_namespace := {"Role": binding_namespace, "ClusterRole": ""}[binding.roleRef.kind]
	some rule in objects[binding.roleRef.kind][role_namespace][binding.roleRef.name].rules
	rule.resources[_] in {"pods", "*"}
	rule.verbs[_] in {"create", "*"}
	some subject in binding.subjects
	subject.kind == "ServiceAccount"
	some home in _homes[subject.name]
	namespace := {"RoleBinding": binding_namespace, "ClusterRoleBinding": home}[binding_kind]
}

# _homes gives the namespaces of the workloads that run as a service account, by its name.
_homes := object.union_n([{object.get(workload.spec, "serviceAccountName", "default"): {workload.namespace: workload.namespace}} | some workload in workloads])

# schedulers are the names of the schedulers that the unit itself configures, in a profile or by a flag.
schedulers := {match[1] |
	some text in _scheduler_settings
	some match in regex.find_all_string_submatch_n(`(?:schedulerName"?:\s*|--scheduler-name=)["']?([\w.-]+)`, text, -1)
}

_scheduler_settings := {text |
	text := objects.ConfigMap[_][_].data[_]
	contains(text, "KubeSchedulerConfiguration")
} | {argument |
	some workload in workloads
	some container in workload.spec.containers
	some list in ["command", "args"]
	some argument in container[list]
	startswith(argument, "--scheduler-name=")
}
