package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// A Snapshot is an earlier revision of a work tree, in a temporary directory.
// Its methods take paths that are relative to the root, with forward slashes.
type Snapshot struct {
	// Root is the directory that stands for the work tree's root.
	Root string

	workTree string
	files    *os.Root
	// submodules are those that are at the same commit as in HEAD.
	submodules []string
}

// Take copies out the commit at which HEAD branched off revision. It leaves out files that rendering cannot reach,
// unless they are in used, which lists what the work tree's units were made from.
func Take(ctx context.Context, workTree, revision string, used []string) (*Snapshot, error) {
	repo, err := open(workTree)
	if err != nil {
		return nil, err
	}
	defer repo.close()
	commit, head, err := repo.branchPoint(revision)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{workTree: workTree}
	s.Root, err = os.MkdirTemp("", "speclint-since-")
	if err != nil {
		return nil, err
	}
	// An interrupted process does not wait for its work to unwind.
	context.AfterFunc(ctx, func() { os.RemoveAll(s.Root) })
	if err := s.fill(ctx, repo, commit, head, used); err != nil {
		s.Close()
		return nil, fmt.Errorf("reading commit %.12s: %w", commit.Hash, err)
	}
	return s, nil
}

// Close removes the snapshot.
func (s *Snapshot) Close() {
	if s.files != nil {
		s.files.Close()
	}
	os.RemoveAll(s.Root)
}

func (s *Snapshot) fill(ctx context.Context, repo repository, commit, head *object.Commit, used []string) (err error) {
	// A tree can name any path, through links of its own too. os.Root keeps every write inside the snapshot.
	s.files, err = os.OpenRoot(s.Root)
	if err != nil {
		return err
	}
	// This marks the root of the repository, past which rendering does not read.
	if err := s.files.Mkdir(".git", 0o700); err != nil {
		return err
	}
	tree, err := commit.Tree()
	if err != nil {
		return err
	}
	x := extraction{Snapshot: s, repo: repo, staged: repo.stagedFiles(), used: map[string]bool{}}
	x.head, err = head.Tree()
	if err != nil {
		return err
	}
	for _, name := range used {
		x.used[name] = true
	}
	return x.directory(ctx, ".", tree, false)
}

type extraction struct {
	*Snapshot
	repo   repository
	head   *object.Tree
	staged stagedFiles
	used   map[string]bool
}

// directory copies out a tree. Below a chart or a kustomization it takes the whole, since they can read any file.
func (x extraction) directory(ctx context.Context, dir string, tree *object.Tree, whole bool) error {
	whole = whole || slices.ContainsFunc(tree.Entries, func(e object.TreeEntry) bool {
		return e.Name == "Chart.yaml" || strings.HasPrefix(strings.ToLower(e.Name), "kustomization")
	})
	for _, entry := range tree.Entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		var err error
		switch name := path.Join(dir, entry.Name); {
		case entry.Mode == filemode.Submodule:
			if x.sameInHead(name, entry) {
				x.submodules = append(x.submodules, name)
			}
		case entry.Mode == filemode.Dir:
			var below *object.Tree
			below, err = object.GetTree(x.repo, entry.Hash)
			if err == nil {
				err = x.directory(ctx, name, below, whole)
			}
		case whole || x.used[name] || entry.Mode == filemode.Symlink || mayBeSource(name):
			err = x.file(name, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x extraction) sameInHead(name string, entry object.TreeEntry) bool {
	now, err := x.head.FindEntry(name)
	return err == nil && now.Hash == entry.Hash
}

func mayBeSource(name string) bool {
	extensions := []string{".yaml", ".yml", ".json", ".tgz", ".rego", ".gotmpl", ".jsonnet", ".gitignore", ".sourceignore"}
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

func (x extraction) file(name string, entry object.TreeEntry) error {
	// Most files are unchanged, and copying one is several times as fast as unpacking it.
	info, err := os.Lstat(filepath.Join(x.workTree, name))
	if err == nil && entry.Mode != filemode.Symlink && x.staged.hashOf(name, info) == entry.Hash {
		return x.copyIn(name)
	}
	blob, err := object.GetBlob(x.repo, entry.Hash)
	if err != nil {
		// A partial clone lacks what its sparse checkout leaves out, which is not linted now either.
		if x.sameInHead(name, entry) {
			return nil
		}
		return fmt.Errorf("%s: %w; if this is a partial clone, git diff against that commit fetches what is needed", name, err)
	}
	content, err := blob.Reader()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer content.Close()
	if entry.Mode != filemode.Symlink {
		return x.write(name, content)
	}
	target, err := io.ReadAll(content)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if err := x.files.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if x.files.Symlink(string(target), name) != nil {
		// Where links are not allowed, git too checks one out as a file that holds its target.
		return x.files.WriteFile(name, target, 0o600)
	}
	return nil
}

func (s *Snapshot) write(name string, content io.Reader) error {
	if err := s.files.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := s.files.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// CarryOver copies in a file of the work tree that no commit could hold, and so has it count as unchanged: one in a
// submodule that has not moved or, if it was fetched, one that git ignores. Left out, it would make all that comes of it seem new.
func (s *Snapshot) CarryOver(name string, fetched bool) error {
	if _, err := s.files.Lstat(name); err == nil {
		return nil
	}
	inSubmodule := slices.ContainsFunc(s.submodules, func(dir string) bool { return strings.HasPrefix(name, dir+"/") })
	if !inSubmodule && (!fetched || !ignoredIn(s.files.FS(), name)) {
		return nil
	}
	return s.copyIn(name)
}

// copyIn gives the snapshot a file of the work tree.
func (s *Snapshot) copyIn(name string) error {
	file, err := os.Open(filepath.Join(s.workTree, name))
	if err != nil {
		return err
	}
	defer file.Close()
	return s.write(name, file)
}

// ignoredIn reports whether the .gitignore files of a tree cover name.
func ignoredIn(tree fs.FS, name string) bool {
	parts := strings.Split(name, "/")
	var patterns []gitignore.Pattern
	for depth := range parts {
		data, _ := fs.ReadFile(tree, path.Join(path.Join(parts[:depth]...), ".gitignore")) // most directories have none
		for line := range strings.Lines(string(data)) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, parts[:depth]))
			}
		}
	}
	return gitignore.NewMatcher(patterns).Match(parts, false)
}
