package discover

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

const chartFile = "Chart.yaml"

func isChart(dir string) bool { return tree.IsFile(filepath.Join(dir, chartFile)) }

// chart returns a chart with its own values, with each of its environment files, and with each of its CI values if they are asked for.
func (f *Finder) chart(dir string, named bool) []Source {
	sources := append([]Source{{Kind: manifest.Chart, Path: dir, Named: named}}, f.environmentSources(dir)...)
	if !f.ciValues {
		return sources
	}
	for _, file := range f.ciFiles(dir) {
		sources = append(sources, Source{Kind: manifest.Chart, Path: dir, Values: file})
	}
	return sources
}

// ciFiles returns a chart's ci/*-values.yaml files.
func (f *Finder) ciFiles(chart string) []string {
	var files []string
	entries, _ := os.ReadDir(filepath.Join(chart, "ci")) // most charts have none
	for _, entry := range entries {
		file := filepath.Join(chart, "ci", entry.Name())
		if name := strings.TrimSuffix(file, filepath.Ext(file)); IsManifestName(file) && strings.HasSuffix(name, "-values") &&
			!f.excluded.Has(file) {
			if target, err := f.tree.Resolve(file, chart); err == nil {
				files = append(files, target)
			}
		}
	}
	return files
}

// chartAround returns the nearest chart that path lies in, or "". With no repository, the root may lie inside the chart,
// so it is no bound here; only the presence of a file is asked.
func (f *Finder) chartAround(path string) string {
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		if isChart(dir) {
			return dir
		}
		if f.tree.InRepository && dir == f.tree.Root || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// isChartContent reports whether a path is in a chart's templates, crds, ci or files.
func (f *Finder) isChartContent(path string) bool {
	chart := f.chartAround(path)
	return chart != "" && isContentName(firstName(chart, path))
}

func isContentName(name string) bool {
	return slices.Contains([]string{"templates", "crds", "ci", "files"}, name)
}

// firstName returns the name in dir of what leads to path.
func firstName(dir, path string) string {
	relative, _ := filepath.Rel(dir, path)
	first, _, _ := strings.Cut(relative, string(filepath.Separator))
	return first
}

// outermost returns the top chart that vendors a chart in its charts directory, at whatever depth, or else the chart itself.
func outermost(chart string) string {
	for filepath.Base(filepath.Dir(chart)) == "charts" && isChart(filepath.Dir(filepath.Dir(chart))) {
		chart = filepath.Dir(filepath.Dir(chart))
	}
	return chart
}

// chartFacts are the parts of Chart.yaml that connect a chart to other charts.
type chartFacts struct {
	// dependencies are the directories of its file:// dependencies.
	dependencies []string
	// subcharts are the keys under which its values reach its dependencies.
	subcharts []string
	listed    []Dependency
}

// readChart passes over what it cannot read, which is reported when the chart is rendered.
func (f *Finder) readChart(dir string) chartFacts {
	var facts chartFacts
	for _, name := range []string{"requirements.yaml", chartFile} {
		file, err := f.tree.Resolve(filepath.Join(dir, name), dir)
		if err != nil {
			continue
		}
		documents, _ := f.tree.Parse(file)
		for _, document := range documents {
			for _, dependency := range yamlfile.Items(yamlfile.Lookup(document.Root, "dependencies")) {
				facts.subcharts = append(facts.subcharts, cmp.Or(yamlfile.String(dependency, "alias"), yamlfile.String(dependency, "name")))
				listed := Dependency{Name: yamlfile.String(dependency, "name"), Version: yamlfile.String(dependency, "version")}
				if path, local := strings.CutPrefix(yamlfile.String(dependency, "repository"), "file://"); local {
					target, err := f.tree.Resolve(tree.Join(dir, path))
					facts.dependencies = append(facts.dependencies, target)
					if err == nil {
						listed.Dir = target
					}
				}
				facts.listed = append(facts.listed, listed)
			}
		}
	}
	return facts
}
