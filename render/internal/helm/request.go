package helm

import (
	"cmp"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// A Request asks for one chart with one set of values. Paths are absolute, or relative to the tree's Dir.
type Request struct {
	// Name is the unit's name. It defaults to the chart's path.
	Name string
	// Chart is a chart's directory, or a packaged chart.
	Chart string
	// At is the line that asked for the chart, if one did: an Application, a HelmRelease or a helmCharts entry.
	// It stands for whatever lies in a chart that is packaged or pulled, which nobody edits.
	At manifest.Span

	// Values are laid over the chart's own in order, and then the values of Helm's --set flags are, in their syntax.
	Values                                       []Values
	Set, SetString, SetJSON, SetFile, SetLiteral []string

	// Release, Namespace and KubeVersion have defaults.
	Release, Namespace, KubeVersion string
	// APIVersions are served beside those built into KubeVersion.
	APIVersions []string
	// HelmVersion is 3 or 4. With 0, a chart that fails only by Helm 3's rules is rendered by Helm 4's.
	HelmVersion int
	// SkipCRDs leaves out the crds directories.
	SkipCRDs bool
	// SkipSchemaValidation passes over the charts' values schemas.
	SkipSchemaValidation bool
	// DefaultsFiles, unless it is nil, lists the files that take the place of the chart's own values.yaml.
	DefaultsFiles []string
	// One of those may lie inside a packaged chart. SkipMissingFiles passes over those that the package lacks.
	SkipMissingFiles bool
	// Shared keeps the chart in memory, read and parsed, for further requests with the same Index.
	Shared bool

	// Verify, if set, is told how the result compares with that of Helm's own engine, which has no limits.
	Verify func(Verification)

	// Index finds the dependencies that are not vendored.
	Index *Index
	// Tree is the repository. A link or a file:// dependency may lead anywhere in it, or below the chart, and nowhere else.
	Tree   *tree.Tree
	Limits Limits

	// servedAPIs, if set, replaces the built-in API versions. The tests that compare with Helm put Helm's own list here.
	servedAPIs []string
}

// Values are one layer of values: a whole file, or a node that the caller has read.
type Values struct {
	File string
	// Node, if set, holds the values, and Tracer locates and edits them by their paths within it.
	Node   *yaml.Node
	Tracer manifest.Tracer
	// Assignment, if set, is applied to the layers before it as --set is. Tracer then traces the string that holds its value.
	Assignment *values.Assignment
}

// Limits bound the work that a chart can cause. A zero field takes its default.
type Limits struct {
	// Unpacked is the size in bytes of a chart with its dependencies.
	Unpacked int64
	// Output is the number of bytes that templates may produce.
	Output int64
	// Time is how long they may run.
	Time time.Duration
}

// OrDefaults returns l with each zero field set to its default.
func (l Limits) OrDefaults() Limits {
	return Limits{Unpacked: cmp.Or(l.Unpacked, 100<<20), Output: cmp.Or(l.Output, 128<<20), Time: cmp.Or(l.Time, time.Minute)}
}

func (r Request) abs(path string) string { return tree.Join(r.Tree.Dir, path) }
