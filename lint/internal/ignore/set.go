// Package ignore decides which findings are silenced, by a comment, an annotation or an entry of the configuration,
// and reports the ignores that silence nothing.
package ignore

import (
	"slices"
	"sync"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A Finding is what ignores are matched against.
type Finding struct {
	Rule, Target string
	// TargetAliases are the other names of Target.
	TargetAliases []string
	// Object names the object that the finding is about, if there is one.
	Object *finding.Object
	// Container names the container that the finding is about, if it is about one.
	Container string
	// Paths are the finding's file, its object's file and its units, any of which an entry's Path may match.
	Paths []string
	// Spans are all the places that have a part in the finding.
	Spans []manifest.Span
	// Owners are the objects whose annotations and document comments can silence the finding.
	Owners []*manifest.Object
}

// Options are what a Set is made from.
type Options struct {
	Catalog *catalog.Catalog
	Entries []Entry
	// Prefix is the path from the repository's root to the directory that spans are relative to.
	Prefix string
	// ReadFile returns a source file by the name that spans give it.
	ReadFile func(name string) ([]byte, error)
}

// A Set holds the ignores of one run, and remembers which of them silenced a finding. Collect and NeedsLines may be
// called concurrently; the other methods are for when all units have been collected.
type Set struct {
	opts Options

	mu sync.Mutex // guards comments, commented and unread
	// comments are by file. commented has the rules that they name, by unit.
	comments  map[string][]Comment
	commented map[*manifest.Unit]map[string]bool
	unread    []manifest.Skip

	used map[use]bool
}

// A use is one rule of one ignore. A comment or an annotation is known by its place, and an entry of the
// configuration by its index, counted from 1.
type use struct {
	at    manifest.Span
	entry int
	rule  string
}

// NewSet returns a set that has the entries of the configuration, or says what is wrong with one of them.
func NewSet(opts Options) (*Set, error) {
	for _, entry := range opts.Entries {
		if err := entry.validate(opts.Catalog); err != nil {
			return nil, fault.ErrorAt(entry.At, "%w", err)
		}
	}
	return &Set{opts: opts, comments: map[string][]Comment{}, commented: map[*manifest.Unit]map[string]bool{}, used: map[use]bool{}}, nil
}

// NeedsLines reports whether a rule's findings in the units must be traced to their lines to tell if they are silenced.
func (s *Set) NeedsLines(rule string, units []*manifest.Unit) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(units, func(u *manifest.Unit) bool { return s.commented[u][rule] }) ||
		slices.ContainsFunc(s.opts.Entries, func(entry Entry) bool { return entry.Path != "" && entry.names(rule) })
}

// Silences reports whether any ignore covers the finding. Each one that does counts as used.
func (s *Set) Silences(f Finding) bool {
	if f.Rule == fault.InternalError {
		return false
	}
	byEntry, byComment, byAnnotation := s.SilencesByEntry(f), s.byComment(f), s.byAnnotation(f)
	return byEntry || byComment || byAnnotation
}

// SilencesByEntry is Silences for the entries of the configuration alone.
func (s *Set) SilencesByEntry(f Finding) bool {
	silenced := false
	for i, entry := range s.opts.Entries {
		if entry.covers(f, s.opts.Prefix) {
			silenced = true
			s.used[use{entry: i + 1, rule: f.Rule}] = true
			s.used[use{entry: i + 1}] = true
		}
	}
	return silenced
}

func (s *Set) byComment(f Finding) bool {
	silenced := false
	check := func(file string, covers func(Comment) bool) {
		for _, comment := range s.comments[file] {
			if slices.Contains(comment.Rules, f.Rule) && covers(comment) {
				silenced = true
				s.used[use{at: comment.At, rule: f.Rule}] = true
			}
		}
	}
	for _, span := range f.Spans {
		check(span.File, func(c Comment) bool { return c.Covers(span) })
	}
	for _, object := range f.Owners {
		check(object.File, func(c Comment) bool {
			origin := object.Locate(manifest.Path{"kind"})
			return c.Document && (c.Covers(origin.Span) || slices.ContainsFunc(origin.Via, c.Covers))
		})
	}
	return silenced
}

func (s *Set) byAnnotation(f Finding) bool {
	silenced := false
	for _, object := range f.Owners {
		for _, annotation := range Annotations(object) {
			if annotation.KubeLinter {
				silenced = silenced || s.standsFor(f.Rule, annotation.Check)
			} else if slices.Contains(annotation.Rules, f.Rule) && (annotation.Container == "" || annotation.Container == f.Container) {
				silenced = true
				s.used[use{at: object.Locate(annotation.Path).Span, rule: f.Rule}] = true
			}
		}
	}
	return silenced
}

// standsFor reports whether a rule stands for a check of kube-linter.
func (s *Set) standsFor(id, check string) bool {
	rule, _ := s.opts.Catalog.Rule(id)
	return slices.Contains(rule.KubeLinter, check) || check == AllChecks && len(rule.KubeLinter) > 0
}
