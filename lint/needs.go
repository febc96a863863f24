package lint

import (
	"context"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/write"
	"github.com/speclint/speclint/lint/internal/needs"
	"github.com/speclint/speclint/lint/internal/resize"
	"github.com/speclint/speclint/render/manifest"
)

// A NeedsReport gives the smallest clusters on which manifests hold.
type NeedsReport struct {
	Version int `json:"version"`
	// Sizings has an entry for each unit that is checked alone, and for each target.
	Sizings []Sizing `json:"sizings"`
	// Skipped lists what could not be rendered or placed.
	Skipped []manifest.Skip `json:"skipped,omitempty"`
}

// A Sizing is what one unit or target needs.
type Sizing struct {
	Units  []string `json:"units"`
	Target string   `json:"target,omitempty"`
	// Scenarios has what each of finding.Scenarios needs, with the install that it starts from.
	Scenarios []Need `json:"scenarios"`
	// All is the smallest cluster on which every scenario holds that can. Its Scenario is empty.
	All Need `json:"all"`
}

// A Need is the smallest cluster on which a scenario holds.
type Need struct {
	Scenario finding.Scenario `json:"scenario,omitempty"`
	// Unmet says why no cluster will do. The other fields are then empty.
	Unmet string `json:"unmet,omitempty"`
	// Because says what goes wrong with one node fewer, in the largest pool that could give one up.
	Because string `json:"because,omitempty"`
	Nodes   int    `json:"nodes"`
	Zones   int    `json:"zones"`
	Pools   []Pool `json:"pools,omitempty"`
	// Inventory is the cluster as the text of an inventory file.
	Inventory string `json:"inventory,omitempty"`
}

// A Pool is a number of like nodes.
type Pool struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	// Current is the number of nodes that the inventory gives the pool, if there is an inventory.
	Current *int `json:"current,omitempty"`
	// Autoscaled marks a pool of the inventory that can grow. Raise has each of its bounds that is too low for Count,
	// with the value that is enough. The keys are as in an inventory file: max, or limits.RESOURCE.
	Autoscaled   bool              `json:"autoscaled,omitempty"`
	Raise        map[string]string `json:"raise,omitempty"`
	InstanceType string            `json:"instanceType,omitempty"`
	Zones        []string          `json:"zones,omitempty"`
	Allocatable  map[string]string `json:"allocatable"`
	Labels       map[string]string `json:"labels,omitempty"`
	Taints       []string          `json:"taints,omitempty"`
}

// Needs finds the smallest clusters on which the scenarios hold, whatever the scheduler picks. With an inventory it
// answers in that inventory's pools. It reads the same of opts as Plan.
func Needs(ctx context.Context, units []*manifest.Unit, opts Options) (*NeedsReport, error) {
	sizings, skipped, err := forEachJob(ctx, units, opts, func(ctx context.Context, j *job, _ *checker.Result) (Sizing, error) {
		return j.sizing(ctx)
	})
	if err != nil {
		return nil, err
	}
	return &NeedsReport{Version: reportVersion, Sizings: sizings, Skipped: skipped}, nil
}

func (j *job) sizing(ctx context.Context) (Sizing, error) {
	sizing := Sizing{Units: j.unitNames(), Target: j.target}
	var met []finding.Scenario
	finder := needs.NewFinder(j.input)
	for _, name := range finding.Scenarios() {
		need, err := j.need(ctx, finder, needs.Goal{Scenarios: []finding.Scenario{name}})
		if err != nil {
			return sizing, err
		}
		need.Scenario = name
		sizing.Scenarios = append(sizing.Scenarios, need)
		if need.Unmet == "" {
			met = append(met, name)
		}
	}
	// Bunched replicas have no row of their own, but a cluster that is to lint clean must see to them.
	for _, goal := range []needs.Goal{{Scenarios: met, Spread: true}, {Scenarios: met}} {
		var err error
		sizing.All, err = j.need(ctx, finder, goal)
		if err != nil || sizing.All.Unmet == "" {
			return sizing, err
		}
	}
	return sizing, nil
}

func (j *job) need(ctx context.Context, finder *needs.Finder, goal needs.Goal) (Need, error) {
	answer, err := finder.Find(ctx, goal)
	if err != nil || answer.Cluster == nil {
		return Need{Unmet: answer.Unmet}, err
	}
	c := answer.Cluster
	text, err := write.Inventory(c)
	need := Need{Because: answer.Because, Nodes: len(c.Nodes), Zones: len(c.Zones()), Inventory: string(text)}
	for _, pool := range c.Pools {
		need.Pools = append(need.Pools, j.describePool(c, pool))
	}
	return need, err
}

func (j *job) describePool(c *cluster.Cluster, pool *cluster.Pool) Pool {
	described := Pool{Name: pool.Name, Allocatable: map[string]string{}}
	capacity := cluster.Resources{}
	for _, node := range c.Nodes {
		if node.Pool != pool {
			continue
		}
		described.Count++
		capacity.Add(node.Capacity)
		if zone := node.Labels[corev1.LabelTopologyZone]; zone != "" && !slices.Contains(described.Zones, zone) {
			described.Zones = append(described.Zones, zone)
		}
	}
	if stated := j.input.Cluster; stated != nil {
		described.compareWith(stated, capacity)
	}
	if len(pool.Offers) == 0 {
		return described
	}
	shape := pool.Offers[0].Shape
	described.InstanceType = pool.Offers[0].InstanceType
	for name, amount := range shape.Allocatable {
		if amount > 0 && amount < cluster.Unlimited {
			described.Allocatable[string(name)] = cluster.Format(name, amount)
		}
	}
	// Every pool has these unless it says otherwise.
	usual := map[string]string{
		corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64", corev1.LabelTopologyZone: shape.Labels[corev1.LabelTopologyZone],
	}
	described.Labels, described.Taints = maps.Clone(shape.Labels), taintsOf(shape)
	maps.DeleteFunc(described.Labels, func(key, value string) bool { return value != "" && usual[key] == value })
	return described
}

// compareWith says how the pool, whose nodes have the given capacity in all, differs from the inventory's.
func (p *Pool) compareWith(stated *cluster.Cluster, capacity cluster.Resources) {
	p.Current = new(resize.Size(stated, p.Name))
	pool := stated.Pool(p.Name)
	p.Autoscaled = pool.Autoscaler != cluster.NoAutoscaler
	if !p.Autoscaled || p.Count <= *p.Current {
		return
	}
	p.Raise = map[string]string{}
	if pool.Max > 0 && p.Count > pool.Max {
		p.Raise["max"] = strconv.Itoa(p.Count)
	}
	for name, limit := range pool.Limits {
		if capacity[name] > limit {
			p.Raise["limits."+string(name)] = cluster.Format(name, capacity[name])
		}
	}
}
