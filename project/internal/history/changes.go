package history

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Changes say which files may differ between a work tree and a commit.
type Changes struct {
	// Files are the paths, from the root, that were edited, added or deleted. Those that git ignores count as added.
	Files []string
	// Complete is false if a link or a submodule has changed. Files that are not listed may then have changed with it.
	Complete bool

	workTree string
	added    map[string]bool
}

// Ignored reports whether one of Files is listed only because git ignores it, so that no commit holds it.
func (c *Changes) Ignored(name string) bool {
	return c.added[name] && ignoredIn(os.DirFS(c.workTree), name)
}

// FindChanges compares the work tree with the commit at which HEAD branched off revision. It reads no file of the commit.
func FindChanges(ctx context.Context, workTree, revision string) (*Changes, error) {
	repo, err := open(workTree)
	if err != nil {
		return nil, err
	}
	defer repo.close()
	commit, head, err := repo.branchPoint(revision)
	if err != nil {
		return nil, err
	}
	c := &changeFinder{repo: repo, workTree: workTree, changed: map[string]bool{}, staged: repo.stagedFiles(), complete: true}
	tree, err := commit.Tree()
	if err == nil {
		c.head, err = head.Tree()
	}
	if err == nil {
		err = c.directory(ctx, ".", tree)
	}
	// Take reports a tree that cannot be read, with advice.
	complete := c.complete && err == nil
	return &Changes{Files: slices.Sorted(maps.Keys(c.changed)), Complete: complete, workTree: workTree, added: c.changed}, ctx.Err()
}

type changeFinder struct {
	repo     repository
	workTree string
	head     *object.Tree
	staged   stagedFiles
	// changed has an entry for each changed file, which is true if the file was added.
	changed  map[string]bool
	complete bool
}

// directory compares a directory of the work tree with a tree of the commit. Either may be missing: tree is then nil.
func (c *changeFinder) directory(ctx context.Context, dir string, tree *object.Tree) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	listing, _ := os.ReadDir(filepath.Join(c.workTree, dir)) // what cannot be listed counts as deleted
	present := map[string]fs.DirEntry{}
	for _, file := range listing {
		present[file.Name()] = file
	}
	delete(present, ".git")
	if tree != nil {
		for _, entry := range tree.Entries {
			if err := c.committed(ctx, path.Join(dir, entry.Name), entry, present[entry.Name]); err != nil {
				return err
			}
			delete(present, entry.Name)
		}
	}
	for name, file := range present {
		if err := c.added(ctx, path.Join(dir, name), file); err != nil {
			return err
		}
	}
	return nil
}

// committed compares an entry of the commit with what has its name in the work tree, which is nil if nothing does.
func (c *changeFinder) committed(ctx context.Context, name string, entry object.TreeEntry, file fs.DirEntry) error {
	switch {
	case entry.Mode == filemode.Submodule:
		now, err := c.head.FindEntry(name)
		c.complete = c.complete && err == nil && now.Hash == entry.Hash
	case entry.Mode == filemode.Symlink:
		target, _ := os.Readlink(filepath.Join(c.workTree, name)) // a link that is gone has changed
		c.complete = c.complete && plumbing.ComputeHash(plumbing.BlobObject, []byte(filepath.ToSlash(target))) == entry.Hash
	case entry.Mode == filemode.Dir:
		tree, err := object.GetTree(c.repo, entry.Hash)
		if err != nil {
			return err
		}
		if file != nil && !file.IsDir() {
			c.complete = false
		}
		return c.directory(ctx, name, tree)
	case file != nil && !file.Type().IsRegular():
		c.complete = false
	case file == nil || c.hash(name, file) != entry.Hash:
		c.changed[name] = false
	}
	return nil
}

func (c *changeFinder) added(ctx context.Context, name string, file fs.DirEntry) error {
	if file.IsDir() {
		return c.directory(ctx, name, nil)
	}
	if file.Type()&fs.ModeSymlink != 0 && !ignoredIn(os.DirFS(c.workTree), name) {
		c.complete = false
	}
	c.changed[name] = true
	return nil
}

// hash returns the ID that git would give a file's content, or the zero ID if the file cannot be read.
func (c *changeFinder) hash(name string, file fs.DirEntry) plumbing.Hash {
	info, err := file.Info()
	if err != nil {
		return plumbing.ZeroHash
	}
	if hash := c.staged.hashOf(name, info); !hash.IsZero() {
		return hash
	}
	content, err := os.Open(filepath.Join(c.workTree, name))
	if err != nil {
		return plumbing.ZeroHash
	}
	defer content.Close()
	hasher := plumbing.NewHasher(plumbing.BlobObject, info.Size())
	if _, err := io.Copy(hasher, content); err != nil {
		return plumbing.ZeroHash
	}
	return hasher.Sum()
}
