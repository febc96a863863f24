package ignore

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A Run says what was linted, so that Unused can tell whether an ignore had its chance to silence a finding.
type Run struct {
	Units []LintedUnit
	// Partial says that the repository has units that were not linted, and Since that only what changed is reported.
	Partial, Since bool
	// NeedsInventory reports whether a rule's findings may depend on the cluster.
	NeedsInventory func(rule string) bool
}

// A LintedUnit is a unit, with how it was linted.
type LintedUnit struct {
	*manifest.Unit
	// InTarget says that it was checked with other units. Incomplete says that some of their objects may be missing.
	InTarget, Incomplete, HasInventory bool
}

// A maybeUsed says when an ignore that silenced nothing in this run may be needed in another.
type maybeUsed int

const (
	never         maybeUsed = iota
	withInventory           // there was no inventory, so rules on nodes had little to go on
	inOtherRuns             // what the ignore is written for may not have been linted
)

// An inline ignore is a comment or an annotation.
type inline struct {
	rules     []string
	maybeUsed maybeUsed
}

// Unused reports the ignores that name no rule, or silenced nothing though they surely had the chance.
func (s *Set) Unused(run Run) []fault.Fault {
	if rule, _ := s.opts.Catalog.Rule(fault.UnusedIgnore); !rule.Enabled {
		return nil
	}
	var faults []fault.Fault
	report := func(at manifest.Span, message string) {
		if message != "" {
			faults = append(faults, fault.Fault{Rule: fault.UnusedIgnore, Message: message, Causes: []fault.Cause{{At: at}}})
		}
	}
	all := s.inlineIgnores(run)
	for _, at := range slices.SortedFunc(maps.Keys(all), fault.CompareSpans) {
		if len(all[at].rules) == 0 {
			report(at, "this ignore names no rule; write the rule's ID, then the reason")
		}
		for _, rule := range all[at].rules {
			report(at, s.complaint(run, use{at: at, rule: rule}, all[at].maybeUsed))
		}
	}
	maybe := run.entriesMaybeUsed()
	for i, entry := range s.opts.Entries {
		if len(entry.Rules) == 0 && maybe == never && !s.used[use{entry: i + 1}] {
			report(entry.At, "this ignore silences nothing; remove it")
		}
		for _, rule := range entry.Rules {
			report(entry.At, s.complaint(run, use{entry: i + 1, rule: rule}, maybe))
		}
	}
	return faults
}

// complaint says what is wrong with one rule of an ignore, if anything.
func (s *Set) complaint(run Run, u use, maybe maybeUsed) string {
	rule, known := s.opts.Catalog.Rule(u.rule)
	switch {
	case !known:
		return "this ignore silences nothing: " + s.opts.Catalog.UnknownRule(u.rule).Error()
	case s.used[u], !rule.Enabled, rule.ID == fault.UnusedIgnore:
		return ""
	case maybe == inOtherRuns, maybe == withInventory && run.NeedsInventory(rule.ID):
		return ""
	}
	return fmt.Sprintf("there is no %s finding here to ignore; take the rule out of the ignore", u.rule)
}

// inlineIgnores returns the comments and annotations of all units, by their place. Units may share one.
func (s *Set) inlineIgnores(run Run) map[manifest.Span]inline {
	all := map[manifest.Span]inline{}
	add := func(at manifest.Span, rules []string, maybe maybeUsed) {
		all[at] = inline{rules, max(maybe, all[at].maybeUsed)}
	}
	for _, unit := range run.Units {
		maybe := run.maybeUsedIn(unit)
		for _, file := range unit.Files {
			for _, comment := range s.comments[file] {
				if switchedOff(unit.Unit, file) {
					add(comment.At, comment.Rules, inOtherRuns)
				} else {
					add(comment.At, comment.Rules, maybe)
				}
			}
		}
		for _, object := range unit.Objects {
			for _, annotation := range Annotations(object) {
				if !annotation.KubeLinter {
					add(object.Locate(annotation.Path).Span, annotation.Rules, maybe)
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

func (run Run) maybeUsedIn(unit LintedUnit) maybeUsed {
	// A base's ignore may be for an overlay, and a chart's for a target, that this run leaves out.
	shared := unit.InTarget || unit.Kind == manifest.Kustomization
	switch {
	case unit.Incomplete, run.Partial && shared:
		return inOtherRuns
	case !unit.HasInventory:
		return withInventory
	}
	return never
}

func (run Run) entriesMaybeUsed() maybeUsed {
	if run.Partial || run.Since {
		return inOtherRuns
	}
	maybe := never
	for _, unit := range run.Units {
		maybe = max(maybe, run.maybeUsedIn(unit))
	}
	return maybe
}
