package lint

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/ignore"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
)

func newIgnores(rules *catalog.Catalog, opts Options) (*ignore.Set, error) {
	entries := make([]ignore.Entry, len(opts.Ignores))
	for i, entry := range opts.Ignores {
		entries[i] = ignore.Entry(entry)
	}
	return ignore.NewSet(ignore.Options{Catalog: rules, Entries: entries, Prefix: opts.Prefix, ReadFile: opts.readSource})
}

// readSource returns a source file by the name that spans give it.
func (o Options) readSource(name string) ([]byte, error) {
	switch {
	case o.ReadFile != nil:
		return o.ReadFile(name)
	case filepath.IsAbs(name):
		return os.ReadFile(name)
	}
	return os.ReadFile(filepath.Join(o.Dir, name))
}

// forIgnores returns what ignores are matched against.
func (e *entry) forIgnores() ignore.Finding {
	f := ignore.Finding{Rule: e.Rule, Target: e.Target, Object: e.Object, Paths: append([]string{e.File}, e.Units...), Spans: e.spans()}
	f.TargetAliases = e.from.deployment.aliases
	if e.unit != nil && e.unit.Environment != "" && e.unit.Source != "" {
		f.Paths = append(f.Paths, e.unit.Source)
	}
	if object := e.fault.Object; object != nil {
		f.Paths, f.Owners = append(f.Paths, object.File), append(f.Owners, object)
	}
	if causes := e.fault.Causes; len(causes) > 0 && causes[0].Object != nil && e.fault.simulated == nil {
		f.Container = ignore.ContainerAt(causes[0].Object, causes[0].Path)
	}
	// A finding on a PodDisruptionBudget can be silenced on its workload too.
	if simulated := e.fault.simulated; simulated != nil && simulated.Workload != nil {
		f.Owners = slices.Compact(append(f.Owners, simulated.Workload.Object))
	}
	return f
}

// unusedIgnores returns the findings on ignores that silenced nothing.
func (l *linter) unusedIgnores(results []*result) []*entry {
	run := ignore.Run{Partial: l.Partial, Since: l.Since != nil, NeedsInventory: l.needsInventory}
	for _, r := range results {
		incomplete := r.incomplete()
		for _, unit := range r.units {
			run.Units = append(run.Units,
				ignore.LintedUnit{Unit: unit, InTarget: r.together, Incomplete: incomplete, HasInventory: r.inventory != nil})
		}
	}
	// An ignore for a whole directory, say of vendored charts, covers the comments in there too.
	entries, _ := without(l.looseEntries(l.ignores.Unused(run)), func(e *entry) bool { return l.ignores.SilencesByEntry(e.forIgnores()) })
	return entries
}

// needsInventory reports whether a rule's findings may depend on the cluster.
func (l *linter) needsInventory(id string) bool {
	return slices.Contains(scenario.Rules(), id) || slices.Contains(workload.Rules(), id) || l.engine.MayNeedInventory(id)
}
