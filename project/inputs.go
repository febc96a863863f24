package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render"
)

// IsInput reports whether a file is one that the options or the configuration name to be read. No report should replace it.
func (p *Project) IsInput(file string) bool {
	named := slices.Concat(p.paths, p.config.Paths, p.config.Inputs(), p.config.RenderedPaths(), p.overrides.Rendering.Values)
	return p.files.isAmong(file, named)
}

// HasRead reports whether the calls so far have read a file: as a manifest, a part of a chart or of a release, a policy or its
// data, or only to find that it is none of those.
func (p *Project) HasRead(file string) bool {
	resolved := p.files.realPath(file)
	if _, err := os.Stat(resolved); err != nil {
		return false
	}
	steersWalks := slices.Contains([]string{".gitignore", ".helmignore", ".sourceignore"}, filepath.Base(resolved))
	if steersWalks || repo.Contains(filepath.Join(p.files.root, ".git"), resolved) {
		return true
	}
	read := filesUnder(p.files.dir, slices.Concat(p.config.Inputs(), p.testedPolicies))
	for name := range p.sources {
		// A file in a packaged chart is named below the package.
		if archive, _, packaged := strings.Cut(name, ".tgz/"); packaged {
			name = archive + ".tgz"
		}
		read = append(read, name)
	}
	return p.files.isAmong(file, read)
}

// noteSources remembers the files that a rendering read.
func (p *Project) noteSources(found *render.Result) {
	p.sourcesLock.Lock()
	defer p.sourcesLock.Unlock()
	names := filesOf(found.Units)
	for _, environment := range found.Environments {
		names = append(names, environment.Files...)
	}
	for _, skip := range found.Skipped {
		names = append(names, skip.Path, path.Join(skip.Path, "Chart.yaml"))
	}
	for _, name := range names {
		p.sources[name] = true
	}
}

// isAmong reports whether a file is one of the named ones, under any of its names.
func (w *workTree) isAmong(file string, names []string) bool {
	info, err := os.Stat(repo.Absolute(w.dir, file))
	return slices.ContainsFunc(names, func(name string) bool {
		if err != nil {
			return w.realPath(name) == w.realPath(file)
		}
		other, err := os.Stat(repo.Absolute(w.dir, name))
		return err == nil && os.SameFile(info, other)
	})
}
