package load

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tree"
)

// A Loader reads the charts of one unit, which share its limit. Its errors are *yamlfile.Error.
type Loader struct {
	Tree *tree.Tree
	// Limit is the number of bytes that it may read or unpack.
	Limit int64

	used int64
}

// entrySize is what a file or directory counts for, beside its content, so that empty ones are bounded too.
const entrySize = 512

// Charge counts bytes against the limit, for the file or chart of that name.
func (l *Loader) Charge(name string, bytes int64) error {
	if bytes > l.Limit-l.used-entrySize {
		return yamlfile.FileError(name,
			"unpacked, the chart and its dependencies are larger than the limit of "+yamlfile.Size(l.Limit)+" for a chart")
	}
	l.used += bytes + entrySize
	return nil
}

// Load reads the chart in a directory or a package, given by an absolute path.
func (l *Loader) Load(location string) (*Chart, error) {
	c, err := l.load(location)
	if err != nil {
		return nil, err
	}
	c.Location = location
	return c, nil
}

func (l *Loader) load(location string) (*Chart, error) {
	name := l.Tree.Rel(location)
	resolved, err := filepath.EvalSymlinks(location)
	if err != nil {
		return nil, readError(name, err)
	}
	if !repo.IsDir(resolved) {
		return l.loadPackage(name, resolved)
	}
	w := walker{Loader: l, name: name, top: resolved, files: contents{}}
	if err := w.readIgnores(); err != nil {
		return nil, err
	}
	if err := w.walk("", resolved); err != nil {
		return nil, err
	}
	return l.assemble(name, location, w.files)
}

// A Cache holds charts that several units use. Its zero value is ready to use.
type Cache struct {
	charts parallel.Memo[string, loaded]
}

type loaded struct {
	chart *Chart
	size  int64
	err   error
}

// LoadShared is Load through a cache. Each unit is charged as if it had read the chart itself.
func (l *Loader) LoadShared(cache *Cache, location string) (*Chart, error) {
	result := cache.charts.Get(location, func() loaded {
		alone := Loader{Tree: l.Tree, Limit: l.Limit}
		c, err := alone.Load(location)
		return loaded{c, alone.used, err}
	})
	if result.err != nil {
		return nil, result.err
	}
	return result.chart, l.Charge(result.chart.Dir, result.size)
}

func (l *Loader) loadPackage(name, location string) (*Chart, error) {
	data, err := l.read(name, location, l.Limit)
	if err != nil {
		return nil, err
	}
	c, err := l.unpack(name, bytes.NewReader(data))
	if err == nil {
		c.Sources = []string{name}
	}
	return c, err
}

// Unpack reads a packaged chart that is not in a file.
func (l *Loader) Unpack(name string, packed []byte) (*Chart, error) {
	return l.unpack(name, bytes.NewReader(packed))
}

// Peek returns only what a chart's Chart.yaml states.
func (l *Loader) Peek(location string) (*chart.Metadata, error) {
	c, files := &Chart{Dir: l.Tree.Rel(location)}, contents{}
	if strings.HasSuffix(location, ".tgz") {
		data, err := l.read(c.Dir, location, l.Limit)
		if err != nil {
			return nil, err
		}
		if files, err = l.readArchive(c.Dir, bytes.NewReader(data), "Chart.yaml"); err != nil {
			return nil, err
		}
	} else {
		w := walker{Loader: l, name: c.Dir, top: location, rules: ignore.Empty(), files: files}
		if err := w.visit("Chart.yaml", filepath.Join(location, "Chart.yaml")); err != nil {
			return nil, err
		}
	}
	err := l.readMetadata(c, files)
	return c.Metadata, err
}

// read returns the content of a regular file of at most limit bytes, and counts it.
func (l *Loader) read(name, location string, limit int64) ([]byte, error) {
	data, err := l.Tree.ReadUpTo(location, limit)
	if err != nil {
		return nil, readError(name, err)
	}
	return data, l.Charge(name, int64(len(data)))
}

func (l *Loader) yamlLimits() yamlfile.Limits { return yamlfile.Limits(l.Tree.Limits).OrDefaults() }

func readError(name string, err error) error {
	return yamlfile.FileError(name, "cannot read this file: "+tree.Cause(err).Error())
}

// A walker collects the files of a chart's directory.
type walker struct {
	*Loader
	name, top string
	rules     *ignore.Rules
	// open are the directories being read, which a link must not lead back to.
	open  []string
	files contents
}

func (w *walker) readIgnores() error {
	w.rules = ignore.Empty()
	location := filepath.Join(w.top, ignore.HelmIgnore)
	if _, err := os.Lstat(location); err == nil {
		if err := w.visit(ignore.HelmIgnore, location); err != nil {
			return err
		}
	}
	rules, err := ignore.Parse(strings.NewReader(yamlfile.Text(w.files[ignore.HelmIgnore])))
	if err != nil {
		return yamlfile.FileError(path.Join(w.name, ignore.HelmIgnore), "Helm does not accept this file: "+err.Error())
	}
	rules.AddDefaults()
	w.rules = rules
	return nil
}

func (w *walker) walk(within, dir string) error {
	name := path.Join(w.name, within)
	if slices.Contains(w.open, dir) {
		return yamlfile.FileError(name, "this link leads back to a directory that holds it")
	}
	if err := w.Charge(name, 0); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return readError(name, err)
	}
	w.open = append(w.open, dir)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), ".git") {
			continue
		}
		if err := w.visit(path.Join(within, entry.Name()), filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	w.open = w.open[:len(w.open)-1]
	return nil
}

func (w *walker) visit(within, location string) error {
	name := path.Join(w.name, within)
	info, err := os.Lstat(location)
	if err != nil {
		return readError(name, err)
	}
	if w.rules.Ignore(within, info) {
		return nil
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		if location, err = w.Tree.Resolve(location, w.top); err != nil {
			return yamlfile.FileError(name, "this link does not lead to a file of the repository; remove it, or list it in .helmignore")
		}
		if info, err = os.Stat(location); err != nil {
			return readError(name, err)
		} else if w.rules.Ignore(within, info) {
			return nil
		}
	}
	if info.IsDir() {
		return w.walk(within, location)
	}
	w.files[within], err = w.read(name, location, w.yamlLimits().FileBytes)
	return err
}
