package project

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render"
)

// A workTree is the repository's files as rendering and linting both see them: what is on disk, with the content of pipes
// and of unsaved fixes laid over it.
type workTree struct {
	// dir is the working directory. root is the repository's root, or dir if there is no repository. Links are resolved in both.
	dir, root string
	// named are the paths that the caller gave. Unlike those of the configuration, they may be quoted from outside the repository.
	named []string
	// limit is the size of the largest file that is read.
	limit int64

	stdin io.Reader
	// stdinRead is what has been read from stdin so far. It is kept so that a report can quote it.
	stdinRead bytes.Buffer
	// pipes holds the content of the values files that are pipes, by absolute path. A pipe can be read only once, and each
	// target and each revision needs the values.
	pipes map[string][]byte
	// edited holds the files that fixes have changed in memory, by real path.
	edited map[string][]byte
}

func newWorkTree(dir string, stdin io.Reader) (*workTree, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		// Paths are compared with the targets of links, so the directory must be the real one too.
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	}
	if stdin == nil {
		stdin = bytes.NewReader(nil)
	}
	root, _ := repo.Root(dir)
	return &workTree{dir: dir, root: cmp.Or(root, dir), stdin: stdin}, nil
}

// name returns a path as findings name it, relative to the working directory, so that a file has one name however it was
// typed. An absolute path outside the repository stays as it is.
func (w *workTree) name(path string) string {
	if path == "" || path == "-" {
		return path
	}
	if filepath.IsAbs(path) {
		// The repository may have been reached through a link, as /tmp is on macOS.
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !repo.Contains(w.root, path) {
			if resolved := filepath.Join(dir, filepath.Base(path)); repo.Contains(w.root, resolved) {
				path = resolved
			}
		}
		if !repo.Contains(w.root, path) {
			return path
		}
	}
	return repo.Relative(w.dir, path)
}

func (w *workTree) names(paths []string) []string {
	var names []string
	for _, path := range paths {
		names = append(names, w.name(path))
	}
	return names
}

// prefix is the path from the repository's root to the working directory.
func (w *workTree) prefix() string { return repo.Relative(w.root, w.dir) }

// fromRoot returns a file's path from the repository's root, and whether the file is in the repository.
func (w *workTree) fromRoot(name string) (string, bool) {
	inside := path.Join(w.prefix(), name)
	return inside, !filepath.IsAbs(name) && filepath.IsLocal(inside)
}

// inRepository returns the paths from the root of those files that are in the repository.
func (w *workTree) inRepository(names []string) []string {
	var paths []string
	for _, name := range names {
		if inside, ok := w.fromRoot(name); ok {
			paths = append(paths, inside)
		}
	}
	return paths
}

// read returns a file by the name that findings give it, with the fixes that have been made so far.
func (w *workTree) read(name string) ([]byte, error) {
	if name == render.StdinName {
		return w.stdinRead.Bytes(), nil
	}
	if len(w.edited) > 0 { // resolving links costs system calls, so it is done only when it can matter
		if data, ok := w.edited[w.realPath(name)]; ok {
			return data, nil
		}
	}
	path := repo.Absolute(w.dir, name)
	if data, ok := w.pipes[path]; ok {
		return data, nil
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > w.limit:
		return nil, yamlfile.FileTooLarge(name, w.limit)
	}
	return os.ReadFile(path)
}

// readQuotable is read for a file that is to be quoted or edited.
func (w *workTree) readQuotable(name string) ([]byte, error) {
	if _, isPipe := w.pipes[repo.Absolute(w.dir, name)]; isPipe {
		return nil, errors.New("it is a pipe") // what is piped in is often a decrypted secret
	}
	if name != render.StdinName && !w.mayQuote(name) {
		return nil, errors.New("it is outside the repository, and not named on the command line")
	}
	return w.read(name)
}

// mayQuote reports whether a file, once its links are resolved, is in the repository or was named by the caller.
// Being named in the configuration is not enough, because the configuration may come from a stranger's pull request.
func (w *workTree) mayQuote(name string) bool {
	path, err := filepath.EvalSymlinks(repo.Absolute(w.dir, name))
	if err != nil || repo.Contains(filepath.Join(w.root, ".git"), path) {
		return false
	}
	if repo.Contains(w.root, path) {
		return true
	}
	return slices.ContainsFunc(w.named, func(named string) bool {
		// A hook names every file of a commit, links too, so a named link in the repository does not make its target quotable.
		dir := repo.Absolute(w.dir, named)
		resolved, err := filepath.EvalSymlinks(dir)
		return err == nil && !repo.Contains(w.root, dir) && repo.Contains(resolved, path)
	})
}

// stdinFromStart returns standard input from its first byte, however often it is called.
func (w *workTree) stdinFromStart() io.Reader {
	return io.MultiReader(bytes.NewReader(slices.Clone(w.stdinRead.Bytes())), io.TeeReader(w.stdin, &w.stdinRead))
}

// realPath returns the absolute path that a file's name leads to, through any links.
func (w *workTree) realPath(name string) string {
	path := repo.Absolute(w.dir, name)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// overlay returns the files that rendering is to take from memory.
func (w *workTree) overlay() map[string][]byte {
	files := map[string][]byte{}
	maps.Copy(files, w.pipes)
	maps.Copy(files, w.edited)
	return files
}
