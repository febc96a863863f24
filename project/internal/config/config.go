// Package config reads .speclint.yaml. The file may come from a stranger's pull request, so it has no key that names
// something to write or to run.
package config

import (
	"cmp"
	"slices"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/podmap"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint"
)

// A Config is what the file says, with the command line laid over it. Once loaded, its paths are absolute or
// relative to the working directory. The doc tags are the descriptions in the JSON Schema.
type Config struct {
	Paths     Paths `json:"paths" doc:"What to lint when no path is given. The default is the working directory; [] is only the targets."`
	Exclude   Paths `json:"exclude" doc:"Files and directories never to lint. In a pattern, ** matches any number of directories."`
	Inventory Paths `json:"inventory" doc:"Files that describe the cluster. They merge into one."`
	Rendering
	ChartDirs Paths    `json:"chart-dirs" doc:"Directories of pulled charts, for dependencies that the repository does not hold."`
	CIValues  bool     `json:"ci-values" doc:"Also lint each chart with each of its ci/*-values.yaml files."`
	Targets   []Target `json:"targets" doc:"Clusters: the inventory of each environment, or the units that are checked together on it."`
	CRDs      Paths    `json:"crds" doc:"Files, directories and URLs of CRDs, beside those in the repository and the inventory."`
	Kinds     []Kind   `json:"kinds" doc:"Custom resources to check as workloads."`

	HelmVersion int `json:"helm-version" doc:"The Helm that installs the charts: 3 or 4. By default, a chart may render with either."`
	// CommandLine has the settings for charts that have no key.
	CommandLine CommandLine `json:"-"`

	Environments *bool    `json:"environments" doc:"Follow Argo CD, Flux and helmfile to what they deploy. The default is true."`
	Sources      []Source `json:"sources" doc:"Other Git repositories that are checked out here."`

	Preset           Preset                `json:"preset" doc:"Which built-in rules are on."`
	Rules            map[string]*yaml.Node `json:"rules" doc:"Settings for single rules, by ID."`
	Policies         Paths                 `json:"policies" doc:"Directories or files of your own policies."`
	Data             Paths                 `json:"data" doc:"Directories or files of data for policies."`
	PolicyNamespaces Strings               `json:"policy-namespaces" doc:"The Rego packages of conftest policies to run."`
	Combine          bool                  `json:"combine" doc:"Give conftest policies all objects at once."`

	Ignore   []Ignore `json:"ignore" doc:"Findings not to report. An entry matches by all the keys that it has."`
	Baseline string   `json:"baseline" doc:"A file of known findings, which are not reported again."`
	FailOn   Level    `json:"fail-on" doc:"The least severity that gives exit status 1."`
	Strict   bool     `json:"strict" doc:"Make an error of each unit or dependency that could not be checked."`
	Limits   Limits   `json:"limits" doc:"Bounds on the work that input can cause."`

	// File is the file that was read, if there was one.
	File string `json:"-"`

	document yamlfile.Document
	// settings are what Rules say.
	settings map[string]lint.RuleSetting
	// origins says where in the file each path is written.
	origins map[string]yamlfile.Span
}

// Rendering says how charts are rendered.
type Rendering struct {
	Values      Paths   `json:"values" doc:"Values files, laid over each chart's own in order."`
	Set         Strings `json:"set" doc:"Values as key=value, as for helm --set."`
	SetString   Strings `json:"set-string" doc:"String values as key=value, as for helm --set-string."`
	Namespace   string  `json:"namespace" doc:"The namespace of objects that name none."`
	Release     string  `json:"release" doc:"The name of the Helm release."`
	KubeVersion string  `json:"kube-version" doc:"The version of Kubernetes that charts see. The default is the inventory's."`
	APIVersions Strings `json:"api-versions" doc:"API versions that charts see, beside those built into Kubernetes."`
}

// Under returns r with more specific settings laid over it.
func (r Rendering) Under(over Rendering) Rendering {
	return Rendering{
		Values:      slices.Concat(r.Values, over.Values),
		Set:         slices.Concat(r.Set, over.Set),
		SetString:   slices.Concat(r.SetString, over.SetString),
		APIVersions: slices.Concat(r.APIVersions, over.APIVersions),
		Namespace:   cmp.Or(over.Namespace, r.Namespace),
		Release:     cmp.Or(over.Release, r.Release),
		KubeVersion: cmp.Or(over.KubeVersion, r.KubeVersion),
	}
}

// A Kind says which pods a custom resource makes.
type Kind = podmap.Kind

// An Ignore silences findings.
type Ignore struct {
	Rules     Strings `json:"rules" doc:"Rule IDs."`
	Path      string  `json:"path" doc:"A pattern for the finding's file or unit, or a directory above one."`
	Kind      string  `json:"kind" doc:"A pattern for the object's kind."`
	Namespace string  `json:"namespace" doc:"A pattern for the object's namespace."`
	Name      string  `json:"name" doc:"A pattern for the object's name."`
	Container string  `json:"container" doc:"A pattern for the name of the container that the finding is about."`
	Target    string  `json:"target" doc:"A pattern for the name of the target or the environment."`
	Reason    string  `json:"reason" doc:"Why, for the next reader."`
}

// Limits bound what input may cost. A zero field means its default.
type Limits struct {
	FileSize      Size          `json:"file-size" doc:"The size of one file."`
	DocumentSize  Size          `json:"document-size" doc:"The size of one YAML document."`
	DocumentNodes Count         `json:"document-nodes" doc:"The keys and values in one document, once aliases are expanded."`
	Nesting       Count         `json:"nesting" doc:"How deep a document may nest."`
	InventorySize Size          `json:"inventory-size" doc:"The size of one inventory file."`
	ChartSize     Size          `json:"chart-size" doc:"The size of a chart, unpacked."`
	RenderSize    Size          `json:"render-size" doc:"The size of what one unit renders to."`
	RenderTime    time.Duration `json:"render-time" doc:"How long one unit may take to render."`
	PolicyTime    time.Duration `json:"policy-time" doc:"How long the policies may take on one unit."`
	Nodes         Count         `json:"nodes" doc:"The nodes in a cluster."`
	Replicas      Count         `json:"replicas" doc:"The replicas of one workload."`
	Steps         Count         `json:"steps" doc:"The steps of one search of the checker, after which its verdict is undecided."`
}
