package project

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/project/internal/config"
	"github.com/speclint/speclint/render/manifest"
)

// addCRDs gives opts the CustomResourceDefinitions that are in none of the rendered units.
func (p *Project) addCRDs(ctx context.Context, opts *lint.Options) error {
	for _, source := range p.config.CRDs {
		found, err := p.readCRDs(source)
		if err != nil {
			return err
		}
		opts.CRDs = append(opts.CRDs, found...)
	}
	opts.Skipped = slices.Concat(opts.Skipped, p.unpulledCRDs())
	// A whole run has rendered every file that a search would find.
	if opts.Partial {
		opts.FindCRDs = func() []*manifest.Object { return p.findCRDs(ctx) }
	}
	return nil
}

// unpulledCRDs lists the URLs under crds that the cache lacks.
func (p *Project) unpulledCRDs() []manifest.Skip {
	var skips []manifest.Skip
	for _, remote := range p.remoteCRDs() {
		if _, pulled := p.cache.Find(remote); !pulled {
			reason := "the " + remote.String() + ", which crds names, has not been pulled; run `speclint pull`"
			skips = append(skips, manifest.Skip{Path: p.config.File, Reason: reason, Unchecked: true, Missing: remote})
		}
	}
	return skips
}

func (p *Project) remoteCRDs() []manifest.Remote {
	var remotes []manifest.Remote
	for _, source := range p.config.CRDs {
		if config.IsURL(source) {
			remotes = append(remotes, manifest.Remote{Kind: manifest.RemoteFile, URL: source})
		}
	}
	return remotes
}

// readPulledCRDs returns the definitions at a URL, or none if it has not been pulled. They are shown at the line of the
// configuration that names it.
func (p *Project) readPulledCRDs(url string) ([]*manifest.Object, error) {
	remote := manifest.Remote{Kind: manifest.RemoteFile, URL: url}
	file, pulled := p.cache.Find(remote)
	if !pulled {
		return nil, nil
	}
	objects, err := p.crdsIn(file)
	if err == nil && len(objects) == 0 {
		err = errors.New("it holds no CustomResourceDefinition")
	}
	if err != nil {
		return nil, p.config.Blame(url, "the pulled "+remote.String()+" cannot be used: "+yamlfile.AsError(err).Cause)
	}
	for i, object := range objects {
		objects[i] = object.TracedBy(namedAt(p.config.Origin(url)))
		objects[i].File = p.config.File
	}
	return objects, nil
}

// namedAt traces every field of an object to the one line that names the object's source.
type namedAt manifest.Span

func (n namedAt) Locate(manifest.Path) manifest.Origin {
	return manifest.Origin{Span: manifest.Span(n)}
}

func (namedAt) Edit(manifest.Path, any) ([]manifest.Edit, bool) { return nil, false }

// readCRDs returns the definitions in a file, directory or URL that the configuration names. It must hold at least one.
func (p *Project) readCRDs(source string) ([]*manifest.Object, error) {
	if config.IsURL(source) {
		return p.readPulledCRDs(source)
	}
	if err := p.config.Require(p.files.dir, source); err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(filesUnder(p.files.dir, []string{source}), func(file string) bool { return path.Ext(file) == ".rego" })
	type outcome struct {
		objects []*manifest.Object
		err     error
	}
	var all []*manifest.Object
	for _, o := range parallel.Map(files, func(file string) outcome {
		objects, err := p.crdsIn(file)
		return outcome{objects, err}
	}) {
		if o.err != nil {
			return nil, o.err
		}
		all = append(all, o.objects...)
	}
	if len(all) == 0 {
		return nil, p.config.Blame(source, source+" is listed under crds, and holds no CustomResourceDefinition")
	}
	return all, nil
}

// crdsIn returns the definitions in a file, or as many as could be read along with an error.
func (p *Project) crdsIn(file string) ([]*manifest.Object, error) {
	data, err := p.files.read(file)
	if err != nil {
		return nil, err
	}
	text := yamlfile.Text(data)
	if !strings.Contains(text, crd.Kind) {
		return nil, nil
	}
	objects, problems := manifest.Read(file, text, p.config.ReadingLimits())
	objects = slices.DeleteFunc(objects, func(object *manifest.Object) bool { return object.Kind != crd.Kind })
	for _, problem := range problems {
		if problem.Rule == manifest.RenderFailed {
			return objects, &yamlfile.Error{Span: yamlfile.Span(problem.At), Cause: problem.Message}
		}
	}
	return objects, nil
}

// findCRDs searches the repository's plain files for definitions. A file that cannot be read is not this run's to
// report: a kind that is left without a definition is listed among the skips.
func (p *Project) findCRDs(ctx context.Context) []*manifest.Object {
	const mostEntries = 200_000 // so that a run outside any repository does not walk a whole disk
	var files []string
	entries := 0
	_ = filepath.WalkDir(p.files.root, func(location string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case entries > mostEntries || ctx.Err() != nil:
			return fs.SkipAll
		case err != nil || location == p.files.root:
			return nil
		case entry.IsDir() && (holdsNoCRDs(entry.Name()) || p.excludes(location)):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains([]string{".yaml", ".yml"}, path.Ext(entry.Name())) && !p.excludes(location):
			files = append(files, repo.Relative(p.files.dir, location))
		}
		return nil
	})
	return slices.Concat(parallel.Map(files, func(file string) []*manifest.Object {
		objects, _ := p.crdsIn(file)
		return objects
	})...)
}

// holdsNoCRDs reports whether a directory's files are hidden, another program's, or not YAML until they are rendered.
func holdsNoCRDs(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"templates", "node_modules", "testdata"}, name)
}

func (p *Project) excludes(location string) bool {
	return slices.ContainsFunc(p.config.Exclude, func(pattern string) bool {
		matched, _ := doublestar.PathMatch(repo.Absolute(p.files.dir, pattern), location)
		return matched
	})
}
