package config

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
)

// MapPaths replaces each path with what f makes of it.
func (c *Config) MapPaths(f func(string) string) {
	c.eachPath(func(path *string, _ []string) { *path = f(*path) })
	c.CommandLine.mapPaths(f)
}

// eachPath visits each path with its key. Those of ignores are not visited: they are matched against, and not read.
func (c *Config) eachPath(visit func(path *string, key []string)) {
	list := func(paths Paths, key ...string) {
		for i := range paths {
			visit(&paths[i], append(key, strconv.Itoa(i)))
		}
	}
	list(c.Paths, "paths")
	list(c.Exclude, "exclude")
	list(c.Inventory, "inventory")
	list(c.Values, "values")
	list(c.ChartDirs, "chart-dirs")
	list(c.Policies, "policies")
	list(c.Data, "data")
	for i, source := range c.CRDs {
		if !IsURL(source) {
			visit(&c.CRDs[i], []string{"crds", strconv.Itoa(i)})
		}
	}
	if c.Baseline != "" {
		visit(&c.Baseline, []string{"baseline"})
	}
	for i := range c.Sources {
		visit(&c.Sources[i].Path, []string{"sources", strconv.Itoa(i), "path"})
	}
	for i, target := range c.Targets {
		n := strconv.Itoa(i)
		list(target.Paths, "targets", n, "paths")
		list(target.Inventory, "targets", n, "inventory")
		list(target.Values, "targets", n, "values")
		for j, chart := range target.Charts {
			visit(&target.Charts[j].Path, []string{"targets", n, "charts", strconv.Itoa(j), "path"})
			list(chart.Values, "targets", n, "charts", strconv.Itoa(j), "values")
		}
	}
}

// Require returns an error, with its line, for the first of the paths that the file names and that does not exist.
// It is called as paths are needed, so that an inventory that only CI has does not stop `speclint rules`.
func (c *Config) Require(dir string, paths ...string) error {
	for _, path := range paths {
		if _, named := c.origins[path]; named {
			if _, err := os.Stat(repo.Absolute(dir, path)); errors.Is(err, fs.ErrNotExist) {
				return c.Blame(path, path+" does not exist")
			}
		}
	}
	return nil
}

// Origin returns where the file names one of its paths, or a URL under crds.
func (c *Config) Origin(path string) yamlfile.Span {
	if i := slices.Index(c.CRDs, path); i >= 0 && IsURL(path) {
		return c.document.Locate("crds", c.index("crds", i))
	}
	return c.origins[path]
}

// Blame returns an error about one of the file's paths, with the line that names it.
func (c *Config) Blame(path, cause string) error {
	return &yamlfile.Error{Span: c.Origin(path), Cause: cause}
}

// IsURL reports whether an entry of crds is to be pulled, and is no path.
func IsURL(source string) bool {
	return strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://")
}
