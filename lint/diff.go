package lint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/objectdiff"
	"github.com/speclint/speclint/render/manifest"
)

// A DiffReport shows what a change does to the rendered objects.
type DiffReport struct {
	Version int `json:"version"`
	// Diffs has one entry for all the environments and units in which the change is the same.
	Diffs []Difference `json:"diffs"`
	// Skipped lists what could not be compared.
	Skipped []manifest.Skip `json:"skipped,omitempty"`
}

// A Difference is what the change does in each of some environments, or of some units that are checked alone.
type Difference struct {
	Environments []string     `json:"environments,omitempty"`
	Units        []string     `json:"units,omitempty"`
	Objects      []ObjectDiff `json:"objects"`
	// Requests is the change in what all pods request at install. NodeRequests is that of DaemonSets, on each of their nodes.
	Requests     []RequestDiff `json:"requests,omitempty"`
	NodeRequests []RequestDiff `json:"nodeRequests,omitempty"`
	// Pools has those of the inventory to which an autoscaler adds more nodes than before, or fewer.
	Pools []PoolDiff `json:"pools,omitempty"`
}

// A DiffAction says what becomes of an object.
type DiffAction string

// The actions.
const (
	DiffAdded   DiffAction = "added"
	DiffRemoved DiffAction = "removed"
	DiffChanged DiffAction = "changed"
)

// An ObjectDiff is the change to one object.
type ObjectDiff struct {
	Object finding.Object `json:"object"`
	Action DiffAction     `json:"action"`
	// Loses says what else is deleted with a claim, a namespace or a CustomResourceDefinition that is removed.
	Loses string `json:"loses,omitempty"`
	// Restarts is set if the workload's pods are replaced.
	Restarts bool `json:"restarts,omitempty"`
	// Fields are those that differ, in an object that is changed.
	Fields []FieldDiff `json:"fields,omitempty"`
}

// A FieldDiff is the change to one field. Before is nil for a field that is added, and After for one that is removed.
// For a text of several lines, they have only the lines that differ.
type FieldDiff struct {
	// Path names a list item by its name if it has one, as in spec.containers[app].image.
	Path   string  `json:"path"`
	Before *string `json:"before,omitempty"`
	After  *string `json:"after,omitempty"`
	// Hidden is set if Before and After stand in for a secret value.
	Hidden bool `json:"hidden,omitempty"`
}

// A RequestDiff is the change in one resource, as a quantity with a sign, such as +500m.
type RequestDiff struct {
	Resource string `json:"resource"`
	Change   string `json:"change"`
}

// A PoolDiff is the change in the number of a pool's nodes, in one way in which the install can settle.
type PoolDiff struct {
	Pool  string `json:"pool"`
	Nodes int    `json:"nodes"`
}

// Diff compares the units and targets with those of opts.Since. It runs no rule, so of the other options it reads only
// Inventory, Targets, Kinds, MaxReplicas, Steps, Skipped and Progress.
func Diff(ctx context.Context, units []*manifest.Unit, opts Options) (*DiffReport, error) {
	if opts.Since == nil {
		return nil, errors.New("there is no earlier revision to compare with")
	}
	pairs, err := pairJobs(units, opts)
	if err != nil {
		return nil, err
	}
	// A Secret of one environment may be made from the values of an Application that is in no environment, or in another.
	var all []*manifest.Object
	for _, pair := range pairs {
		all = append(append(all, pair.before.input.Objects...), pair.now.input.Objects...)
	}
	secrets := objectdiff.SecretsOf(all)
	differences, err := inParallel(ctx, pairs, opts.Progress, func(ctx context.Context, pair jobPair) (d Difference, err error) {
		err = guarded(func() error {
			d, err = pair.difference(ctx, secrets)
			return err
		})
		return d, err
	})
	if err != nil {
		return nil, err
	}
	report := &DiffReport{Version: reportVersion, Diffs: []Difference{}, Skipped: opts.Skipped}
	positions := map[string]int{}
	for i, d := range differences {
		if len(d.Objects) == 0 {
			continue
		}
		content, _ := json.Marshal(d) // it holds only strings and numbers
		position, seen := positions[string(content)]
		if !seen {
			position = len(report.Diffs)
			positions[string(content)] = position
			report.Diffs = append(report.Diffs, d)
		}
		pairs[i].nameIn(&report.Diffs[position])
	}
	return report, nil
}

// A jobPair is one job in two revisions. The job is empty in a revision that lacks it.
type jobPair struct{ before, now *job }

func pairJobs(units []*manifest.Unit, opts Options) ([]jobPair, error) {
	jobs, err := jobsOf(units, opts.Targets, opts.Inventory, opts)
	if err != nil {
		return nil, err
	}
	earlier, err := previousJobs(opts)
	if err != nil {
		return nil, err
	}
	var pairs []jobPair
	for _, j := range jobs {
		pairs = append(pairs, jobPair{cmp.Or(earlier[j.name()], j.emptied()), j})
		delete(earlier, j.name())
	}
	for _, name := range slices.Sorted(maps.Keys(earlier)) {
		pairs = append(pairs, jobPair{earlier[name], earlier[name].emptied()})
	}
	return pairs, nil
}

// emptied returns a job on the same cluster, and with the same name, that has no objects.
func (j *job) emptied() *job {
	empty := *j
	empty.input.Objects, empty.input.Namespaces = nil, nil
	return &empty
}

// nameIn adds the pair to the environments or the units of a difference.
func (pair jobPair) nameIn(d *Difference) {
	if j := pair.now; j.together && j.target != "" {
		d.Environments = sortedSet(append(d.Environments, j.target))
	} else {
		d.Units = append(d.Units, j.unitNames()...)
	}
}

// An objectID is what makes two objects the same one. nth tells apart the namesakes that a directory of alternatives may hold.
type objectID struct {
	finding.Object
	group string
	nth   int
}

func (j *job) objectsByID() (map[objectID]*manifest.Object, []objectID) {
	objects := make(map[objectID]*manifest.Object, len(j.input.Objects))
	var ids []objectID
	for _, object := range j.input.Objects {
		id := objectID{Object: j.describe(object), group: schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).Group}
		for objects[id] != nil {
			id.nth++
		}
		objects[id], ids = object, append(ids, id)
	}
	return objects, ids
}

// hashSuffix matches what kustomize adds to the name of a ConfigMap or a Secret that it generates. Its alphabet has no vowels.
var hashSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`) })

// withoutHash returns the ID that a generated object keeps when its content, and so its name, changes.
func (id objectID) withoutHash() objectID {
	if id.group == "" && (id.Kind == "ConfigMap" || id.Kind == "Secret") {
		id.Name = hashSuffix().ReplaceAllString(id.Name, "-")
	}
	return id
}

// followHashes files each generated object of the earlier revision that is gone under the ID of the one that replaces it,
// so that the two are compared field by field.
func followHashes(before, now map[objectID]*manifest.Object, earlierIDs, ids []objectID) {
	added := map[objectID]objectID{}
	for _, id := range ids {
		if before[id] == nil {
			added[id.withoutHash()] = id
		}
	}
	for i, id := range earlierIDs {
		if successor, found := added[id.withoutHash()]; found && now[id] == nil {
			before[successor], earlierIDs[i] = before[id], successor
			delete(added, id.withoutHash())
		}
	}
}

func (pair jobPair) difference(ctx context.Context, secrets *objectdiff.Secrets) (Difference, error) {
	before, earlierIDs := pair.before.objectsByID()
	now, ids := pair.now.objectsByID()
	followHashes(before, now, earlierIDs, ids)
	var d Difference
	for _, id := range earlierIDs {
		if now[id] == nil {
			d.Objects = append(d.Objects, ObjectDiff{Object: id.Object, Action: DiffRemoved, Loses: lostWith(before[id])})
		}
	}
	// changed has the earlier self of each object that differs, and position its index in d.Objects.
	changed, position := map[*manifest.Object]*manifest.Object{}, map[*manifest.Object]int{}
	for _, id := range ids {
		if before[id] == nil {
			d.Objects = append(d.Objects, ObjectDiff{Object: id.Object, Action: DiffAdded})
		} else if fields := fieldDiffs(before[id], now[id], secrets); len(fields) > 0 {
			changed[now[id]], position[now[id]] = before[id], len(d.Objects)
			d.Objects = append(d.Objects, ObjectDiff{Object: id.Object, Action: DiffChanged, Fields: fields})
		}
	}
	if len(d.Objects) == 0 {
		return d, nil
	}
	was, is := pair.before.input.Admit(), pair.now.input.Admit()
	for _, object := range restarted(was, is, changed) {
		d.Objects[position[object]].Restarts = true
	}
	slices.SortStableFunc(d.Objects, compareObjectDiffs)
	d.Requests, d.NodeRequests = requestDiffs(was, is, false), requestDiffs(was, is, true)
	var err error
	if pair.now.inventory != nil && pair.before.inventory != nil {
		d.Pools, err = poolDiffs(ctx, was, is)
	}
	return d, err
}

func fieldDiffs(before, now *manifest.Object, secrets *objectdiff.Secrets) []FieldDiff {
	var fields []FieldDiff
	for _, f := range objectdiff.Fields(before.Node(), now.Node(), secrets) {
		fields = append(fields, FieldDiff(f))
	}
	return fields
}

// compareObjectDiffs puts first the removals that lose data, and then goes by namespace, kind and name.
func compareObjectDiffs(a, b ObjectDiff) int {
	switch {
	case a.Loses != "" && b.Loses == "":
		return -1
	case a.Loses == "" && b.Loses != "":
		return 1
	}
	return cmp.Or(cmp.Compare(a.Object.Namespace, b.Object.Namespace), cmp.Compare(a.Object.Kind, b.Object.Kind),
		cmp.Compare(a.Object.Name, b.Object.Name))
}

// lostWith says what Kubernetes deletes together with an object, if that is more than the object.
func lostWith(object *manifest.Object) string {
	switch object.Kind {
	case "PersistentVolumeClaim":
		return "its data, unless the volume's reclaim policy is Retain"
	case "Namespace":
		return "everything in the namespace"
	case "CustomResourceDefinition":
		return "every custom resource of its kind"
	}
	return ""
}
