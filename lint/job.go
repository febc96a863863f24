package lint

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/render/manifest"
)

// A job is what is checked as one: a unit alone, or the units of a target.
type job struct {
	target     string
	deployment deployment
	together   bool
	units      []*manifest.Unit
	inventory  *Inventory
	input      checker.Input
	unitOf     map[*manifest.Object]*manifest.Unit
	// combined is what conftest's rules see at once.
	combined []*manifest.Object
}

// jobsOf returns a job for each unit, then those of each target.
func jobsOf(units []*manifest.Unit, targets []Target, inventory *Inventory, opts Options) ([]*job, error) {
	mappings, err := mappingsOf(opts.Kinds)
	if err != nil {
		return nil, err
	}
	// The jobs of one inventory share its layout.
	empty := map[*Inventory]checker.Input{nil: {Mappings: mappings, MaxReplicas: opts.MaxReplicas, Steps: opts.Steps}}
	newJob := func(units []*manifest.Unit, inventory *Inventory) *job {
		if _, ok := empty[inventory]; !ok {
			empty[inventory] = empty[nil].On(inventory.cluster)
		}
		j := &job{units: units, inventory: inventory, input: empty[inventory], unitOf: map[*manifest.Object]*manifest.Unit{}}
		for _, unit := range units {
			j.add(unit)
		}
		return j
	}
	jobs := make([]*job, 0, len(units)+len(targets))
	for _, unit := range units {
		jobs = append(jobs, newJob([]*manifest.Unit{unit}, inventory))
	}
	for _, target := range targets {
		for _, group := range target.groups() {
			j := newJob(group.units, target.inventoryOr(inventory))
			j.target, j.deployment = target.Name, target.deployment(group)
			j.together = group.name == "" || group.units[0].ValuesFor == ""
			jobs = append(jobs, j)
		}
	}
	combine(jobs)
	return jobs, nil
}

func (j *job) add(unit *manifest.Unit) {
	for _, object := range unit.Objects {
		j.unitOf[object] = unit
		j.input.Objects = append(j.input.Objects, object)
		j.input.Namespaces = append(j.input.Namespaces, cmp.Or(unit.Namespace, "default"))
	}
}

// name tells the job from the others of a run.
func (j *job) name() string {
	if j.together {
		return strings.TrimSpace("target " + j.target + " " + j.deployment.group)
	}
	return j.units[0].Name
}

func (j *job) unitNames() []string {
	names := make([]string, len(j.units))
	for i, unit := range j.units {
		names[i] = unit.Name
	}
	return names
}

// describe names one of the job's objects, with the namespace that it ends up in if that is known.
func (j *job) describe(object *manifest.Object) finding.Object {
	named := finding.Object{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
	unit := j.unitOf[object]
	if unit != nil && !openapi.IsCertainlyClusterScoped(yaml.TypeMeta{APIVersion: object.APIVersion, Kind: object.Kind}) {
		named.Namespace = cmp.Or(named.Namespace, unit.Namespace)
	}
	return named
}
