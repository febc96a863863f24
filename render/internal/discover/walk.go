package discover

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// A listing is what lies below a directory. Its paths are absolute, hold no link, and are in a fixed order.
type listing struct {
	charts, kustomizations []string
	// files are the YAML and JSON files outside charts. chartFiles are those inside a chart, beside its content.
	files, chartFiles []string
	// templates are the .gotmpl files outside charts.
	templates []string
	skips     []manifest.Skip
}

// A walker lists a directory.
type walker struct {
	*Finder
	listing
	top string
	// ignoring is off below a directory that git ignores and that was asked for by name.
	ignoring bool
	// followed holds the targets of the links that have been taken.
	followed []string
	// entries is how many more may be looked at.
	entries int
}

func (f *Finder) walk(dir string, entries int) listing {
	w := walker{Finder: f, top: dir, ignoring: dir == f.tree.Root || !f.tree.Ignored(dir, true), entries: entries}
	w.visit(dir, false)
	return w.listing
}

func (w *walker) skip(path, reason string, unchecked bool) {
	w.skips = append(w.skips, manifest.Skip{Path: w.tree.Rel(path), Reason: reason, Unchecked: unchecked})
}

// visit lists a directory. Inside a chart, it leaves the templates and dependencies to Helm.
func (w *walker) visit(dir string, inChart bool) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.skip(dir, "it cannot be listed: "+tree.Cause(err).Error(), true)
	}
	w.entries -= len(entries)
	if w.entries < 0 {
		return
	}
	has := func(is func(name string) bool) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() && is(entry.Name()) })
	}
	isChart := has(func(name string) bool { return name == chartFile })
	switch {
	case dir == w.top:
	case isChart && w.isScaffold(dir):
		w.skip(dir, "it looks like a scaffold for new charts; name it as a PATH to lint it", false)
		return
	case !isChart && !has(kustomize.IsFileName) && has(isTestStep):
		w.skip(dir, looksLikeFixtures, false)
		return
	}
	if isChart {
		w.charts = append(w.charts, dir)
	}
	if has(kustomize.IsFileName) && kustomize.FileIn(dir) != "" {
		w.kustomizations = append(w.kustomizations, dir)
	} else if !isChart && has(isMisnamedChartFile) && repo.IsDir(filepath.Join(dir, "templates")) {
		w.skip(dir, "Helm finds a chart only by the exact name Chart.yaml; rename that file", true)
		return
	}
	for _, entry := range entries {
		name := entry.Name()
		switch path := filepath.Join(dir, name); {
		case name == ".git", isChart && (name == "charts" || isContentName(name)):
		case entry.IsDir():
			if w.admits(path, true) && w.admitsDir(path, entries, inChart || isChart) {
				w.visit(path, inChart || isChart)
			}
		case inChart || isChart:
			if entry.Type().IsRegular() && IsManifestName(name) && name != chartFile && name != "values.yaml" &&
				name != "values.schema.json" && w.admits(path, false) {
				w.chartFiles = append(w.chartFiles, path)
			}
		case entry.Type()&fs.ModeSymlink != 0:
			w.follow(path)
		case entry.Type().IsRegular():
			w.file(path, path)
		}
	}
}

// file lists the file that lies at target, and was found at path.
func (w *walker) file(path, target string) {
	switch {
	case IsManifestName(path) && w.admits(path, false):
		w.files = append(w.files, target)
	case filepath.Ext(path) == ".gotmpl" && w.admits(path, false):
		w.templates = append(w.templates, target)
	case isPackageName(path) && regexp.MustCompile(`-v?\d+\.\d+\.\d+`).MatchString(filepath.Base(path)) && w.admits(path, false):
		w.skip(path, "a packaged chart is linted only when it is named", false)
	}
}

// follow takes a link, unless the walk reaches its target anyway.
func (w *walker) follow(link string) {
	isDir := repo.IsDir(link)
	if !isDir && !IsManifestName(link) || !w.admits(link, isDir) {
		return
	}
	target, err := w.tree.Resolve(link, w.top)
	reached := func(dir string) bool { return repo.Contains(dir, target) }
	switch {
	case errors.Is(err, fs.ErrNotExist):
		w.skip(link, "it is a link to nothing", true)
	case err != nil:
		w.skip(link, "this link is not followed: "+err.Error(), true)
	case repo.Contains(target, link):
		w.skip(link, "this link is not followed: it is a cycle of links", false)
	case reached(w.top) && (isDir || IsManifestName(target)), slices.ContainsFunc(w.followed, reached):
	case isDir:
		w.followed = append(w.followed, target)
		w.visit(target, false)
	default:
		w.followed = append(w.followed, target)
		w.file(link, target)
	}
}

// admits reports whether the walk should look at a path. It records a skip for a path that is excluded or that git ignores.
func (w *walker) admits(path string, isDir bool) bool {
	switch {
	case slices.Contains(w.excluded.inputs, path) && !isDir:
	case slices.Contains(w.excluded.inputs, path):
		w.skip(path, "it holds pulled charts; name it as a PATH to lint them", false)
	case w.excluded.Has(path):
		// An inventory or a config file is an input, and not something that was passed over.
		if isDir || !w.excluded.paths[path] {
			w.skip(path, "it is excluded", false)
		}
	case w.ignoring && w.tree.Ignored(path, isDir):
		w.skip(path, "git ignores it", false)
	default:
		return true
	}
	return false
}

const looksLikeFixtures = "it looks like test fixtures; name it as a PATH to lint it"

// admitsDir passes over test fixtures, which are broken on purpose, and other projects' code.
func (w *walker) admitsDir(dir string, siblings []fs.DirEntry, inChart bool) bool {
	name := filepath.Base(dir)
	switch {
	case isFixtures(dir, siblings):
		if !inChart {
			w.skip(dir, looksLikeFixtures, false)
		}
	case strings.Contains(name, "{{"):
		w.skip(dir, "it looks like a scaffold for new projects; name it as a PATH to lint it", false)
	case name == "node_modules", name == "vendor" && tree.IsFile(filepath.Join(dir, "modules.txt")):
		w.skip(dir, "it holds other projects' code; name it as a PATH to lint it", false)
	default:
		return true
	}
	return false
}

// IsManifestName reports whether a path has the extension of a YAML or JSON file.
func IsManifestName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func isPackageName(path string) bool {
	return strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz")
}

func isMisnamedChartFile(name string) bool {
	return strings.EqualFold(name, chartFile) || strings.EqualFold(name, "Chart.yml")
}
