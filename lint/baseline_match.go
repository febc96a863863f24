package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint/internal/baseline"
	"github.com/speclint/speclint/render/manifest"
)

// A baselineKey is what a baseline says of a finding in the clear, beside the object's name.
type baselineKey struct{ target, source, rule string }

// match returns the entries that the baseline knows, and the number of its own entries that stand for no finding.
//
// An entry is known by its fingerprint. A baseline may also have been written without following environments: by the first
// release, with --environments=false, or before the release was deployed. It then has the finding under the chart or directory
// that the release is made from, so an entry of an environment is looked for there too.
func (b *Baseline) match(entries []*entry, prefix string) (known map[*entry]bool, stale int) {
	type use struct {
		unit        *manifest.Unit
		fingerprint string
	}
	known = map[*entry]bool{}
	used, usedBy := map[string]bool{}, map[use]bool{}
	pair := func(e *entry, was baseline.Entry, covered bool) {
		used[was.Fingerprint], usedBy[use{e.unit, was.Fingerprint}] = true, true
		known[e] = known[e] || covered
	}
	var unpaired []*entry
	for _, e := range entries {
		was, found := b.known[e.Fingerprint]
		if found {
			pair(e, was, covers(was, e))
		}
		for _, former := range b.formerEntries(e, prefix) {
			if former.hasFingerprintOf(e) {
				found = true
				pair(e, former.Entry, former.covers(e))
			}
		}
		if !found {
			unpaired = append(unpaired, e)
		}
	}
	// A deployment can replace a namespace that went into the fingerprint, and change a message that did. What is left over
	// on both sides, of one rule on one object, is then taken for the same finding.
	for _, e := range unpaired {
		for _, former := range b.formerEntries(e, prefix) {
			if !former.bareChart && !usedBy[use{e.unit, former.Fingerprint}] && former.covers(e) {
				pair(e, former.Entry, true)
				break
			}
		}
	}
	return known, len(b.known) - len(used)
}

// covers reports whether a finding is no worse than its record. It is worse if it has become more severe, or if it has lost
// pods which it still wants: that may be an outage with another cause.
func covers(was baseline.Entry, e *entry) bool {
	if !was.Severity.AtLeast(e.Severity) {
		return false
	}
	return !bothCountPods(was, e) || *e.Fit >= *was.Fit || *e.Want-*e.Fit <= *was.Want-*was.Fit
}

func bothCountPods(was baseline.Entry, e *entry) bool {
	return e.Fit != nil && e.Want != nil && was.Fit != nil && was.Want != nil
}

// A formerEntry is an entry of the baseline that may record a finding from before its environment was followed.
type formerEntry struct {
	baseline.Entry
	// bareChart is set if the entry is about the chart with its default values, which may differ in any way from the release.
	bareChart bool
}

// formerEntries returns the baseline's entries for the same rule and object as e, under the names that e's unit has when
// environments are not followed.
func (b *Baseline) formerEntries(e *entry, prefix string) []formerEntry {
	unit := e.unit
	if unit == nil {
		return nil
	}
	sources := formerSources(e)
	var found []formerEntry
	for _, target := range sortedSet(append([]string{"", e.Target}, e.from.deployment.aliases...)) {
		for _, source := range sortedSet(slices.Clone(sources)) {
			key := baselineKey{target, path.Join(prefix, source), e.Rule}
			if source == "" || key == (baselineKey{e.Target, e.source, e.Rule}) {
				continue
			}
			for _, was := range b.byKey[key] {
				if sameObject(was.Object, e) {
					found = append(found, formerEntry{was, unit.Kind == manifest.Chart && source == unit.Source})
				}
			}
		}
	}
	return found
}

// formerSources returns the names that a baseline without environments may have for the unit or file of an entry.
func formerSources(e *entry) []string {
	var sources []string
	unit := e.unit
	// A chart that shares its directory with a kustomization is numbered, but not if the kustomization is skipped.
	if unit.Kind == manifest.Chart {
		sources = append(sources, unit.Name+" (chart 2)")
	}
	if unit.Environment == "" && unit.ValuesFor == "" {
		return sources
	}
	sources = append(sources, e.sourceName(), unit.FormerName, unit.Source)
	if unit.Kind != manifest.Chart {
		sources = append(sources, e.plainFile()) // Flux builds a directory of plain manifests as a kustomization
	}
	return sources
}

// sameObject reports whether a baseline's Kind/name can be the entry's object. A deployment may rename it: a chart that is linted
// alone names its objects for a release called release-name, and Argo CD and Flux can add a prefix or a suffix. Of the unit's
// objects that fit such a name, the one with the least added is taken.
func sameObject(recorded string, e *entry) bool {
	if e.Object == nil {
		return recorded == ""
	}
	kind, name, _ := strings.Cut(recorded, "/")
	if kind != e.Object.Kind || name == e.Object.Name {
		return kind == e.Object.Kind
	}
	before, after, hasRelease := strings.Cut(name, defaultRelease)
	fits := func(now string) bool {
		if hasRelease {
			// Helm's usual name helper leaves out the chart's name, and so the hyphen, if the release's name holds it.
			return strings.HasPrefix(now, before) && strings.HasSuffix(now, strings.TrimPrefix(after, "-"))
		}
		return e.unit.Kind != manifest.Chart && name != "" && strings.Contains(now, name)
	}
	return fits(e.Object.Name) && !slices.ContainsFunc(e.unit.Objects, func(other *manifest.Object) bool {
		return other.Kind == kind && len(other.Name) < len(e.Object.Name) && fits(other.Name)
	})
}

// hasFingerprintOf reports whether e would have this entry's fingerprint, with the entry's names in place of its own.
func (f formerEntry) hasFingerprintOf(e *entry) bool {
	object := e.fault.Object
	if object == nil {
		return f.Fingerprint == fingerprint(f.Target, f.Source, e.identity(), e.ordinal)
	}
	_, name, _ := strings.Cut(f.Object, "/")
	detail := e.identityDetail()
	renamed := strings.ReplaceAll(detail, object.Name, name)
	for _, namespace := range []string{object.Namespace, "", defaultNamespace} {
		for _, detail := range []string{detail, renamed} {
			identity := strings.Join([]string{e.Rule, object.Kind, namespace, name}, "\x00") + detail
			if f.Fingerprint == fingerprint(f.Target, f.Source, identity, e.ordinal) {
				return true
			}
		}
	}
	return false
}

// covers is stricter for a bare chart: a shortfall of its defaults does not excuse a larger one in an environment.
func (f formerEntry) covers(e *entry) bool {
	if f.bareChart && bothCountPods(f.Entry, e) && *e.Want-*e.Fit > *f.Want-*f.Fit {
		return false
	}
	return covers(f.Entry, e)
}
