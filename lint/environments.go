package lint

import (
	"slices"

	"github.com/speclint/speclint/render/manifest"
)

// An Environment is everything that Argo CD, Flux or helmfile deploys to one cluster.
type Environment struct {
	Name string `json:"name"`
	// Checked of its Releases were rendered whole. Summary.Skipped says what the others lack.
	Releases int `json:"releases"`
	Checked  int `json:"checked"`
	// SharedInventory means that the inventory which it was checked against stood for another environment too.
	SharedInventory bool `json:"sharedInventory,omitempty"`
}

// describeEnvironments returns a row for each target that has releases.
func describeEnvironments(opts Options) []Environment {
	targets := slices.DeleteFunc(slices.Clone(opts.Targets), func(t Target) bool { return t.Releases == 0 })
	users := map[*Inventory]int{}
	for _, target := range targets {
		users[target.inventoryOr(opts.Inventory)]++
	}
	var environments []Environment
	for _, target := range targets {
		inventory := target.inventoryOr(opts.Inventory)
		environments = append(environments, Environment{
			Name: target.Name, Releases: target.Releases, Checked: target.Checked,
			SharedInventory: inventory != nil && users[inventory] > 1,
		})
	}
	return environments
}

func (t *Target) inventoryOr(fallback *Inventory) *Inventory {
	if t.Inventory != nil {
		return t.Inventory
	}
	return fallback
}

// A unitGroup is the units of a target that compete with each other.
type unitGroup struct {
	// name sets the group apart from the target's other groups. It is empty for the target's main group.
	name  string
	units []*manifest.Unit
}

// groups divides the target's units. A chart with its own values file for this target is not known to be deployed beside the
// other units, so it is checked alone. So is each release of a Separate target.
func (t *Target) groups() []unitGroup {
	var groups []unitGroup
	position := map[string]int{}
	for _, unit := range t.Units {
		name := ""
		switch {
		case unit.ValuesFor != "", t.Separate && unit.Release == "":
			name = unit.Name
		case t.Separate:
			name = unit.Release
		}
		if _, known := position[name]; !known {
			position[name] = len(groups)
			groups = append(groups, unitGroup{name: name})
		}
		groups[position[name]].units = append(groups[position[name]].units, unit)
	}
	if groups == nil {
		return []unitGroup{{}} // the summary still describes the target's cluster
	}
	return groups
}

// withAssumptions adds what a unit's rendering assumed to the outcomes of one of its workloads.
func withAssumptions(outcomes []Outcome, unit *manifest.Unit) []Outcome {
	for i := range outcomes {
		outcomes[i].Assumes = slices.Concat(outcomes[i].Assumes, unit.Assumes)
	}
	return outcomes
}

// A deployment is what a job knows of its target, beside the name.
type deployment struct {
	// group tells the job from the target's other jobs; see unitGroup.
	group   string
	aliases []string
	// hasReleases says that the target is an environment that was found. lacksReleases says that some were not rendered whole.
	hasReleases, lacksReleases bool
}

func (t *Target) deployment(group unitGroup) deployment {
	return deployment{
		group: group.name, aliases: t.Aliases, hasReleases: t.Releases > 0,
		lacksReleases: group.name == "" && t.Checked < t.Releases,
	}
}
