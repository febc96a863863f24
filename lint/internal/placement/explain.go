package placement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// An Explanation says why a pod stays Pending.
type Explanation struct {
	Nodes int
	// Refusals groups the nodes by their reason. The nodes that passed the most filters come first.
	Refusals []NodesRefusing
	// Pools says, for each autoscaled pool, why no node is added to it.
	Pools []PoolRefusing
}

// NodesRefusing are the nodes that refuse a pod for one reason.
type NodesRefusing struct {
	Refusal
	Nodes int
	// Example is one of the nodes, a Ready one if there is any. Condition is that node's condition.
	Example   *cluster.Node
	Condition Condition
	// MostFree is set for an Insufficient resource. It is the largest amount that one of the nodes has free.
	MostFree int64
	// Chosen says that Example meets the pod's node selector and node affinity, so only its taint keeps the pod off.
	Chosen bool
}

// Closer sorts refusals so that the nodes that passed the most filters come first.
func Closer(a, b NodesRefusing) int {
	return cmp.Or(cmp.Compare(b.closeness(), a.closeness()), cmp.Compare(b.Nodes, a.Nodes))
}

// closeness is higher for nodes that came closer to taking the pod.
func (r NodesRefusing) closeness() int {
	if r.Chosen {
		return 2*int(NodeAffinityMismatch) + 1
	}
	return 2 * int(r.Reason)
}

// Explain says why each node refuses another pod of type k at the end of the layout.
func (l *Layout) Explain(k int) Explanation {
	var e Explanation
	m := l.model
	p, fixed, filtered := m.At(l.end), m.snapshot.nodeRefusals(m.podTypes[k].Pod), map[*nodeState]Refusal{}
	for s, nodes := range l.finalNodes {
		e.Nodes += len(nodes)
		if reason := m.nodeReason(k, s, fixed(l.source(nodes[0]))); reason != Fits {
			l.count(&e, k, nodes, s, Refusal{Reason: reason}, 0)
		} else if !m.eachShortage(k, s.pods, l.source(nodes[0]), func(r Refusal, free int64) { l.count(&e, k, nodes, s, r, free) }) {
			if _, ok := filtered[s]; !ok {
				filtered[s] = p.refusal(k, s)
			}
			l.count(&e, k, nodes, s, filtered[s], 0)
		}
	}
	slices.SortStableFunc(e.Refusals, Closer)
	if m.options.Grow && !m.podTypes[k].daemon {
		for i := range m.snapshot.pools {
			e.Pools = append(e.Pools, m.explainPool(p, k, &m.snapshot.pools[i], fixed))
		}
	}
	return e
}

// nodeReason runs the filters that the scheduler runs before NodeResourcesFit. fixed is the result of nodeRefusal.
func (m *Model) nodeReason(k int, s *nodeState, fixed Reason) Reason {
	switch {
	case m.podTypes[k].daemon && (fixed != Fits || s.pods[k] > 0):
		return PreFilterExcluded
	case s.class.condition == Draining:
		return Cordoned
	case s.class.condition != Ready:
		return UntoleratedTaint
	case fixed == Fits && m.clashes(s, k):
		return PortTaken
	}
	return fixed
}

// eachShortage calls report for each resource of which a node that holds pods has too little for a pod of type k. It returns
// whether there was such a resource.
func (m *Model) eachShortage(k int, pods []int, node int, report func(r Refusal, free int64)) (short bool) {
	for r, name := range m.resources {
		free := m.snapshot.left(name, node)
		for j, other := range m.podTypes {
			free -= other.request[r] * int64(pods[j])
		}
		if request := m.podTypes[k].request[r]; request > max(0, free) {
			report(Refusal{Reason: Insufficient, Resource: name}, max(0, free))
			short = true
		}
	}
	return short
}

func (l *Layout) count(e *Explanation, k int, nodes []int, s *nodeState, r Refusal, free int64) {
	if r.Reason == Fits {
		return
	}
	node := nodes[0]
	at := slices.IndexFunc(e.Refusals, func(known NodesRefusing) bool { return known.Refusal == r })
	if at < 0 {
		at = len(e.Refusals)
		e.Refusals = append(e.Refusals, NodesRefusing{Refusal: r, Example: l.Node(node), Condition: s.class.condition})
	}
	known := &e.Refusals[at]
	if known.Condition != Ready && s.class.condition == Ready {
		known.Example, known.Condition = l.Node(node), Ready
	}
	known.Nodes, known.MostFree = known.Nodes+len(nodes), max(known.MostFree, free)
	if r.Reason == UntoleratedTaint && !known.Chosen && s.class.condition == Ready &&
		l.model.podTypes[k].nodes.refusal(l.Node(node)) == Fits {
		known.Chosen, known.Example, known.Condition = true, l.Node(node), Ready
	}
}

// Event returns the message of the scheduler's FailedScheduling event.
func (e Explanation) Event() string {
	if e.Nodes == 0 {
		return "no nodes available to schedule pods"
	}
	nodes := map[string]int{}
	for _, r := range e.Refusals {
		nodes[r.Event()] += r.Nodes
	}
	var parts []string
	for words, count := range nodes {
		parts = append(parts, fmt.Sprintf("%d %s", count, words))
	}
	slices.Sort(parts)
	return fmt.Sprintf("0/%d nodes are available: %s", e.Nodes, strings.Join(parts, ", "))
}
