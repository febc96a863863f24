// Package history reads an earlier revision out of a git repository, without running git, and says what has changed since.
package history

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// A repository is a git directory. It is built on go-git's storage and not on its Repository type, which links network
// transports, refuses a sparse checkout, and takes revisions that it does not understand for others.
type repository struct {
	*filesystem.Storage
	// alternates hold the objects that a clone made with --reference or --shared borrows. go-git would find them too, but
	// reads their whole index again for each object.
	alternates []*filesystem.Storage
}

// open opens the repository whose work tree is root.
func open(root string) (repository, error) {
	dir := filepath.Join(root, ".git")
	if _, err := os.Stat(dir); err != nil {
		return repository{}, errors.New("this is not a git repository")
	}
	// In a linked work tree or a submodule, .git is a file that points to the directory.
	dir = follow(dir, "gitdir:", dir)
	common := follow(filepath.Join(dir, "commondir"), "", dir)
	repo := repository{Storage: storage(dotgit.NewRepositoryFilesystem(osfs.New(dir), osfs.New(common)))}
	for _, objects := range alternateDirs(filepath.Join(common, "objects"), 5) {
		repo.alternates = append(repo.alternates, storage(osfs.New(filepath.Dir(objects))))
	}
	if config, err := repo.Config(); err == nil {
		extensions := config.Raw.Section("extensions")
		if extensions.Option("objectFormat") == "sha256" || extensions.Option("refStorage") == "reftable" {
			return repository{}, errors.New("a repository that uses SHA-256 or reftable cannot be read; use a baseline instead")
		}
	}
	return repo, nil
}

func storage(dir billy.Filesystem) *filesystem.Storage {
	opts := filesystem.Options{ExclusiveAccess: true, KeepDescriptors: true}
	return filesystem.NewStorageWithOptions(dir, cache.NewObjectLRUDefault(), opts)
}

// alternateDirs returns the directories from which an object directory borrows objects. Like git, it follows them only so deep.
func alternateDirs(objects string, depth int) []string {
	data, _ := os.ReadFile(filepath.Join(objects, "info", "alternates")) // most have none
	var dirs []string
	for line := range strings.Lines(string(data)) {
		if dir := strings.TrimSpace(line); dir != "" && dir[0] != '#' && depth > 0 {
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(objects, dir)
			}
			dirs = append(append(dirs, dir), alternateDirs(dir, depth-1)...)
		}
	}
	return dirs
}

func (r repository) storages() []*filesystem.Storage {
	return append([]*filesystem.Storage{r.Storage}, r.alternates...)
}

// EncodedObject implements storer.EncodedObjectStorer.
func (r repository) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (found plumbing.EncodedObject, err error) {
	for _, s := range r.storages() {
		found, err = s.EncodedObject(kind, hash)
		if !errors.Is(err, plumbing.ErrObjectNotFound) {
			break
		}
	}
	return found, err
}

func (r repository) close() {
	for _, s := range r.storages() {
		s.Close()
	}
}

// follow returns the path that a file holds after prefix, or fallback if there is no such file.
func follow(file, prefix, fallback string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		return fallback
	}
	path := strings.TrimSpace(strings.TrimPrefix(string(data), prefix))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
