package flux

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
)

// An artifact is the files that an ArtifactGenerator copies together, by their paths in the result. Each has the absolute path
// of its source, or of several if they are merged. The rules are those of source-watcher's internal/builder.
type artifact map[string][]string

// maxCopies bounds the files that are copied into one artifact, counting each time that one is.
const maxCopies = 100_000

// capture matches a named part of a pathPattern, such as {app}.
var capture = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\w+\}`) })

// generatorsOf returns the ArtifactGenerators that make, or with some directory could make, the ExternalArtifact of a name.
func (r *release) generatorsOf(ref reference) []tracing.Value {
	var generators []tracing.Value
	for _, found := range slices.Backward(r.Objects("ArtifactGenerator")) {
		generator := tracing.OfObject(found.Object)
		mayMake := func(output tracing.Value) bool {
			matches, _ := path.Match(capture().ReplaceAllString(output.Text("name"), "*"), ref.name) // a name is no broken pattern
			return matches
		}
		inNamespace := reference{namespace: ref.namespace, name: found.Name}.matches(found.Object)
		if inNamespace && slices.ContainsFunc(generator.Items("spec", "artifacts"), mayMake) {
			generators = append(generators, generator)
			r.Reads = append(r.Reads, tree.Join(r.Tree.Dir, found.File))
		}
	}
	return generators
}

// assemble returns the ExternalArtifact of a name. It reports false, having recorded why, if that cannot be put together.
func (r *release) assemble(ref reference) (artifact, bool) {
	for _, generator := range r.generatorsOf(ref) {
		c := copier{release: r, spec: generator.Field("spec"), namespace: ref.namespace}
		c.files, c.dirs = artifact{}, map[string]bool{".": true}
		expansions, ok := c.expandPathPattern()
		if !ok {
			return nil, false
		}
		for _, output := range c.spec.Items("artifacts") {
			for _, expansion := range expansions {
				if strings.ToLower(expansion.Replace(output.Text("name"))) != ref.name {
					continue
				}
				for _, operation := range output.Items("copy") {
					if !c.apply(operation, expansion) {
						return nil, false
					}
				}
				return c.files, true
			}
		}
	}
	r.Skip("its source, %s, is made by no ArtifactGenerator among what is linted", ref)
	return nil, false
}

// A copier applies the copy operations of one artifact.
type copier struct {
	*release
	spec      tracing.Value
	namespace string
	files     artifact
	dirs      map[string]bool
	copies    int
}

// openAlias takes a path such as @repo/apps/**, and returns the root of that source with the pattern below it.
func (c *copier) openAlias(field tracing.Value, text string) (checkout deploy.Checkout, pattern string, ok bool) {
	alias, pattern, _ := strings.Cut(strings.TrimPrefix(text, "@"), "/")
	sources := c.spec.Items("sources")
	i := slices.IndexFunc(sources, func(source tracing.Value) bool { return source.Text("alias") == alias })
	if i < 0 {
		c.Fail(field.Span(), "its ArtifactGenerator has no source with the alias %s", alias)
		return checkout, "", false
	}
	pattern = path.Clean(pattern)
	checkout, _, ok = c.open(referenceIn(sources[i], c.namespace), literalPrefix(pattern))
	return checkout, pattern, ok
}

// literalPrefix returns the elements of a pattern before the first that is special.
func literalPrefix(pattern string) string {
	elements := strings.Split(pattern, "/")
	if i := slices.IndexFunc(elements, func(element string) bool { return strings.ContainsAny(element, "*?[{") }); i >= 0 {
		elements = elements[:i]
	}
	return cmp.Or(path.Join(elements...), ".")
}

// expandPathPattern returns, for each directory that pathPattern matches, what fills in its captures.
func (c *copier) expandPathPattern() ([]*strings.Replacer, bool) {
	field := c.spec.Field("pathPattern")
	if field.Text() == "" {
		return []*strings.Replacer{strings.NewReplacer()}, true
	}
	checkout, pattern, ok := c.openAlias(field, field.Text())
	if !ok {
		return nil, false
	}
	names := capture().FindAllString(pattern, -1)
	literals := capture().Split(pattern, -1)
	for i, literal := range literals {
		literals[i] = strings.ReplaceAll(regexp.QuoteMeta(literal), `\*`, `[^/]*`)
	}
	captures, err := regexp.Compile("^" + strings.Join(literals, "([^/]+)") + "$")
	if err != nil {
		c.Fail(field.Span(), "cannot read the pathPattern of its ArtifactGenerator: %v", err)
		return nil, false
	}
	dirs, _ := fs.Glob(os.DirFS(checkout.Tree.Root), capture().ReplaceAllString(pattern, "*")) // a broken pattern matches nothing
	var expansions []*strings.Replacer
	for _, dir := range dirs {
		if match := captures.FindStringSubmatch(dir); match != nil && repo.IsDir(tree.Join(checkout.Tree.Root, dir)) {
			var pairs []string
			for i, name := range names {
				pairs = append(pairs, name, match[i+1])
			}
			expansions = append(expansions, strings.NewReplacer(pairs...))
		}
	}
	return expansions, true
}

// apply carries out one copy operation. It reports false, having recorded why, if it cannot.
func (c *copier) apply(operation tracing.Value, expansion *strings.Replacer) bool {
	from := operation.Field("from")
	if operation.Text("strategy") == "Extract" {
		c.Skip("its ArtifactGenerator unpacks an archive, which speclint does not do")
		return false
	}
	checkout, pattern, ok := c.openAlias(from, expansion.Replace(from.Text()))
	if !ok {
		return false
	}
	root, base := checkout.Tree.Root, literalPrefix(pattern)
	c.Watches = append(c.Watches, deploy.Watch{Dir: tree.Join(root, base), Pattern: "**", OnlyRemoved: true})
	written := strings.TrimPrefix(expansion.Replace(operation.Text("to")), "@artifact/")
	to := path.Join(".", written)
	// As in source-watcher, ** matches one element. A directory that matches is then copied whole.
	matches, _ := fs.Glob(os.DirFS(root), pattern) // a broken pattern matches nothing
	if len(matches) == 0 {
		c.Fail(from.Span(), "its ArtifactGenerator copies %s, which matches no file", pattern)
		return false
	}
	for _, match := range matches {
		destination := path.Join(to, match)
		switch isDir := repo.IsDir(tree.Join(root, match)); {
		case pattern != base && strings.HasSuffix(pattern, "/**"):
			destination = path.Join(to, strings.TrimPrefix(match, strings.TrimSuffix(pattern, "**")))
		case pattern != base:
		case isDir || strings.HasSuffix(written, "/") || c.dirs[to]:
			destination = path.Join(to, path.Base(match))
		default:
			destination = to
		}
		c.copy(checkout.Tree, operation, base, match, destination)
	}
	if c.copies > maxCopies {
		c.Fail(from.Span(), "its ArtifactGenerator copies more than the limit of %d files", maxCopies)
	}
	return c.copies <= maxCopies
}

// copy copies a file, or a directory with all that it holds. base is where the operation's pattern starts.
func (c *copier) copy(source *tree.Tree, operation tracing.Value, base, from, to string) {
	excluded := operation.Items("exclude")
	top := tree.Join(source.Root, from)
	if _, err := source.Resolve(top); err != nil {
		return
	}
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		below := filepath.ToSlash(strings.TrimPrefix(file, top))
		isExcluded := slices.ContainsFunc(excluded, func(pattern tracing.Value) bool { return excludes(pattern.Text(), base, from+below) })
		c.copies++
		switch {
		case c.copies > maxCopies:
			return filepath.SkipAll
		case err != nil:
			c.LeaveOut(operation.Span("from"), "%s, which cannot be listed", source.Rel(file))
		case isExcluded || entry.Name() == ".git" || source.Ignored(file, entry.IsDir()):
			if entry.IsDir() {
				return filepath.SkipDir
			}
		case entry.Type().IsRegular():
			// Only a file that the operation matches itself is merged, and not one in a directory that it matches.
			c.add(path.Join(to, below), file, operation.Text("strategy") == "Merge" && below == "")
		}
		return nil
	})
}

func (c *copier) add(destination, file string, merge bool) {
	if !merge {
		delete(c.files, destination)
	}
	c.files[destination] = append(c.files[destination], file)
	for dir := path.Dir(destination); !c.dirs[dir]; dir = path.Dir(dir) {
		c.dirs[dir] = true
	}
}

// excludes reports whether a pattern matches a path of the source, that path below base, or with no slash its last element.
func excludes(pattern, base, file string) bool {
	return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(file, base+"/")) ||
		!strings.Contains(pattern, "/") && doublestar.MatchUnvalidated(pattern, path.Base(file))
}

// below returns the paths of the artifact's files under a directory, in order.
func (a artifact) below(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(file string) bool { return dir != "." && !strings.HasPrefix(file, dir+"/") })
}
