package ignore

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/render/manifest"
)

// An Entry is an ignore of the configuration. Its fields are those of lint.Ignore.
type Entry struct {
	Rules                         []string
	Path                          string
	Kind, Namespace, Name, Target string
	Container                     string
	At                            manifest.Span
}

func (e Entry) validate(rules *catalog.Catalog) error {
	for _, rule := range e.Rules {
		if _, ok := rules.Rule(rule); !ok {
			return rules.UnknownRule(rule)
		}
	}
	globs := []string{e.Path, e.Kind, e.Namespace, e.Name, e.Target, e.Container}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("the ignore's pattern %q is not a valid glob", glob)
		}
	}
	if len(e.Rules) == 0 && strings.Join(globs, "") == "" {
		return errors.New("this ignore would silence everything; give it a rule, a path, a kind or a name")
	}
	return nil
}

func (e Entry) names(rule string) bool { return len(e.Rules) == 0 || slices.Contains(e.Rules, rule) }

func (e Entry) covers(f Finding, prefix string) bool {
	fitsTarget := func(name string) bool { return matches(e.Target, name) }
	if !e.names(f.Rule) || !fitsTarget(f.Target) && !slices.ContainsFunc(f.TargetAliases, fitsTarget) || !e.coversObject(f.Object) {
		return false
	}
	if e.Container != "" && (f.Container == "" || !matches(e.Container, f.Container)) {
		return false
	}
	glob := path.Clean(e.Path)
	return glob == "." || slices.ContainsFunc(f.Paths, func(p string) bool {
		return matches(glob, path.Join(prefix, p)) || matches(glob+"/**", path.Join(prefix, p))
	})
}

func (e Entry) coversObject(object *finding.Object) bool {
	if object == nil {
		return e.Kind+e.Namespace+e.Name == ""
	}
	return matches(e.Kind, object.Kind) && matches(e.Namespace, object.Namespace) && matches(e.Name, object.Name)
}

func matches(glob, name string) bool { return glob == "" || doublestar.MatchUnvalidated(glob, name) }
