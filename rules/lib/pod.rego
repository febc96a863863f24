# A workload's pods, whatever the kind that makes them. docs/policy-reference.md promises all that has no underscore.
package speclint.pod

_template_path(kind) := object.get({"Pod": [], "CronJob": ["spec", "jobTemplate", "spec", "template"]}, kind, ["spec", "template"])

# template returns what holds the metadata and spec of any workload's pods.
template(workload) := object.get(workload, _template_path(workload.kind), {})

_own := template(input)

spec := _own.spec

path := array.concat(_template_path(input.kind), ["spec"])

labels := object.get(_own, ["metadata", "labels"], {})

annotations := object.get(_own, ["metadata", "annotations"], {})

containers := [{"value": container, "path": array.concat(path, [list, i]), "init": list == "initContainers"} |
	some list in ["initContainers", "containers", "ephemeralContainers"]
	some i, container in spec[list]
	is_object(container)
]

# at returns the path of a field of the pod's spec.
at(fields) := array.concat(path, fields)
