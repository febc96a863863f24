package deploy

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/discover"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// inputs are what a release or a source reads, as far as that can be told without rendering it. All paths are absolute.
type inputs struct {
	// kustomizations are directories. files has their kustomization files with all other manifests and patches.
	kustomizations, files []string
	// charts are the charts that are rendered, without their dependencies. values are the values files.
	charts, values []string
}

func (in *inputs) add(other inputs) {
	in.kustomizations, in.files = append(in.kustomizations, other.kustomizations...), append(in.files, other.files...)
	in.charts, in.values = append(in.charts, other.charts...), append(in.values, other.values...)
}

func (p *Part) readInputs() inputs {
	switch {
	case p.Chart != nil:
		in := inputs{charts: []string{p.Path}, values: slices.Clone(p.Chart.DefaultsFiles)}
		for _, layer := range p.Chart.Values {
			if layer.Node == nil && layer.Assignment == nil {
				in.values = append(in.values, layer.File)
			}
		}
		return in
	case p.plain:
		return inputs{files: p.resources}
	}
	read := p.release.Loader.Inputs(p.kustomization)
	return inputs{kustomizations: read.Kustomizations, files: read.Files, charts: read.Charts}
}

func (r *Run) inputsOf(source discover.Source) inputs {
	switch source.Kind {
	case manifest.Chart:
		in := inputs{charts: []string{source.Path}}
		if source.Values != "" {
			in.values = []string{source.Values}
		}
		return in
	case manifest.Kustomization:
		read := r.Loader.Inputs(r.Loader.Load(source.Path))
		return inputs{kustomizations: read.Kustomizations, files: read.Files, charts: read.Charts}
	}
	return inputs{files: source.Files}
}

// MayRead reports whether rendering a source may read a file, or a file under a directory, among paths.
func (r *Run) MayRead(source discover.Source, paths []string) bool {
	return r.reads(r.inputsOf(source), paths)
}

func (r *Run) reads(in inputs, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		within := func(file string) bool { return isWithin(path, file) }
		return slices.ContainsFunc(in.files, within) || slices.ContainsFunc(in.values, within) ||
			slices.ContainsFunc(in.charts, func(chart string) bool { return r.chartReads(chart, path) })
	})
}

// isWithin is repo.Contains for clean paths. It is called for each pair of an input and a changed file, so it does not allocate.
func isWithin(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// chartReads reports whether a chart or a dependency of it holds a path. The values for other environments do not count.
func (r *Run) chartReads(chart, path string) bool {
	return slices.ContainsFunc(r.dependencyDirs(chart), func(dir string) bool {
		return isWithin(path, dir) || isWithin(dir, path) && !discover.IsValuesVariant(dir, path)
	})
}

// dependencyDirs returns a chart with the charts outside it that it depends on, at any depth.
func (r *Run) dependencyDirs(chart string) []string {
	return r.chartDirs.Get(chart, func() []string {
		dirs := []string{chart}
		for i := 0; i < len(dirs); i++ {
			for _, dependency := range r.Finder.Dependencies(dirs[i]) {
				dir := dependency.Dir
				if dir == "" {
					entry, _ := r.Charts.Index.Find(dependency.Name, dependency.Version)
					dir = entry.Path
				}
				if dir != "" && !slices.Contains(dirs, dir) {
					dirs = append(dirs, dir)
				}
			}
		}
		return dirs
	})
}

// MayDeclare reports whether a source may declare releases, judging by its text.
func (r *Run) MayDeclare(source discover.Source) bool { return r.declares(r.inputsOf(source)) }

func (r *Run) declares(in inputs) bool {
	return slices.ContainsFunc(in.files, r.FileMayDeclare) || slices.ContainsFunc(in.values, r.FileMayDeclare) ||
		slices.ContainsFunc(in.charts, r.chartMayDeclare)
}

func (p *Part) mayDeclare() bool {
	run := p.release.Run
	if p.Chart != nil {
		for _, layer := range p.Chart.Values {
			if layer.Node != nil && run.textMayDeclare(tracing.Value{Node: layer.Node}.JSON()) {
				return true
			}
		}
	}
	return run.declares(p.readInputs())
}

// FileMayDeclare reports whether a file may lead to an object that declares a release.
func (r *Run) FileMayDeclare(file string) bool {
	return r.declaringFiles.Get(file, func() bool {
		data, _ := r.Tree.ReadFile(file) // a file that cannot be read is reported when it is rendered
		return r.textMayDeclare(yamlfile.Text(data))
	})
}

func (r *Run) textMayDeclare(text string) bool {
	return slices.ContainsFunc(r.FrontEnds, func(frontEnd FrontEnd) bool { return frontEnd.MayDeclare(text) })
}

// chartMayDeclare looks at the templates and default values of a chart and of its dependencies. A package is not opened.
func (r *Run) chartMayDeclare(chart string) bool {
	return slices.ContainsFunc(r.dependencyDirs(chart), func(dir string) bool {
		return r.declaringCharts.Get(dir, func() bool { return r.dirMayDeclare(dir) })
	})
}

func (r *Run) dirMayDeclare(chart string) bool {
	if !repo.IsDir(chart) {
		return false
	}
	found := false
	_ = filepath.WalkDir(chart, func(path string, entry fs.DirEntry, err error) error {
		inTemplates := strings.Contains(strings.TrimPrefix(path, chart), string(filepath.Separator)+"templates"+string(filepath.Separator))
		switch {
		case err != nil:
		case entry.IsDir() && path != chart && (entry.Name() == ".git" || entry.Name() == "crds" && !inTemplates):
			return filepath.SkipDir
		case entry.Type().IsRegular() && (inTemplates || entry.Name() == "values.yaml") && r.FileMayDeclare(path):
			found = true
			return filepath.SkipAll
		}
		return nil
	})
	return found
}

// A Watch is a pattern of files below a directory, in which ** matches any number of directories.
type Watch struct {
	Dir, Pattern string
	// OnlyRemoved is set if the release lists the matching files that exist and that it uses, so that only the removal of one
	// could go unnoticed.
	OnlyRemoved bool
}

func (w Watch) matches(path string) bool {
	if !isWithin(w.Dir, path) || w.OnlyRemoved && (tree.IsFile(path) || repo.IsDir(path)) {
		return false
	}
	relative, _ := filepath.Rel(w.Dir, path) // it lies below
	return doublestar.MatchUnvalidated(w.Pattern, filepath.ToSlash(relative))
}

// reads reports whether a change to one of paths may change the release: what it deploys, or how it is declared.
func (r *Release) reads(paths []string) bool {
	if r == nil {
		return false
	}
	for _, path := range paths {
		overlaps := func(read string) bool { return isWithin(path, read) || isWithin(read, path) }
		isListed := func(file string) bool { return isWithin(path, r.root.absolute(file)) }
		isWatched := func(watch Watch) bool { return watch.matches(path) }
		if slices.ContainsFunc(r.Reads, overlaps) || slices.ContainsFunc(r.Log.Files, isListed) ||
			slices.ContainsFunc(r.Watches, isWatched) {
			return true
		}
	}
	return r.Run.reads(r.inputs, paths) || r.Parent().declaringReads(paths)
}

// declaringReads is reads for a release that declares others. A directory of manifests passes each file on as it is, so a change
// to one of them touches only the releases that this file declares.
func (r *Release) declaringReads(paths []string) bool {
	if r != nil && len(r.parts) == 1 && r.parts[0].plain {
		own := *r
		own.inputs, own.Watches = inputs{}, nil
		return own.reads(paths)
	}
	return r.reads(paths)
}
