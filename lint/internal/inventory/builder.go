package inventory

import (
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
	"github.com/speclint/speclint/lint/internal/inventory/karpenter"
	"github.com/speclint/speclint/render/manifest"
)

// A builder gathers the objects of all files, which may refer to each other in any order, and then makes the cluster.
type builder struct {
	*cluster.Cluster
	notes    source.Notes
	maxNodes int
	seen     map[source.Identity]manifest.Span
	// settingsAt has the place of each setting that an Inventory states.
	settingsAt map[string]manifest.Span

	declared       []*declaredPool
	dumped         []dumpedNode
	nodePools      []*karpenter.NodePool
	nodeClasses    map[source.Identity]*karpenter.NodeClass
	autoMode       []karpenter.AutoModePool
	running        []runningPods
	possibleParams []possibleParam
	pods           podStore
	// version is the newest that a kubelet or an eksctl config has, and platform the first that one shows.
	version, platform string
}

func newBuilder(maxNodes int) *builder {
	return &builder{
		Cluster:     &cluster.Cluster{},
		maxNodes:    maxNodes,
		seen:        map[source.Identity]manifest.Span{},
		settingsAt:  map[string]manifest.Span{},
		nodeClasses: map[source.Identity]*karpenter.NodeClass{},
		pods:        newPodStore(),
	}
}

// isFirst reports whether an object has not been read before. Dumps may overlap, but one file that has a node twice is
// an error.
func (b *builder) isFirst(id source.Identity, at manifest.Span) (bool, error) {
	earlier, repeated := b.seen[id]
	switch {
	case !repeated:
		b.seen[id] = at
	case id.Kind == "Node" && earlier.File == at.File:
		return false, source.ErrorAt(at, "%s is also at %s; give each node a name of its own", id, source.Where(earlier))
	default:
		b.notes.Ignore(at, id.String(), "the inventory has listed the same before")
	}
	return !repeated, nil
}

// finish takes its stages in the order in which they need each other.
func (b *builder) finish() error {
	for _, stage := range []func() error{b.addAutoModePools, b.addNodes, b.addNodePoolOffers, b.addRunning, b.addParams} {
		if err := stage(); err != nil {
			return err
		}
	}
	b.poolLooseNodes()
	b.countUsed()
	b.bindPods()
	b.finishDevices()
	b.detectPlatform()
	b.detectSidecars()
	return nil
}
