package helmfile

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/helm/trace"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// readText reads a file, and records that it was read. at is the line that names it.
func (r *reading) readText(file string, at manifest.Span) (string, error) {
	text, err := r.read(file)
	if err != nil {
		return "", failure(at, "cannot read %s: %v", r.tree.Rel(file), err)
	}
	return text, nil
}

func (r *reading) read(file string) (string, error) {
	checkout := r.tree.Containing(file)
	target, err := checkout.Resolve(file)
	if err != nil {
		return "", err
	}
	r.files = append(r.files, target)
	content := r.texts.Get(target, func() fileText {
		data, err := checkout.ReadFile(target)
		return fileText{yamlfile.Text(data), err}
	})
	return content.text, content.err
}

type fileText struct {
	text string
	err  error
}

// isOutside reports whether a path leads where speclint does not read. The answer does not depend on what lies there.
func (r *reading) isOutside(path string) bool {
	checkout := r.tree.Containing(path)
	_, err := checkout.Resolve(path)
	return !repo.Contains(checkout.Root, path) || errors.Is(err, tree.ErrOutside)
}

// isMadeElsewhere reports whether a file that is not in the checkout may well be there when helmfile runs.
func (r *reading) isMadeElsewhere(path string) bool {
	return r.hasPrepareHook || r.tree.Ignored(path, false) || r.tree.Ignored(path, true) || inEmptyDirectory(path)
}

// inEmptyDirectory reports whether a missing path lies in an empty directory, as in a submodule that is not checked out.
func inEmptyDirectory(path string) bool {
	for !repo.IsDir(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// glob returns the paths that match a pattern, in order. Only the pattern is special, and not the name of dir.
func (r *reading) glob(dir, pattern string) []string {
	checkout := r.tree.Containing(dir)
	for strings.HasPrefix(path.Clean(pattern), "../") {
		dir, pattern = filepath.Dir(dir), strings.TrimPrefix(path.Clean(pattern), "../")
	}
	if filepath.IsAbs(pattern) || !strings.ContainsAny(pattern, "*?[") {
		file := tree.Join(dir, pattern)
		if _, err := os.Lstat(file); err != nil {
			return nil
		}
		return []string{file}
	}
	if !repo.Contains(checkout.Root, dir) {
		return nil
	}
	r.watches = append(r.watches, deploy.Watch{Dir: dir, Pattern: path.Clean(pattern), OnlyRemoved: true})
	matches, _ := fs.Glob(os.DirFS(dir), path.Clean(pattern)) // a pattern that is not valid matches nothing
	for i, match := range matches {
		matches[i] = tree.Join(dir, match)
	}
	slices.Sort(matches)
	return matches
}

// locate returns the files that an entry of a helmfile names. It reports false, having recorded why, if some are not at hand.
// what is the kind of file, and handler the missingFileHandler that applies.
func (r *reading) locate(dir string, entry tracing.Value, what, handler string) (files []string, known bool, err error) {
	name, known := r.settle(entry)
	if !known {
		return nil, false, nil
	}
	if remote, within, ok := parseRemote(name); ok {
		root, pulled := r.findRemote(remote)
		if !pulled {
			r.gaps = append(r.gaps, gap{at: entry.Span(), what: "the " + what + " " + remote.String(), missing: remote})
			return nil, false, nil
		}
		if within == "" {
			return []string{root}, true, nil
		}
		dir, name = root, within
	}
	file := tree.Join(dir, name)
	isOptional := handler != "" && handler != "Error"
	if r.isOutside(file) {
		r.lackIf(isOptional, entry.Span(), "the %s %s, which is outside the repository", what, name)
		return nil, false, nil
	}
	files = r.glob(dir, name)
	if len(files) > 0 {
		return files, true, nil
	}
	// Removing the file changes the release as much as adding it does.
	r.files = append(r.files, file)
	if isOptional && !r.tree.Ignored(file, false) {
		return nil, true, nil
	}
	if r.isMadeElsewhere(file) {
		r.lackIf(isOptional, entry.Span(), "the %s %s, which is not in this checkout", what, name)
		return nil, false, nil
	}
	return nil, true, failure(entry.Span(), "there is no %s %s; add it, or set missingFileHandler to Warn", what, r.tree.Rel(file))
}

// settle returns a string that says what to read or install. A part that comes from an environment variable takes the default
// that the template gives it. It reports false, having recorded why, if some part is still unknown.
func (r *reading) settle(field tracing.Value) (string, bool) {
	unknown, ok := template.FindUnknown(field.Text())
	if !ok {
		return field.Text(), true
	}
	text := template.WithDefaults(field.Text())
	if remaining, ok := template.FindUnknown(text); ok {
		r.lack(field.Span(), "%s", remaining)
		return text, false
	}
	r.lack(field.Span(), "%s, whose default is used", unknown)
	return text, true
}

// parseRemote reads an address as helmfile gives it to go-getter: git::URL@PATH?ref=REVISION, or the URL of a file.
func parseRemote(address string) (remote manifest.Remote, within string, ok bool) {
	scheme, _, isURL := strings.Cut(address, "://")
	if !isURL || strings.ContainsAny(scheme, "/ ") {
		return remote, "", false
	}
	location, isGit := strings.CutPrefix(address, "git::")
	if !isGit {
		return manifest.Remote{Kind: manifest.RemoteFile, URL: address}, "", true
	}
	location, query, _ := strings.Cut(location, "?")
	remote.Kind = manifest.RemoteGit
	for parameter := range strings.SplitSeq(query, "&") {
		if revision, isRevision := strings.CutPrefix(parameter, "ref="); isRevision {
			remote.Version = revision
		}
	}
	scheme, location, _ = strings.Cut(location, "://")
	host, location, _ := strings.Cut(location, "/") // the host may have a user's name, and so an @ of its own
	location, within, _ = strings.Cut(location, "@")
	repository, subdirectory, _ := strings.Cut(location, "//")
	remote.URL = scheme + "://" + host + "/" + repository
	return remote, path.Join(".", subdirectory, within), true
}

// templateFiles lets a template read the repository.
type templateFiles struct {
	*reading
	dir string
}

func (f templateFiles) ReadFile(name string) (*trace.Source, error) {
	file := tree.Join(f.dir, name)
	if f.isOutside(file) {
		return nil, nil
	}
	text, err := f.read(file)
	if errors.Is(err, fs.ErrNotExist) && f.isMadeElsewhere(file) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &trace.Source{Name: f.tree.Rel(file), Text: text}, nil
}

func (f templateFiles) Stat(name string) (isFile, isDir, known bool) {
	file := tree.Join(f.dir, name)
	if f.isOutside(file) {
		return false, false, false
	}
	isFile, isDir = tree.IsFile(file), repo.IsDir(file)
	if !isDir {
		f.files = append(f.files, file)
	}
	return isFile, isDir, true
}

func (f templateFiles) ReadDir(name string) ([]template.DirEntry, bool, error) {
	dir := tree.Join(f.dir, name)
	if f.isOutside(dir) {
		return nil, false, nil
	}
	listed, err := os.ReadDir(dir)
	entries := make([]template.DirEntry, len(listed))
	for i, entry := range listed {
		entries[i] = template.DirEntry{Name: entry.Name(), IsDir: entry.IsDir()}
	}
	return entries, true, tree.Cause(err)
}
