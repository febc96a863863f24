package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// Options say how to render. The zero value is ready to use. Paths are absolute, or relative to Dir.
type Options struct {
	// Dir is the working directory, to which all paths in the result are relative. It defaults to the process's.
	Dir string
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Overlay holds content to use in place of that of files that exist, by absolute path with links resolved.
	// The content must not be changed afterwards.
	Overlay map[string][]byte

	// Values are files laid over each chart's own values in order. The others follow, in the syntax of Helm's flags
	// --set, --set-string, --set-json, --set-file and --set-literal.
	Values, Set, SetString, SetJSON, SetFile, SetLiteral []string
	// HelmVersion, 3 or 4, is the Helm whose rules charts are rendered by. With 0, a chart that fails only by Helm 3's rules is
	// rendered by Helm 4's, and has a problem that says so.
	HelmVersion int
	// Verify, if set, has each chart rendered by Helm's own loader and engine too, and is told how the results compare. Helm keeps
	// no limits and follows any link, so this is for charts that are trusted. It may be called from several goroutines at once.
	Verify func(Verification)
	// Namespace is where objects that name none are installed. Release is the name of each chart's release.
	Namespace, Release string
	// KubeVersion is the version of Kubernetes that charts see. APIVersions are served beside those built into it.
	KubeVersion string
	APIVersions []string
	// ChartDirs hold pulled charts, for dependencies, Applications and HelmReleases that the repository does not have.
	ChartDirs []string
	// Cache, if set, holds the remote charts, bases and repositories that have been pulled. Rendering never adds to it.
	Cache *Cache
	// CIValues renders each chart once more for each of its ci/*-values.yaml files.
	CIValues bool

	// NoEnvironments turns the search for environments off. Directories are then rendered where they lie, and the chart of each
	// Application and HelmRelease is a unit that is checked alone.
	NoEnvironments bool
	// Clusters are those that the user knows of. Sources are other Git repositories that are checked out on this machine.
	Clusters []Cluster
	Sources  []Source
	// Environments, unless it is nil, selects environments by a name, an alias, a pattern, or the name of a cluster that fits them.
	// It selects charts' environment files in the same way. The other environments are listed, and nothing else is rendered.
	Environments []string
	// Changed, unless it is nil, keeps only the environments and other units that may read one of these files or directories,
	// which need not exist. What Environments selects is kept too.
	Changed []string

	// Exclude lists files and directories that are never linted, such as inventories, config and policies.
	// An entry may be a pattern, in which ** matches any number of directories.
	Exclude []string
	Limits  Limits
	// Progress, if set, is called each time a unit is done. Calls do not overlap.
	Progress func(done, total int)
}

// A Verification says how one rendering of a chart compares with Helm's.
type Verification struct {
	// Chart names the chart, with its release if it has one.
	Chart string
	// Differences has a sentence for each field or object that differs. Those that come from the clock or from chance are left out.
	Differences []string
	// NotCompared, if it is set, is why the two could not be compared.
	NotCompared string
}

// Limits bound the work that untrusted input can cause. A zero field means its default.
type Limits struct {
	manifest.Limits
	// ChartBytes is the size of a chart with its dependencies, unpacked. It defaults to 100 MiB.
	ChartBytes int64
	// OutputBytes is the size of what one unit renders to. It defaults to 128 MiB.
	OutputBytes int64
	// Time is how long one unit may take to render. It defaults to a minute.
	Time time.Duration
}

// complete returns the options with their defaults filled in and their paths absolute, or an error if one cannot be used.
func (o Options) complete() (Options, error) {
	dir, err := realDir(o.Dir)
	if err != nil {
		return o, err
	}
	o.Dir = dir
	o.Namespace = cmp.Or(o.Namespace, "default")
	if o.Values, err = o.existing(o.Values, "values file"); err != nil {
		return o, err
	}
	if i := slices.IndexFunc(o.Values, repo.IsDir); i >= 0 {
		return o, fmt.Errorf("values file %s: it is a directory", o.tree(o.Dir).Rel(o.Values[i]))
	}
	if o.Overlay, err = o.OverlayWithPipes(); err != nil {
		return o, err
	}
	if o.ChartDirs, err = o.existing(o.ChartDirs, "chart directory"); err != nil {
		return o, err
	}
	o.Sources, o.Changed = slices.Clone(o.Sources), slices.Clone(o.Changed)
	for i, source := range o.Sources {
		if o.Sources[i].Path, err = o.resolve(source.Path); err != nil {
			return o, fmt.Errorf("the checkout of %s: %w", source.URL, err)
		}
	}
	for i, file := range o.Changed {
		o.Changed[i] = tree.Join(o.Dir, file)
		if resolved, err := filepath.EvalSymlinks(o.Changed[i]); err == nil && resolved != o.Changed[i] {
			o.Changed = append(o.Changed, resolved)
		}
	}
	for _, set := range slices.Concat(o.Set, o.SetString) {
		if _, err := strvals.Parse(set); err != nil {
			return o, fmt.Errorf("cannot set %q: %w; write key=value", set, err)
		}
	}
	if err := o.checkFurtherFlags(); err != nil {
		return o, err
	}
	if !slices.Contains([]int{0, 3, 4}, o.HelmVersion) {
		return o, fmt.Errorf("the Helm version is %d; use 3 or 4", o.HelmVersion)
	}
	if _, err := semver.NewVersion(o.KubeVersion); err != nil && o.KubeVersion != "" {
		return o, fmt.Errorf("the Kubernetes version is %q; write it like 1.34", o.KubeVersion)
	}
	return o, nil
}

// checkFurtherFlags refuses a value of SetJSON, SetFile or SetLiteral that no chart could be given.
func (o Options) checkFurtherFlags() error {
	readFile := func(name string) ([]byte, error) { return o.tree(o.Dir).ReadFile(tree.Join(o.Dir, name)) }
	return values.Flags{JSON: o.SetJSON, File: o.SetFile, Literal: o.SetLiteral, ReadFile: readFile}.ApplyTo(map[string]any{})
}

// valuesFiles returns Values, and the files that SetFile names.
func (o Options) valuesFiles() []string {
	files := slices.Clone(o.Values)
	note := func(name string) ([]byte, error) {
		files = append(files, name)
		return nil, nil
	}
	_ = values.Flags{File: o.SetFile, ReadFile: note}.ApplyTo(map[string]any{}) // complete reports the error
	return files
}

// givesValues reports whether charts are given any values beside their own.
func (o Options) givesValues() bool {
	return len(o.Values)+len(o.Set)+len(o.SetString)+len(o.SetJSON)+len(o.SetFile)+len(o.SetLiteral) > 0
}

// OverlayWithPipes returns a copy of Overlay that also holds the content of each of Values that is a pipe, as in
// -f <(sops -d secrets.yaml). A pipe can be read only once, so a caller that renders several times with the same
// Values calls this first, and uses the result as Overlay. Render does the same for a single call.
func (o Options) OverlayWithPipes() (map[string][]byte, error) {
	dir, err := realDir(o.Dir)
	if err != nil {
		return nil, err
	}
	overlay := map[string][]byte{}
	maps.Copy(overlay, o.Overlay)
	for _, name := range o.valuesFiles() {
		file := tree.Join(dir, name)
		info, err := os.Stat(file)
		_, known := overlay[file]
		// Render reports a file that is missing.
		if err != nil || known || info.IsDir() || info.Mode().IsRegular() {
			continue
		}
		overlay[file], err = o.readPipe(file)
		if err != nil {
			return nil, fmt.Errorf("values file %s: %w", file, err)
		}
	}
	return overlay, nil
}

// realDir returns the working directory as an absolute path with no link.
func realDir(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", fmt.Errorf("working directory: %w", err)
	}
	return dir, nil
}

func (o Options) readPipe(path string) ([]byte, error) {
	pipe, err := os.Open(path)
	if err != nil {
		return nil, tree.Cause(err)
	}
	defer pipe.Close()
	return o.tree(o.Dir).ReadAll(pipe)
}

func (o Options) tree(root string) *tree.Tree {
	t := &tree.Tree{Dir: o.Dir, Root: root, Limits: o.Limits.Limits, Overlay: o.Overlay}
	o.Cache.attachTo(t)
	return t
}

func (o Options) existing(paths []string, noun string) ([]string, error) {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		var err error
		if resolved[i], err = o.resolve(path); err != nil {
			return nil, fmt.Errorf("%s %w", noun, err)
		}
	}
	return resolved, nil
}

// resolve returns where a path that the user gave leads. A pipe from the shell, such as /dev/fd/63, leads nowhere further.
func (o Options) resolve(path string) (string, error) {
	absolute := tree.Join(o.Dir, path)
	info, err := os.Stat(absolute)
	if err == nil && (info.IsDir() || info.Mode().IsRegular()) {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, tree.Cause(err))
	}
	return absolute, nil
}

// chartRequest returns what every request for a chart in a repository starts from.
func (o Options) chartRequest(t *tree.Tree, index *helm.Index) helm.Request {
	request := helm.Request{
		HelmVersion: o.HelmVersion,
		Tree:        t, Index: index, Namespace: o.Namespace, KubeVersion: o.KubeVersion, APIVersions: o.APIVersions,
		Limits: helm.Limits{Unpacked: o.Limits.ChartBytes, Output: o.Limits.OutputBytes, Time: o.Limits.Time}.OrDefaults(),
	}
	if o.Verify != nil {
		request.Verify = func(v helm.Verification) { o.Verify(Verification(v)) }
	}
	return request
}
