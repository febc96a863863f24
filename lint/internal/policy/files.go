package policy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
)

// A reader reads policies and data from paths that are relative to dir.
type reader struct {
	dir    string
	limits yamlfile.Limits
}

// A File is a file of policies or of data.
type File struct {
	// Name is as spans give it. Dir is the file's directory, relative to the directory that the user named.
	Name, Dir string
	Data      []byte
}

// IsRego reports whether a file's name is that of a Rego module.
func IsRego(name string) bool { return strings.EqualFold(path.Ext(name), ".rego") }

// IsRegoTest reports whether a file's name is that of a module of Rego tests.
func IsRegoTest(name string) bool { return strings.HasSuffix(name, "_test.rego") }

func isYAML(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

// files returns the file at p, or the wanted files below it in order of name. It follows no link out of p.
func (r reader) files(ctx context.Context, p string, wanted func(name string) bool) ([]File, error) {
	location := p
	if !filepath.IsAbs(p) {
		location = filepath.Join(r.dir, p)
	}
	name := spanName(r.dir, location)
	info, err := os.Stat(location)
	if err != nil {
		return nil, pathError(name, err)
	}
	if !info.IsDir() {
		f, err := r.file(os.DirFS(filepath.Dir(location)), filepath.Base(location), name)
		return []File{f}, err
	}
	root, err := os.OpenRoot(location)
	if err != nil {
		return nil, pathError(name, err)
	}
	defer root.Close()
	var files []File
	err = fs.WalkDir(root.FS(), ".", func(below string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return pathError(path.Join(name, below), err)
		case entry.IsDir() && below != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink && repo.IsDir(filepath.Join(location, below)) && !strings.HasPrefix(entry.Name(), "."):
			return fmt.Errorf("%s: a link to a directory is not followed; remove it, and name that directory too", path.Join(name, below))
		case entry.IsDir() || !wanted(below):
			return ctx.Err()
		}
		f, err := r.file(root.FS(), below, path.Join(name, below))
		files = append(files, f)
		return err
	})
	return files, err
}

func (r reader) file(fsys fs.FS, location, name string) (File, error) {
	opened, err := fsys.Open(location)
	if err != nil {
		return File{}, pathError(name, err)
	}
	defer opened.Close()
	limit := r.limits.FileBytes
	data, err := io.ReadAll(io.LimitReader(opened, limit+1))
	if err != nil {
		return File{}, pathError(name, err)
	}
	if int64(len(data)) > limit {
		return File{}, yamlfile.FileTooLarge(name, limit)
	}
	return File{Name: name, Dir: path.Dir(location), Data: data}, nil
}

// spanName returns a file's name relative to the working directory, with forward slashes.
func spanName(dir, location string) string {
	base, errBase := filepath.Abs(dir)
	target, errTarget := filepath.Abs(location)
	if relative, err := filepath.Rel(base, target); errors.Join(errBase, errTarget, err) == nil {
		location = relative
	}
	return filepath.ToSlash(location)
}

func pathError(name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// data returns the YAML and JSON files at paths.
func (r reader) data(ctx context.Context, paths []string) ([]File, error) {
	var all []File
	for _, p := range paths {
		files, err := r.files(ctx, p, isYAML)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("%s: there is no data here: no YAML or JSON file", p)
		}
		all = append(all, files...)
	}
	return all, nil
}
