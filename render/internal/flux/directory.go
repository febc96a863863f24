package flux

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
)

// addDirectory adds the part that builds a directory: with its kustomization, or else with the one that Flux would write.
// source is the object that gives the directory, and may be absent.
func (r *release) addDirectory(checkout deploy.Checkout, source tracing.Value) *deploy.Part {
	dir := checkout.Path
	if kustomize.FileIn(dir) != "" {
		return r.AddKustomization(dir)
	}
	r.Watches = append(r.Watches, deploy.Watch{Dir: dir, Pattern: "**/{*.yaml,*.yml,Kustomization}", OnlyRemoved: true})
	s := scanner{release: r, tree: checkout.Tree, own: parsePatterns(source.Text("spec", "ignore"), nil)}
	patterns := parsePatterns(defaultIgnores, nil)
	for _, above := range slices.Backward(checkout.Tree.Ancestors(dir)[1:]) {
		patterns = append(patterns, s.patternsIn(above)...)
	}
	s.scan(dir, patterns)
	return r.AddResources(dir, s.resources)
}

// defaultIgnores are those of source-controller's default exclusions that can hold YAML.
// See https://fluxcd.io/flux/components/source/gitrepositories/#default-exclusions.
const defaultIgnores = ".git/\n.github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n" +
	"codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml"

// A scanner lists the resources of the kustomization that Flux writes for a directory with none: every YAML file below it,
// except that a directory with a kustomization counts as one resource.
type scanner struct {
	*release
	tree *tree.Tree
	// own are the patterns of the source's spec.ignore, which outrank those of any .sourceignore.
	own       []gitignore.Pattern
	resources []string
}

func (s *scanner) scan(dir string, patterns []gitignore.Pattern) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		s.LeaveOut(s.At(), "%s, which cannot be listed: %v", s.tree.Rel(dir), tree.Cause(err))
	}
	patterns = slices.Concat(patterns, s.patternsIn(dir))
	matcher := gitignore.NewMatcher(slices.Concat(patterns, s.own))
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		isIgnored := matcher.Match(s.components(path), entry.IsDir())
		switch {
		case entry.Name() == ".git" || s.Excluded(path) || s.tree.Ignored(path, entry.IsDir()):
		case !entry.IsDir():
			// source-controller leaves links out of its artifact.
			if isYAMLName(path) && entry.Type().IsRegular() && !isIgnored {
				s.resources = append(s.resources, path)
			}
		case kustomize.FileIn(path) != "" && !matcher.Match(s.components(kustomize.FileIn(path)), false):
			s.resources = append(s.resources, path)
		default: // a later pattern may take back some files of a directory that is ignored
			s.scan(path, patterns)
		}
	}
}

func isYAMLName(path string) bool {
	return strings.HasSuffix(path, ".yaml") || strings.HasSuffix(path, ".yml")
}

func (s *scanner) components(path string) []string {
	if path == s.tree.Root {
		return nil
	}
	return strings.Split(repo.Relative(s.tree.Root, path), "/")
}

// patternsIn returns the patterns of a directory's .sourceignore.
func (s *scanner) patternsIn(dir string) []gitignore.Pattern {
	file, err := s.tree.Resolve(filepath.Join(dir, ".sourceignore"))
	if err != nil {
		return nil
	}
	s.Reads = append(s.Reads, file)
	data, err := s.tree.ReadFile(file)
	if err != nil {
		s.LeaveOut(s.At(), "%s, which cannot be read: %v", s.tree.Rel(file), err)
	}
	return parsePatterns(yamlfile.Text(data), s.components(dir))
}

func parsePatterns(text string, domain []string) []gitignore.Pattern {
	var patterns []gitignore.Pattern
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, domain))
		}
	}
	return patterns
}
