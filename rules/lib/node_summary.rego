# What the inventory says of its nodes as a whole. A pool that can grow may have hundreds of shapes, so the engine shares
# these rules among the unit's objects, as it does those of index.
package speclint.internal.node_summary

import data.speclint.cluster

# known is false with no inventory, and for one that has neither nodes nor pools that can grow.
known if count(cluster.shapes) > 0

size := sum([shape.count | some shape in cluster.shapes])

# shapes leaves out the sizes, in which most shapes of a NodePool differ.
shapes := {object.filter(shape, ["labels", "unknownLabels", "taints"]) | some shape in cluster.shapes}

label_keys := {key | some shape in shapes; some key, _ in shape.labels} | {key | key := shapes[_].unknownLabels[_]}

by_zone := {zone: [shape | some shape in shapes; shape.labels[_zone] == zone] | some zone in _zones}

_zone := "topology.kubernetes.io/zone"

_zones := {shape.labels[_zone] | some shape in shapes}

spot := [shape | some shape in shapes; _is_spot(shape)]

on_demand := [shape | some shape in shapes; not _is_spot(shape)]

_is_spot(shape) if {
	some key, value in {
		"karpenter.sh/capacity-type": "spot",
		"eks.amazonaws.com/capacityType": "SPOT",
		"cloud.google.com/gke-spot": "true",
		"cloud.google.com/gke-preemptible": "true",
		"kubernetes.azure.com/scalesetpriority": "spot",
	}
	shape.labels[key] == value
}
