package argocd

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/gobwas/glob"

	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
)

// git runs a Git generator, which yields parameters for each matching directory, or for each matching file's content.
func (s *applicationSet) git(settings tracing.Value) ([]parameters, error) {
	entries, wantsFiles := settings.Items("directories"), false
	if len(entries) == 0 {
		entries, wantsFiles = settings.Items("files"), true
	}
	if len(entries) == 0 {
		return nil, faultAt(settings, "a git generator needs directories or files")
	}
	repository, paths, err := s.matchPaths(settings, entries, wantsFiles)
	if err != nil {
		return nil, err
	}
	var all []parameters
	for _, found := range paths {
		contents := []parameters{{Value: computed(struct{}{})}}
		if wantsFiles {
			if contents, err = s.readParameters(repository, found); err != nil {
				return nil, err
			}
		}
		for _, p := range contents {
			p.Value = s.withPath(p.Value, settings.Text("pathParamPrefix"), found, wantsFiles)
			if p, err = s.withValues(p, settings.Field("values")); err != nil {
				return nil, err
			}
			all = append(all, p)
		}
		if len(all) > mostApplications {
			return nil, tooMany(settings)
		}
	}
	return all, nil
}

// matchPaths returns the paths in a repository that some entry includes and none excludes, in order.
func (s *applicationSet) matchPaths(settings tracing.Value, entries []tracing.Value, wantsFiles bool) (*tree.Tree, []string, error) {
	var repository *tree.Tree
	var missing deploy.GitSource
	var exclusions []func(string) bool
	found := map[string]bool{}
	for _, entry := range entries {
		pattern := strings.TrimPrefix(entry.Text("path"), "./")
		matches, err := pathMatcher(pattern, wantsFiles)
		if err != nil {
			return nil, nil, faultAt(entry.Field("path"), "%q is not a valid pattern", pattern)
		}
		if entry.Bool("exclude") {
			exclusions = append(exclusions, matches)
			continue
		}
		base, _ := doublestar.SplitPattern(pattern)
		source := deploy.GitSource{URL: settings.Text("repoURL"), Revision: settings.Text("revision"), Path: base}
		checkout, ok := s.FindGit(source)
		if !ok {
			missing = source
			continue
		}
		repository = checkout.Tree
		for _, candidate := range listPaths(checkout, base, pattern, wantsFiles) {
			if matches(candidate) {
				found[candidate] = true
			}
		}
	}
	if repository == nil && missing.Path != "" {
		s.Git(missing)
		return nil, nil, errReported
	}
	return repository, slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(candidate string) bool {
		return slices.ContainsFunc(exclusions, func(excludes func(string) bool) bool { return excludes(candidate) })
	}), nil
}

// pathMatcher returns the test for a pattern. For a directory, * stops at a slash. Argo CD lists files with git ls-files, where
// it does not, and where a directory stands for all the files in it.
func pathMatcher(pattern string, wantsFiles bool) (func(string) bool, error) {
	if !wantsFiles {
		_, err := path.Match(pattern, "")
		return func(dir string) bool {
			matches, _ := path.Match(pattern, dir) // the pattern has been checked
			return matches
		}, err
	}
	compiled, err := glob.Compile(strings.NewReplacer("{", `\{`, "}", `\}`).Replace(pattern))
	return func(file string) bool { return compiled.Match(file) || strings.HasPrefix(file, pattern+"/") }, err
}

// listPaths returns the files or the directories that git would have below a checkout's path, relative to the repository's root.
func listPaths(checkout deploy.Checkout, base, pattern string, wantsFiles bool) []string {
	var paths []string
	_ = filepath.WalkDir(checkout.Path, func(found string, entry fs.DirEntry, err error) error {
		if err != nil || found == checkout.Path {
			return nil // what cannot be listed yields nothing, which is reported
		}
		relative, _ := filepath.Rel(checkout.Path, found) // the walk stays below
		name := path.Join(base, filepath.ToSlash(relative))
		isHidden := entry.Name() == ".git" || !wantsFiles && strings.HasPrefix(entry.Name(), ".")
		isListed := !isHidden && !checkout.Tree.Ignored(found, entry.IsDir())
		if isListed && entry.IsDir() != wantsFiles {
			paths = append(paths, name)
		}
		if entry.IsDir() && (!isListed || !wantsFiles && strings.Count(name, "/") >= strings.Count(pattern, "/")) {
			return filepath.SkipDir
		}
		return nil
	})
	return paths
}

// readParameters returns the sets that a file holds: one mapping, or a list of them.
func (s *applicationSet) readParameters(repository *tree.Tree, name string) ([]parameters, error) {
	file, err := repository.Resolve(filepath.Join(repository.Root, filepath.FromSlash(name)))
	if err != nil {
		return nil, unavailable("its git generator matches %s, which cannot be read: %v", name, err)
	}
	documents, err := repository.Parse(file)
	if err != nil {
		s.Log.FailWith(err)
		s.Log.Files = append(s.Log.Files, s.Tree.Rel(file))
		return nil, errReported
	}
	contents := []tracing.Value{computed(struct{}{})}
	if len(documents) > 0 {
		contents = []tracing.Value{tracing.OfDocument(documents[0])}
	}
	if contents[0].IsList() {
		contents = contents[0].Items()
	}
	var all []parameters
	for _, content := range contents {
		if !content.IsMap() {
			return nil, faultAt(content, "its git generator reads this file, which must hold a mapping or a list of mappings")
		}
		if s.goTemplates == nil {
			flat := flatten(content)
			content = computed(struct{}{})
			for _, key := range slices.Sorted(maps.Keys(flat)) {
				content = content.With(asString(flat[key]), key)
			}
		}
		all = append(all, parameters{Value: content, files: []string{s.Tree.Rel(file)}})
	}
	return all, nil
}

// withPath adds the parameters that describe a directory or a file.
func (s *applicationSet) withPath(p tracing.Value, prefix, found string, isFile bool) tracing.Value {
	dir := found
	if isFile {
		dir = path.Dir(found)
	}
	fields := map[string]any{"basename": path.Base(dir), "basenameNormalized": template.NormalizeName(path.Base(dir))}
	if isFile {
		fields["filename"], fields["filenameNormalized"] = path.Base(found), template.NormalizeName(path.Base(found))
	}
	key := []string{"path"}
	if prefix != "" {
		key = []string{prefix, "path"}
	}
	if s.goTemplates != nil {
		fields["path"], fields["segments"] = dir, strings.Split(dir, "/")
		return p.With(computed(fields), key...)
	}
	name := strings.Join(key, ".")
	p = p.With(computed(dir), name)
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		p = p.With(computed(fields[field]), name+"."+field)
	}
	for i, segment := range strings.Split(dir, "/") {
		p = p.With(computed(segment), name+"["+strconv.Itoa(i)+"]")
	}
	return p
}
