// Package placement has kube-scheduler's filters, and a search over the choices that the filters leave open.
//
// The scheduler filters the nodes for a pod, then picks one by scores that change with load and configuration. This
// package runs the filters and leaves the pick free, so it can say what happens for every pick that a scheduler could make.
//
// # Glossary
//
//   - Snapshot: the cluster's nodes, with the pods that already run on them.
//   - Offer: a node that an autoscaler could add.
//   - Pod type: pods with the same template, such as one revision of a Deployment. In the code, k is a pod type's index.
//   - Model: a snapshot reduced to what a few pod types can observe. [Snapshot.Compile] builds it.
//   - Equivalence class: nodes for which every filter gives those pod types the same answer.
//   - Node state: an equivalence class, with how many pods of each type one node holds.
//   - Cluster state: how many nodes are in each node state. It names no node, so its size does not grow with the cluster.
//   - Topology: a division of the nodes into domains, most often by a label such as the zone.
//   - Counter: the number of matching pods in each domain of a topology. The filters that span nodes read only counters.
//   - Move: one event. A pod is placed or deleted, or nodes are drained or lost.
//   - Trace: a series of moves from the empty cluster. It ends when the scenario's [Transitions] allow no further move.
//   - Competitors: an upper bound on the pods that run while one more pod is Pending. The proofs reason about these.
//
// # Example
//
// A Deployment has 3 replicas, spread over zones with a maxSkew of 1. Zone a has 50 nodes with room for one replica each,
// and zone b has one such node. The nodes fall into two equivalence classes, A and B. Writing A1 for a node of class A
// that holds one pod, the cluster states are:
//
//	                 50 A0, 1 B0
//	                /           \
//	49 A0, 1 A1, 1 B0           50 A0, 1 B1      the first pod may go to either zone
//	                \           /
//	              49 A0, 1 A1, 1 B1              the second must go to the other
//	                      |
//	              48 A0, 2 A1, 1 B1              zone b is full, and zone a is within maxSkew
//
// That is five states for 51 nodes. Every trace ends with 3 pods, so the install holds. A fourth replica would make the
// skew 2 in zone a and finds no room in zone b, so with 4 replicas every trace would fail.
//
// # Files
//
//   - snapshot*.go build the snapshot, and model*.go reduce it to a model.
//   - filter_*.go each model some of the scheduler's Filter plugins, and name them.
//   - proof*.go settle the common cases with no search. [Model.NeverStuck] proves success, and [Model.Bound] failure.
//   - search*.go follow traces. [Model.Sample] follows one, and an [Explorer] follows all.
//   - explain*.go replay a trace on named nodes, and say why a pod stays Pending.
package placement
