// Package tree is a repository as the renderers see it: it reads files inside, and refuses all that leads outside.
package tree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A Tree is the files below a root. Its methods take absolute paths, and are safe for concurrent use.
type Tree struct {
	// Dir is the working directory and Root the repository's root. Both are absolute, and hold no link.
	Dir, Root string
	// InRepository is false if there is no repository, and Root only stands in for one.
	InRepository bool
	Limits       manifest.Limits
	// Overlay is read in place of the files at its paths, which are resolved.
	Overlay map[string][]byte
	// Pulled, if set, returns where a remote has been pulled to. The path is absolute and holds no link.
	Pulled func(manifest.Remote) (string, bool)
	// Mapped, if set, returns the checkout that the configuration gives for a Git repository's URL.
	Mapped func(url string) (string, bool)
	// PulledDir holds all that has been pulled, each thing at HOST/NAME/VERSION.
	PulledDir string

	// opener is the repository's tree, if this is another checkout. others are those checkouts' trees, by root.
	opener  *Tree
	others  sync.Map
	ignores parallel.Memo[string, []gitignore.Pattern]
}

// ErrOutside is returned for a path that leads out of the tree.
var ErrOutside = errors.New("it leads outside the repository, where speclint does not read")

// Rel returns a path as it is shown: relative to the working directory, with forward slashes. For one that has been
// pulled, see PulledName.
func (t *Tree) Rel(path string) string {
	if t.IsPulled(path) {
		return t.pulledName(path)
	}
	if relative, err := filepath.Rel(t.Dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Join returns path, which has forward slashes, as seen from dir.
func Join(dir, path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Resolve follows the links in a path, and returns where it leads. That must be below the root, or below one of also.
// It must not be in a .git directory, where CI keeps its token. With ErrOutside, the target is still returned if it exists.
func (t *Tree) Resolve(path string, also ...string) (string, error) {
	inside := func(path string) bool {
		return slices.ContainsFunc(append(slices.Clip(also), t.Root), func(dir string) bool {
			return repo.Contains(dir, path) && !inGitDirectory(strings.TrimPrefix(path, dir))
		})
	}
	target, err := filepath.EvalSymlinks(path)
	switch {
	case err != nil && !inside(path), err == nil && !inside(target):
		return target, ErrOutside
	case err != nil && strings.Contains(err.Error(), "too many links"):
		return "", errors.New("it is a cycle of links")
	}
	return target, Cause(err)
}

func inGitDirectory(path string) bool {
	return slices.ContainsFunc(strings.Split(path, string(filepath.Separator)), func(name string) bool {
		return strings.EqualFold(name, ".git")
	})
}

// FS returns the tree for listing. A path that is found in it must be resolved before it is read.
func (t *Tree) FS() fs.FS { return os.DirFS(t.Root) }

// ReadFile reads a regular file whose path has been resolved, up to the limit for a file.
func (t *Tree) ReadFile(path string) ([]byte, error) { return t.ReadUpTo(path, t.fileLimit()) }

// ReadUpTo is ReadFile with another limit.
func (t *Tree) ReadUpTo(path string, limit int64) ([]byte, error) {
	if data, ok := t.Overlay[path]; ok {
		return data, nil
	}
	// Opening a pipe or a device could block for ever.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, Cause(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, tooLarge(limit)
	}
	data, err := os.ReadFile(path)
	return data, Cause(err)
}

// ReadAll reads a stream, up to the limit for a file.
func (t *Tree) ReadAll(reader io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, t.fileLimit()+1))
	if int64(len(data)) > t.fileLimit() {
		return nil, tooLarge(t.fileLimit())
	}
	return data, Cause(err)
}

// Parse reads the documents of a file whose path has been resolved. The error is a *yamlfile.Error.
func (t *Tree) Parse(path string) ([]yamlfile.Document, error) {
	data, err := t.ReadFile(path)
	if err != nil {
		return nil, &yamlfile.Error{Span: yamlfile.Span{File: t.Rel(path)}, Cause: "cannot read this file: " + err.Error()}
	}
	return yamlfile.Parse(t.Rel(path), data, yamlfile.Limits(t.Limits))
}

// ErrTooLarge is wrapped in the error for a file that is over the limit.
var ErrTooLarge = errors.New("it is larger than the limit")

func (t *Tree) fileLimit() int64 { return yamlfile.Limits(t.Limits).OrDefaults().FileBytes }

func tooLarge(limit int64) error {
	return fmt.Errorf("%w of %s for a file", ErrTooLarge, yamlfile.Size(limit))
}

// Cause strips the operation and the absolute path from an error of the file system.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// IsFile reports whether a regular file lies at path.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Ancestors returns dir and the directories above it, as far as the root. The nearest comes first.
func (t *Tree) Ancestors(dir string) []string {
	dirs := []string{dir}
	for dir != t.Root && repo.Contains(t.Root, dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}
