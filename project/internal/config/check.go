package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/internal/yamlfile"
)

func (c *Config) fault(cause string, key ...string) error {
	return &yamlfile.Error{Span: c.document.Locate(key...), Cause: cause}
}

// index returns where in the file the nth item of a list is. They differ, because null items are dropped.
func (c *Config) index(list string, n int) string {
	for i, item := range yamlfile.Items(yamlfile.Lookup(c.document.Root, list)) {
		if !yamlfile.IsNull(item) {
			if n == 0 {
				return strconv.Itoa(i)
			}
			n--
		}
	}
	return ""
}

func (c *Config) checkIgnores() error {
	for i, ignore := range c.Ignore {
		if len(ignore.Rules) == 0 && ignore.Path+ignore.Kind+ignore.Namespace+ignore.Name+ignore.Container+ignore.Target == "" {
			const cause = "this entry would ignore every finding; give it rules, a path, a kind, a namespace, a name or a target"
			return c.fault(cause, "ignore", c.index("ignore", i))
		}
	}
	return nil
}

// checkRenderings finds the usual mistakes while their lines are known. Rendering refuses the rest.
func (c *Config) checkRenderings() error {
	if !slices.Contains([]int{0, 3, 4}, c.HelmVersion) {
		return c.fault(fmt.Sprintf("helm-version is %d; use 3 or 4", c.HelmVersion), "helm-version")
	}
	check := func(r Rendering, key ...string) error {
		for i, list := range []Strings{r.Set, r.SetString} {
			if j := slices.IndexFunc(list, func(set string) bool { return !strings.Contains(set, "=") }); j >= 0 {
				name := []string{"set", "set-string"}[i]
				return c.fault(fmt.Sprintf("%q has no value; write key=value", list[j]), append(key, name, strconv.Itoa(j))...)
			}
		}
		if r.KubeVersion != "" && !regexp.MustCompile(`^v?\d+\.\d+`).MatchString(r.KubeVersion) {
			return c.fault(fmt.Sprintf("kube-version is %q; write it like 1.34", r.KubeVersion), append(key, "kube-version")...)
		}
		return nil
	}
	errs := []error{check(c.Rendering)}
	for i, target := range c.Targets {
		n := c.index("targets", i)
		errs = append(errs, check(target.Rendering, "targets", n))
		for j, chart := range target.Charts {
			errs = append(errs, check(chart.Rendering, "targets", n, "charts", strconv.Itoa(j)))
		}
	}
	return cmp.Or(errs...)
}

func (c *Config) checkRest() error {
	for i, pattern := range c.Exclude {
		if !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
			return c.fault(fmt.Sprintf("%q is not a valid pattern", pattern), "exclude", strconv.Itoa(i))
		}
	}
	if i := slices.IndexFunc(c.Kinds, func(k Kind) bool { return k.Kind == "" }); i >= 0 {
		return c.fault("this entry names no kind", "kinds", c.index("kinds", i))
	}
	switch {
	case c.Limits.RenderTime < 0:
		return c.fault("a time cannot be negative", "limits", "render-time")
	case c.Limits.PolicyTime < 0:
		return c.fault("a time cannot be negative", "limits", "policy-time")
	case c.Paths != nil && len(c.Paths) == 0 && len(c.Targets) == 0:
		return c.fault("with no paths and no targets, there is nothing to lint", "paths")
	}
	return nil
}
