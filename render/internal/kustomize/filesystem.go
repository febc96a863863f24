package kustomize

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/speclint/speclint/internal/reuse"
)

// A fileSystem is all that kustomize can read. Every path that it is asked about is a kustomization's directory.
type fileSystem struct {
	filesys.FileSystem
	root  string
	files map[string][]byte
}

// newFileSystem takes a directory only to have a root that is absolute on every system. Nothing is written there.
func newFileSystem(dir string) *fileSystem {
	return &fileSystem{FileSystem: filesys.MakeEmptyDirInMemory(), root: filepath.Join(dir, virtualDir), files: map[string][]byte{}}
}

const virtualDir = "speclint-build"

func (f *fileSystem) clone() *fileSystem {
	return &fileSystem{FileSystem: f.FileSystem, root: f.root, files: maps.Clone(f.files)}
}

func (f *fileSystem) write(name string, data []byte) { f.files[filepath.Join(f.root, name)] = data }

func (f *fileSystem) writeKustomization(dir string, spec types.Kustomization) {
	// kustomize refuses an empty one, which this may have become by leaving out what is remote.
	if spec.MetaData == nil {
		spec.MetaData = &types.ObjectMeta{}
	}
	data, _ := json.Marshal(spec) // it was read from JSON
	f.write(filepath.Join(dir, "kustomization.yaml"), data)
}

// digest stands for a build of one of the directories, wherever the root lies.
func (f *fileSystem) digest(dir string) reuse.Digest {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", dir)
	for _, path := range slices.Sorted(maps.Keys(f.files)) {
		fmt.Fprintf(hash, "%q %d %s", strings.TrimPrefix(path, f.root), len(f.files[path]), f.files[path])
	}
	return reuse.Digest(hash.Sum(nil))
}

func (f *fileSystem) ReadFile(path string) ([]byte, error) {
	if data, ok := f.files[path]; ok {
		return data, nil
	}
	return nil, fs.ErrNotExist
}

func (f *fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if _, isFile := f.files[path]; isFile {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	return filesys.ConfirmedDir(filepath.Clean(path)), "", nil
}
