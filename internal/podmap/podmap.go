// Package podmap defines the format that says which pods a custom resource makes. Users write it under kinds in the
// configuration, and the operators that speclint knows are files in the same format. Keys are never removed.
package podmap

import "sigs.k8s.io/kustomize/kyaml/yaml"

// A Kind maps one kind of custom resource.
type Kind struct {
	Kind   string `json:"kind" required:"true" doc:"The resource's kind, or * for every kind of the group."`
	Group  string `json:"group" doc:"Its API group. Without one, the kind is mapped in every group."`
	NoPods bool   `json:"no-pods" doc:"The kind makes no pods of its own, though it may look as if it did."`
	Parent Parent `json:"parent" doc:"A resource of the same group whose settings this one inherits. Paths reach it as parent."`
	// Pods is the only group of pods if Groups is empty, and otherwise what all of Groups have in common.
	Pods
	Groups []Pods `json:"pods" doc:"Several groups of pods. The keys beside this list hold for each of them."`
}

// A Parent says how a resource names the one that it inherits from.
type Parent struct {
	Kinds []string `json:"kinds" doc:"The kinds that the parent may have."`
	Name  string   `json:"name" doc:"The path of the parent's name."`
}

// A Condition decides whether a part of a mapping applies. A path is true if it leads to anything but false or "".
type Condition struct {
	When   string `json:"when" doc:"Apply this only if the path is set, or the expression is true."`
	Unless string `json:"unless" doc:"Skip this if the path is set, or the expression is true."`
}

// Pods describes a group of identical pods.
type Pods struct {
	Condition
	At    string            `json:"at" doc:"The path of the group, or of a list of groups. Paths reach each as item."`
	Times string            `json:"times" doc:"The path of a number of shards. Each is a group, and has an index."`
	Let   map[string]string `json:"let" doc:"Names for paths and expressions."`

	Like     string            `json:"like" doc:"Deployment (the default), StatefulSet, DaemonSet, ReplicaSet, Job, CronJob or Pod."`
	Name     string            `json:"name" doc:"What messages call the group."`
	Owner    string            `json:"owner" doc:"The Kind/name of the controller that the operator makes for the pods."`
	Selector map[string]string `json:"selector" doc:"The labels that the operator gives these pods and no others."`

	Replicas    string     `json:"replicas" doc:"The path of the replica count."`
	MaxReplicas string     `json:"max-replicas" doc:"The path of the most replicas that the operator scales to."`
	Ordered     string     `json:"ordered" doc:"Whether each pod waits for the one before it."`
	Strategy    *yaml.Node `json:"strategy" schema:"any" doc:"How pods are replaced, as in a Deployment, or BlueGreen."`

	Template  string            `json:"template" doc:"The path of a whole pod template."`
	Partial   bool              `json:"partial" doc:"The operator completes the template, so only scheduling is checked."`
	Container string            `json:"container" doc:"The name of the main container, which the operator adds if it is missing."`
	Labels    string            `json:"labels" doc:"The path of the pod's labels."`
	Resources string            `json:"resources" doc:"The path of the main container's resources."`
	Fields    map[string]string `json:"fields" doc:"The paths of fields of the pod's spec, such as nodeSelector, by their names there."`
	Patches   []Patch           `json:"patches" doc:"What the operator adds to the pod."`
	Defaults  []Patch           `json:"defaults" doc:"What the operator sets where the pod has nothing."`

	Claims    []Claim     `json:"claims" doc:"The claims that each pod has to itself."`
	Budgets   []Budget    `json:"budgets" doc:"The PodDisruptionBudgets that the operator makes."`
	Unchecked []Unchecked `json:"unchecked" doc:"Settings that the mapping cannot follow. The group is then reported as not checked."`
}

// A Patch changes a pod. Its strings may hold ${path} and ${expression}.
type Patch struct {
	Condition
	Each      string     `json:"each" doc:"Repeat this for each element of a list."`
	Labels    *yaml.Node `json:"labels" schema:"any" doc:"Labels of the pod."`
	Spec      *yaml.Node `json:"spec" schema:"any" doc:"Part of the pod's spec. Containers and volumes merge by name; other lists grow."`
	Container *yaml.Node `json:"container" schema:"any" doc:"Part of the main container."`
	Requires  *yaml.Node `json:"requires" schema:"any" doc:"A requirement to add to every term of the required node affinity."`
}

// A Claim is a PersistentVolumeClaim that the operator makes for each pod.
type Claim struct {
	Condition
	Each  string     `json:"each" doc:"Repeat this for each element of a list."`
	Name  string     `json:"name" required:"true" doc:"The name of the claim's template."`
	Names string     `json:"names" doc:"The names of the claims, with * for the pod's number, if not as a StatefulSet has them."`
	Spec  *yaml.Node `json:"spec" schema:"any" doc:"The claim's spec. It is ReadWriteOnce unless it says otherwise."`
}

// A Budget is a PodDisruptionBudget that the operator makes.
type Budget struct {
	Condition
	Spec *yaml.Node `json:"spec" schema:"any" doc:"The budget's spec. Without a selector, it selects the group's pods."`
}

// Unchecked names a setting that makes a mapping wrong.
type Unchecked struct {
	Condition
	Reason string `json:"reason" required:"true" doc:"What the finding says."`
}
