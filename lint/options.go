package lint

import (
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// Options tune Lint, Plan and Needs. The zero value checks the recommended rules on an assumed cluster.
type Options struct {
	// Inventory is the cluster. With none, one is assumed.
	Inventory *Inventory
	// Policies are the rules, with their settings. Nil is the recommended ones.
	Policies *Policies
	// Targets are checked as well as the units that are passed on their own.
	Targets []Target
	// Kinds are custom resources to check as workloads, beside those that are known.
	Kinds []CustomKind
	// CRDs are CustomResourceDefinitions to validate custom resources with. One in a resource's own unit or target, or in
	// its inventory, goes before these, and one in another unit after them.
	CRDs []*manifest.Object
	// FindCRDs, if set, returns further definitions. It is called at most once, when some kind has no other.
	FindCRDs func() []*manifest.Object
	// MaxReplicas is the most replicas of one workload that are placed, or 0 for 200,000.
	MaxReplicas int
	// Steps is the checker's budget for each search, or 0 for its default.
	Steps int

	// Skipped is what rendering passed over. It is listed in the summary.
	Skipped []manifest.Skip
	// Strict makes an error of a unit or dependency that was not checked.
	Strict bool

	// Ignores come from configuration. Those in comments and annotations are found without being listed.
	Ignores []Ignore
	// Baseline holds findings that are known, and are not to be reported again.
	Baseline *Baseline
	// Since, if set, limits the report to what a change brings about.
	Since *Change
	// Deployed is the revision that the objects would update, for a run that has no Since. It hides no finding.
	Deployed *Change
	// Partial says that the repository has units that are not being linted, so that an ignore or a baseline entry
	// that matches nothing here may still be of use.
	Partial bool
	// Prefix is the path from the repository's root to the directory that spans are relative to. With it, a finding has
	// the same fingerprint from whichever directory it is linted.
	Prefix string
	// Dir is the directory that spans are relative to: the Dir that the units were rendered with.
	Dir string
	// ReadFile returns a source file by the name that spans give it, to find its ignore comments. Nil reads from Dir.
	// A file that cannot be read is listed in Summary.Skipped.
	ReadFile func(name string) ([]byte, error)

	// Detail is the least severity that is worth tracing to a line and finding fixes for. Findings below it are still
	// listed and counted, but may lack a position. Empty means all.
	Detail finding.Severity
	// NoFixes leaves out the search for checked fixes.
	NoFixes bool
	// Progress is called as each unit or target is done, by one goroutine at a time.
	Progress func(done, total int)
}

// A Target is an environment: units that share a cluster, and so are checked together. The exception is a unit with
// ValuesFor, which is only checked against that cluster.
type Target struct {
	Name  string
	Units []*manifest.Unit
	// Inventory, if set, stands in for that of the Options or the Change.
	Inventory *Inventory
	// Aliases are further names, which an ignore or a baseline may have for the target.
	Aliases []string
	// Separate says that the cluster is unknown, so that each release is checked alone.
	Separate bool
	// Checked of Releases were rendered whole. Both are 0 unless Argo CD, Flux or helmfile deploys the target.
	Releases, Checked int
}

// An Ignore silences the findings that match all of its fields that are set.
type Ignore struct {
	// Rules are rule IDs.
	Rules []string
	// Path is a glob, in which ** crosses directories. It matches a finding's file or unit, or a directory above one,
	// with Options.Prefix in front.
	Path string
	// Kind, Namespace, Name and Target are globs.
	Kind, Namespace, Name, Target string
	// Container is a glob for the name of the container that a finding is about.
	Container string
	// At is where the ignore is written, to report it if it matches nothing.
	At manifest.Span
}
