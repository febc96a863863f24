// Package fault holds findings as the checks make them: they name fields by path, and have no lines yet.
package fault

import (
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// A Fault is a finding that has not been traced to its source.
type Fault struct {
	Rule string
	// Severity is empty where the rule's own applies.
	Severity  finding.Severity
	Certainty finding.Verdict
	Object    *manifest.Object
	// Message does not name Object: its Kind/name is put in front.
	Message string
	// Event is what the cluster itself would say.
	Event     string
	Fit, Want *int
	Details   []string
	// Causes are in order of preference as the primary location, among those of one layer.
	Causes []Cause
}

// A Cause is a field of a linted object, or else a place in the inventory, that has a part in a fault.
type Cause struct {
	Object *manifest.Object
	Path   manifest.Path
	// At is set in place of Object and Path.
	At    manifest.Span
	Label string
}
