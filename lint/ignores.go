package lint

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/ignore"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// ignores holds the three ways to silence a finding, and remembers which were of use.
type ignores struct {
	engine   *policy.Engine
	config   []Ignore
	prefix   string
	readFile func(string) ([]byte, error)

	mu sync.Mutex // guards comments, commented and unread while jobs run
	// comments are by file. commented has the rules that they name, by unit.
	comments  map[string][]ignore.Comment
	commented map[*manifest.Unit]map[string]bool
	// unread lists the source files whose comments could not be read.
	unread []manifest.Skip

	used map[use]bool
}

// A use is one rule of one ignore. A comment or an annotation is known by its place, and an entry of the
// configuration by its index, counted from 1.
type use struct {
	at     manifest.Span
	config int
	rule   string
}

func newIgnores(engine *policy.Engine, opts Options) (*ignores, error) {
	s := &ignores{
		engine: engine, config: opts.Ignores, prefix: opts.Prefix, readFile: opts.ReadFile,
		comments: map[string][]ignore.Comment{}, commented: map[*manifest.Unit]map[string]bool{}, used: map[use]bool{},
	}
	if s.readFile == nil {
		s.readFile = func(name string) ([]byte, error) {
			if filepath.IsAbs(name) {
				return os.ReadFile(name)
			}
			return os.ReadFile(filepath.Join(opts.Dir, name))
		}
	}
	for _, entry := range s.config {
		if err := s.validate(entry); err != nil {
			return nil, errorAt(entry.At, err)
		}
	}
	return s, nil
}

func (s *ignores) validate(entry Ignore) error {
	for _, rule := range entry.Rules {
		if _, ok := s.engine.Rule(rule); !ok {
			return s.engine.UnknownRule(rule)
		}
	}
	globs := []string{entry.Path, entry.Kind, entry.Namespace, entry.Name, entry.Target}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("the ignore's pattern %q is not a valid glob", glob)
		}
	}
	if len(entry.Rules) == 0 && strings.Join(globs, "") == "" {
		return errors.New("this ignore would silence everything; give it a rule, a path, a kind or a name")
	}
	return nil
}

// needsLines reports whether an entry must be traced to tell if it is silenced.
func (s *ignores) needsLines(e *entry) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(e.from.units, func(u *manifest.Unit) bool { return s.commented[u][e.Rule] }) ||
		slices.ContainsFunc(s.config, func(entry Ignore) bool { return entry.Path != "" && entry.names(e.Rule) })
}

// silence reports whether any ignore covers the entry. Each that does counts as used.
func (s *ignores) silence(e *entry) bool {
	if e.Rule == fault.InternalError {
		return false
	}
	byConfig, byComment, byAnnotation := s.byConfig(e), s.byComment(e), s.byAnnotation(e)
	return byConfig || byComment || byAnnotation
}

func (s *ignores) byConfig(e *entry) (silenced bool) {
	for i, entry := range s.config {
		if entry.covers(e, s.prefix) {
			silenced, s.used[use{config: i + 1, rule: e.Rule}], s.used[use{config: i + 1}] = true, true, true
		}
	}
	return silenced
}

func (s *ignores) byComment(e *entry) (silenced bool) {
	check := func(file string, covers func(ignore.Comment) bool) {
		for _, comment := range s.comments[file] {
			if slices.Contains(comment.Rules, e.Rule) && covers(comment) {
				silenced, s.used[use{at: comment.At, rule: e.Rule}] = true, true
			}
		}
	}
	for _, span := range e.spans() {
		check(span.File, func(c ignore.Comment) bool { return c.Covers(span) })
	}
	for _, object := range e.objects() {
		check(object.File, func(c ignore.Comment) bool {
			origin := object.Locate(manifest.Path{"kind"})
			return c.Document && (c.Covers(origin.Span) || slices.ContainsFunc(origin.Via, c.Covers))
		})
	}
	return silenced
}

func (s *ignores) byAnnotation(e *entry) (silenced bool) {
	for _, object := range e.objects() {
		for _, annotation := range ignore.Annotations(object) {
			if annotation.KubeLinter {
				silenced = silenced || s.standsFor(e.Rule, annotation.Check)
			} else if slices.Contains(annotation.Rules, e.Rule) {
				silenced, s.used[use{at: object.Locate(annotation.Path).Span, rule: e.Rule}] = true, true
			}
		}
	}
	return silenced
}

// standsFor reports whether a rule stands for a check of kube-linter.
func (s *ignores) standsFor(id, check string) bool {
	rule, _ := s.engine.Rule(id)
	return slices.Contains(rule.KubeLinter, check) || check == ignore.AllChecks && len(rule.KubeLinter) > 0
}

// objects returns the objects on which the entry may be silenced: its own, and the workload if that is a budget.
func (e *entry) objects() []*manifest.Object {
	var objects []*manifest.Object
	if e.fault.Object != nil {
		objects = append(objects, e.fault.Object)
	}
	if e.placement != nil && e.placement.Workload != nil {
		objects = append(objects, e.placement.Workload.Object)
	}
	return slices.Compact(objects)
}

func (i Ignore) names(rule string) bool { return len(i.Rules) == 0 || slices.Contains(i.Rules, rule) }

func (i Ignore) covers(e *entry, prefix string) bool {
	if !i.names(e.Rule) || !matches(i.Target, e.Target) {
		return false
	}
	if i.Kind+i.Namespace+i.Name != "" &&
		(e.Object == nil || !matches(i.Kind, e.Object.Kind) || !matches(i.Namespace, e.Object.Namespace) || !matches(i.Name, e.Object.Name)) {
		return false
	}
	paths := append([]string{e.File}, e.Units...)
	if e.fault.Object != nil {
		paths = append(paths, e.fault.Object.File)
	}
	glob := path.Clean(i.Path)
	return glob == "." || slices.ContainsFunc(paths, func(p string) bool {
		return matches(glob, path.Join(prefix, p)) || matches(glob+"/**", path.Join(prefix, p))
	})
}

func matches(glob, name string) bool { return glob == "" || doublestar.MatchUnvalidated(glob, name) }
