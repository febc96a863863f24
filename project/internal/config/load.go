package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
)

// Name is the name of the file.
const Name = ".speclint.yaml"

// Find returns the nearest file at or above dir, as far up as root, relative to dir. It returns "" if there is none.
func Find(dir, root string) string {
	for up := "."; ; up = filepath.Join(up, "..") {
		for _, name := range []string{Name, ".speclint.yml"} {
			if _, err := os.Lstat(filepath.Join(dir, up, name)); err == nil {
				return filepath.ToSlash(filepath.Join(up, name))
			}
		}
		if here := filepath.Join(dir, up); here == root || here == filepath.Dir(here) {
			return ""
		}
	}
}

// Load reads a file, which is absolute or relative to the working directory dir. With no file, it returns the defaults.
func Load(dir, file string) (*Config, error) {
	c := &Config{File: file, origins: map[string]yamlfile.Span{}}
	if file == "" {
		return c, nil
	}
	documents, err := parse(repo.Absolute(dir, file), filepath.ToSlash(file))
	if err != nil || len(documents) == 0 {
		return c, err
	}
	c.document = documents[0]
	if len(documents) > 1 {
		return nil, &yamlfile.Error{Span: documents[1].Locate(), Cause: "a second document starts here; the configuration is one document"}
	}
	if twice := c.document.Duplicates; len(twice) > 0 {
		cause := fmt.Sprintf("%q is already set on line %d", twice[0].Key, twice[0].Earlier.Line)
		return nil, &yamlfile.Error{Span: twice[0].At, Cause: cause}
	}
	if err := c.document.Decode(c); err != nil {
		return nil, err
	}
	for _, check := range []func() error{c.readRules, c.checkTargets, c.checkSources, c.checkIgnores, c.checkRenderings, c.checkRest} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	home := filepath.Dir(repo.Absolute(dir, file))
	c.eachPath(func(path *string, key []string) {
		if !filepath.IsAbs(*path) {
			*path = repo.Relative(dir, filepath.Join(home, *path))
		}
		if _, known := c.origins[*path]; !known {
			c.origins[*path] = c.document.Locate(key...)
		}
	})
	return c, nil
}

func parse(path, name string) ([]yamlfile.Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	defer file.Close()
	// One byte past the limit is enough for Parse to refuse the file, even if it is a link to an endless device.
	data, err := io.ReadAll(io.LimitReader(file, yamlfile.Limits{}.OrDefaults().FileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	return yamlfile.Parse(name, data, yamlfile.Limits{})
}
