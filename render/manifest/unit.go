package manifest

// A Unit is what one apply would send: a chart with one set of values, a kustomization, or a set of plain manifests.
type Unit struct {
	// Name is unique in a run. It is the unit's path, with what sets it apart when one path gives several units.
	Name string
	Kind UnitKind
	// Namespace is where objects that name none are installed.
	Namespace string
	Objects   []*Object
	Problems  []Problem
	// Files lists the source files that the unit was made from.
	Files []string
	// Remotes lists the pulled sources that it was made from, and those for which something else has stood in.
	Remotes []Remote

	// Source is the chart, kustomization or directory that the unit was made from, spelt as a path.
	Source string
	// Environment names the cluster that the unit goes to. It is empty for a unit that is checked alone.
	Environment string
	// Release is the unit's release in that environment, such as Application/shop. Several units may share a release.
	// It is empty for a root: the unit that declares an environment's releases.
	Release string
	// Tool is what deploys the release.
	Tool Tool
	// FormerName is set for a chart that an Application or a HelmRelease installs. It is the name that the unit has when
	// environments are turned off, which older baselines hold.
	FormerName string
	// ValuesFor is set for a chart that is linted alone with one of its own environment files: prod for values-prod.yaml.
	ValuesFor string
	// Assumes lists, in sentences, what was taken for granted in making the unit.
	Assumes []string
	// Pinned is set if the release deploys another Git revision than the files that the unit was made from.
	Pinned bool
	// Helm4 is set for a chart that was rendered as Helm 4 renders it.
	Helm4 bool
	// Replaces is set if the tool deletes and creates again an object that it cannot update.
	Replaces bool
	// Incomplete is set if the unit was rendered without some of its values, so that its objects may differ from the real ones.
	Incomplete bool
}

// A Tool is a program that deploys releases.
type Tool string

// The tools.
const (
	ArgoCD   Tool = "argocd"
	Flux     Tool = "flux"
	Helmfile Tool = "helmfile"
)

// A UnitKind says what a unit was made from.
type UnitKind string

// The kinds of unit.
const (
	Chart         UnitKind = "chart"
	Kustomization UnitKind = "kustomization"
	Manifests     UnitKind = "manifests"
)

// The rules that a Problem can name.
const (
	RenderFailed      = "render-failed"
	MissingDependency = "missing-dependency"
	DuplicateKey      = "duplicate-key"
	ReleaseTooLarge   = "release-too-large"
	UnusedValue       = "unused-value"
	NeedsHelm4        = "needs-helm-4"
)

// A Problem is something that went wrong, or was left out, while a unit was rendered.
type Problem struct {
	// Rule is the ID of the rule that reports it, such as render-failed.
	Rule    string
	Message string
	At      Span
	Via     []Span
	// Labels says what the places in Via do, such as "image is null here". A place with no label is one that uses the field.
	Labels map[Span]string `json:"-"`
	// FormerMessage, if it is set, is the wording by which baselines know the problem. It is not for printing.
	FormerMessage string `json:"-"`
	// Warning is set for a failure that may not be the author's fault, such as that of a chart that was given no values.
	Warning bool
	// NeedsValues is set if a chart failed because it requires a value that it was not given.
	NeedsValues bool
}

// A Skip is a file or directory that was found and not linted.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Unchecked marks a unit or dependency that would have been linted, had it been at hand.
	Unchecked bool `json:"unchecked,omitempty"`
	// Missing is what would have to be pulled to check it, if anything.
	Missing Remote `json:"-"`
}
