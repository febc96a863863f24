package inventory

import (
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/inventory/eksctl"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
	"github.com/speclint/speclint/lint/internal/inventory/karpenter"
)

// This file takes in the nodes that Karpenter and eksctl manage.

func readNodePool(o source.Object) (step, error) {
	np, err := karpenter.ReadNodePool(o)
	return func(b *builder) error {
		b.nodePools = append(b.nodePools, np)
		return nil
	}, err
}

func readNodeClass(o source.Object) (step, error) {
	class, err := karpenter.ReadNodeClass(o)
	id := o.ID
	return func(b *builder) error {
		b.nodeClasses[id] = class
		return nil
	}, err
}

func readEksctl(o source.Object) (step, error) {
	return func(b *builder) error {
		created, err := eksctl.Read(o, &b.notes, b.maxNodes)
		b.platform = eks
		b.sawVersion(created.Version)
		for _, group := range created.Groups {
			b.declared = append(b.declared, &declaredPool{Pool: group.Spec, pool: group.Pool, nodeGroup: true})
		}
		b.autoMode = append(b.autoMode, created.AutoMode...)
		return err
	}, nil
}

// addAutoModePools adds Auto Mode's NodePools, unless the inventory has the real ones.
func (b *builder) addAutoModePools() error {
	for _, pool := range b.autoMode {
		if _, listed := b.seen[source.Identity{Kind: "NodePool", Name: pool.Name}]; listed {
			continue
		}
		documents, err := yamlfile.Parse(pool.At.File, pool.Manifest(), yamlfile.Limits{})
		if err != nil {
			return err
		}
		if err := stepFor(source.Object{Document: documents[0]}, "NodePool")(b); err != nil {
			return err
		}
		b.nodePools[len(b.nodePools)-1].MoveTo(pool.At)
	}
	return nil
}

func (b *builder) addNodePoolOffers() error {
	managed := karpenter.Inventory{
		Cluster: b.Cluster, NodePools: b.nodePools, NodeClasses: b.nodeClasses, MaxNodes: b.maxNodes, Notes: &b.notes,
	}
	for _, p := range b.declared {
		managed.DeclaredZones = append(managed.DeclaredZones, p.Zones...)
	}
	if err := managed.AddOffers(); err != nil {
		return err
	}
	return b.checkNodeNames()
}
