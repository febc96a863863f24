// Package load reads a chart from a directory or a package, within limits, and without leaving the repository.
package load

import (
	"bytes"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/trace"
)

// A Chart is a chart as it is stored.
type Chart struct {
	// Dir names the chart in spans. Within a package, it goes on from the package's name.
	Dir string
	// Path is where the chart's directory is on disk. It is empty within a package.
	Path string
	// Location is the directory or package that Load was given. It is empty for a vendored chart.
	Location string
	Metadata *chart.Metadata
	// Manifest is Chart.yaml. Requirements is the file that lists the dependencies, which is the same but in old charts.
	Manifest, Requirements yamlfile.Document
	// Locked are the dependencies in Chart.lock, or in an old chart's requirements.lock.
	Locked []*chart.Dependency
	// Values are the documents of values.yaml.
	Values []yamlfile.Document
	Schema []byte
	// Templates and Files are keyed by their paths within the chart.
	Templates map[string]*trace.Source
	Files     map[string][]byte
	// Vendored are the charts in the charts directory.
	Vendored []*Chart
	// Sources name the files on disk that the chart itself was read from.
	Sources []string
	// Size is the number of bytes in it, less those of Vendored.
	Size int64
}

// contents are the files of a chart and of those it vendors, by their paths within it.
type contents map[string][]byte

// DependencyAt returns where the chart's ith dependency is listed.
func (c *Chart) DependencyAt(i int) yamlfile.Span {
	return c.Requirements.Locate("dependencies", strconv.Itoa(i), "name")
}

func (l *Loader) assemble(dir, diskPath string, files contents) (*Chart, error) {
	c := &Chart{Dir: dir, Path: diskPath, Templates: map[string]*trace.Source{}, Files: map[string][]byte{}}
	if err := l.readMetadata(c, files); err != nil {
		return nil, err
	}
	vendored := map[string]contents{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if rest, ok := strings.CutPrefix(name, "charts/"); ok && path.Ext(name) != ".prov" {
			entry, within, _ := strings.Cut(rest, "/")
			if vendored[entry] == nil {
				vendored[entry] = contents{}
			}
			vendored[entry][within] = files[name]
		} else if err := l.addFile(c, name, files[name]); err != nil {
			return nil, err
		}
	}
	for _, entry := range slices.Sorted(maps.Keys(vendored)) {
		if err := l.addVendored(c, entry, vendored[entry]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (l *Loader) addFile(c *Chart, name string, data []byte) (err error) {
	file := path.Join(c.Dir, name)
	c.Size += int64(len(data))
	if c.Path != "" {
		c.Sources = append(c.Sources, file)
	}
	switch {
	case name == "Chart.yaml" || name == "Chart.lock":
	case name == "values.yaml":
		c.Values, err = yamlfile.Parse(file, data, l.yamlLimits())
	case name == "values.schema.json":
		c.Schema = data
	case strings.HasPrefix(name, "templates/"):
		c.Templates[name] = &trace.Source{Name: file, Text: Text(data)}
	default:
		c.Files[name] = bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	return err
}

func (l *Loader) addVendored(c *Chart, entry string, files contents) (err error) {
	var sub *Chart
	dir := path.Join(c.Dir, "charts", entry)
	switch data, isFile := files[""]; {
	case entry[0] == '_' || entry[0] == '.' || isFile && path.Ext(entry) != ".tgz":
		return nil
	case isFile:
		sub, err = l.unpack(dir, bytes.NewReader(data))
		if c.Path != "" {
			c.Sources = append(c.Sources, dir)
		}
	case c.Path == "":
		sub, err = l.assemble(dir, "", files)
	default:
		sub, err = l.assemble(dir, filepath.Join(c.Path, "charts", entry), files)
	}
	c.Vendored = append(c.Vendored, sub)
	return err
}

// Text returns the text of one of a chart's files. It shares the bytes, which nothing changes once they are read, because
// a copy of a chart's definitions would be a large part of all the memory in use.
func Text(data []byte) string { return yamlfile.Text(unsafe.String(unsafe.SliceData(data), len(data))) }

// IsLibrary reports whether the chart only defines templates for others.
func (c *Chart) IsLibrary() bool { return c.Metadata.Type == "library" }

// RendersLike reports whether two charts have the same version, values and templates.
func (c *Chart) RendersLike(other *Chart) bool {
	return c.Metadata.Version == other.Metadata.Version &&
		slices.EqualFunc(c.Values, other.Values, func(a, b yamlfile.Document) bool { return yamlfile.Equal(a.Root, b.Root) }) &&
		maps.EqualFunc(c.Templates, other.Templates, func(a, b *trace.Source) bool { return a.Text == b.Text })
}
