package lint

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/ignore"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// A doubt is a reason why an ignore that silenced nothing in this run may still be needed.
type doubt int

const (
	noDoubt        doubt = iota
	placementDoubt       // there was no inventory, so rules on nodes had little to go on
	anyDoubt             // what the ignore is written for may not have been linted
)

// A written ignore is a comment or an annotation.
type written struct {
	rules []string
	doubt doubt
}

// unusedIgnores reports the ignores that name no rule, or silenced nothing where they surely had their chance.
func (l *linter) unusedIgnores(results []*result) []*entry {
	if rule, _ := l.engine.Rule(fault.UnusedIgnore); !rule.Enabled {
		return nil
	}
	var faults []fault.Fault
	report := func(at manifest.Span, message string) {
		if message != "" {
			faults = append(faults, fault.Fault{Rule: fault.UnusedIgnore, Message: message, Causes: []fault.Cause{{At: at}}})
		}
	}
	all := l.writtenIgnores(results)
	for _, at := range slices.SortedFunc(maps.Keys(all), compareSpans) {
		if len(all[at].rules) == 0 {
			report(at, "this ignore names no rule; write the rule's ID, then the reason")
		}
		for _, rule := range all[at].rules {
			report(at, l.ignores.complaint(use{at: at, rule: rule}, all[at].doubt))
		}
	}
	configDoubt := l.configDoubt(results)
	for i, entry := range l.Ignores {
		if len(entry.Rules) == 0 && configDoubt == noDoubt && !l.ignores.used[use{config: i + 1}] {
			report(entry.At, "this ignore silences nothing; remove it")
		}
		for _, rule := range entry.Rules {
			report(entry.At, l.ignores.complaint(use{config: i + 1, rule: rule}, configDoubt))
		}
	}
	// An ignore for a whole directory, say of vendored charts, covers the comments in there too.
	entries, _ := without(l.looseEntries(faults), l.ignores.byConfig)
	return entries
}

// complaint says what is wrong with one rule of an ignore, if anything.
func (s *ignores) complaint(u use, d doubt) string {
	rule, known := s.engine.Rule(u.rule)
	switch {
	case !known:
		return "this ignore silences nothing: " + s.engine.UnknownRule(u.rule).Error()
	case s.used[u], !rule.Enabled, rule.ID == fault.UnusedIgnore, d == anyDoubt, d == placementDoubt && s.needsInventory(rule.ID):
		return ""
	}
	return fmt.Sprintf("there is no %s finding here to ignore; take the rule out of the ignore", u.rule)
}

// needsInventory reports whether a rule's findings may depend on the cluster.
func (s *ignores) needsInventory(id string) bool {
	return slices.Contains(scenario.Rules(), id) || slices.Contains(workload.Rules(), id) || s.engine.MayNeedInventory(id)
}

// writtenIgnores returns the comments and annotations of all units, by their place. Units may share one.
func (l *linter) writtenIgnores(results []*result) map[manifest.Span]written {
	all := map[manifest.Span]written{}
	for _, r := range results {
		for _, unit := range r.units {
			d := l.unitDoubt(r, unit)
			add := func(at manifest.Span, rules []string, d doubt) { all[at] = written{rules, max(d, all[at].doubt)} }
			for _, file := range unit.Files {
				for _, comment := range l.ignores.comments[file] {
					if switchedOff(unit, file) {
						add(comment.At, comment.Rules, anyDoubt)
					} else {
						add(comment.At, comment.Rules, d)
					}
				}
			}
			for _, object := range unit.Objects {
				for _, annotation := range ignore.Annotations(object) {
					if !annotation.KubeLinter {
						add(object.Locate(annotation.Path).Span, annotation.Rules, d)
					}
				}
			}
		}
	}
	return all
}

// switchedOff reports whether a file of a chart may have had no part in this rendering, though it has in others: a
// template that gave no object, or values for another environment.
func switchedOff(unit *manifest.Unit, file string) bool {
	return path.Base(file) != "values.yaml" && inChart(unit, file) &&
		!slices.ContainsFunc(unit.Objects, func(o *manifest.Object) bool { return o.File == file })
}

func (l *linter) unitDoubt(r *result, unit *manifest.Unit) doubt {
	// A base's ignore may be for an overlay, and a chart's for a target, that this run leaves out.
	shared := r.together || unit.Kind == manifest.Kustomization
	switch {
	case r.incomplete(), l.Partial && shared:
		return anyDoubt
	case r.inventory == nil:
		return placementDoubt
	}
	return noDoubt
}

func (l *linter) configDoubt(results []*result) doubt {
	if l.Partial || l.Since != nil {
		return anyDoubt
	}
	d := noDoubt
	for _, r := range results {
		for _, unit := range r.units {
			d = max(d, l.unitDoubt(r, unit))
		}
	}
	return d
}

// incomplete reports whether some of the job's objects may be missing.
func (r *result) incomplete() bool {
	return r.crashed || slices.ContainsFunc(r.units, func(unit *manifest.Unit) bool {
		return slices.ContainsFunc(unit.Problems, func(p manifest.Problem) bool {
			return p.Rule == manifest.RenderFailed || p.Rule == manifest.MissingDependency
		})
	})
}

func compareSpans(a, b manifest.Span) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
