package render

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/cache"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// A Cache is the directory that holds the charts, repositories and files that have been pulled. It is safe for concurrent use.
type Cache struct {
	store cache.Cache
	// found has the result of each look-up, by the address's key: a path, or "" for what has not been pulled.
	found sync.Map
}

// OpenCache returns the cache in a directory, which need not exist yet. With no directory, it is speclint's folder in the user's
// cache directory. If the user has none, the cache is empty, and nothing can be pulled into it.
func OpenCache(dir string) (*Cache, error) {
	if dir == "" {
		parent, err := os.UserCacheDir()
		if err != nil || !filepath.IsAbs(parent) {
			return &Cache{}, nil
		}
		return &Cache{store: cache.Cache{Dir: withoutLinks(filepath.Join(parent, "speclint"))}}, nil
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if tree.IsFile(absolute) {
		return nil, fmt.Errorf("the cache %s is a file; name a directory", dir)
	}
	return &Cache{store: cache.Cache{Dir: withoutLinks(absolute)}}, nil
}

// withoutLinks resolves the links in as much of an absolute path as exists.
func withoutLinks(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	switch {
	case err == nil:
		return resolved
	case errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path:
		return filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path))
	}
	return path
}

// Find returns the absolute path of a remote that has been pulled: a packaged chart, a file, or a directory. For a range of
// versions or a branch, it is what that led to when it was last pulled.
func (c *Cache) Find(remote manifest.Remote) (string, bool) {
	address, err := cache.Parse(remote)
	if err != nil || c.store.Dir == "" {
		return "", false
	}
	known, ok := c.found.Load(address.Key())
	if !ok {
		path := ""
		if entry, pulled := c.store.Lookup(address); pulled {
			path = c.store.Path(entry)
		}
		// The first answer stands, so that a pull by another process does not change a chart in the middle of a run.
		known, _ = c.found.LoadOrStore(address.Key(), path)
	}
	return known.(string), known != ""
}

// attachTo lets a tree find what has been pulled. A nil Cache has nothing.
func (c *Cache) attachTo(t *tree.Tree) {
	if c != nil && c.store.Dir != "" {
		t.Pulled, t.PulledDir = c.Find, c.store.ContentDir()
	}
}

// folders returns the directories that the cache writes to. A cache may lie inside the repository, and is then not linted.
func (c *Cache) folders() []string {
	if c == nil || c.store.Dir == "" {
		return nil
	}
	return slices.DeleteFunc(c.store.Folders(), func(dir string) bool { return !repo.IsDir(dir) })
}

// forgetCache makes a result the same wherever the cache lies. Its lists of files name only what a change could touch.
func (r *run) forgetCache(result *Result) {
	folders := r.Cache.folders()
	result.Skipped = slices.DeleteFunc(result.Skipped, func(skip manifest.Skip) bool {
		return slices.Contains(folders, tree.Join(r.Dir, skip.Path))
	})
	for _, unit := range result.Units {
		unit.Files = slices.DeleteFunc(unit.Files, tree.IsPulledName)
	}
	for i, environment := range result.Environments {
		result.Environments[i].Files = slices.DeleteFunc(environment.Files, tree.IsPulledName)
	}
}
