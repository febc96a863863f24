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
	// Unchecked marks a NotChecked fault that is an error under --strict.
	Unchecked bool
	// OnlyOnCreation marks a refusal that an update of the object does not meet.
	OnlyOnCreation bool
	// Causes are in order of preference as the primary location, among those of one layer.
	Causes []Cause
	// Suggestions are the ways to clear the fault, the best first. The faults of the scenarios have none.
	Suggestions []Suggestion
}

// A Cause is a field of a linted object, or else a place in the inventory, that has a part in a fault.
type Cause struct {
	Object *manifest.Object
	Path   manifest.Path
	// At is set in place of Object and Path.
	At    manifest.Span
	Label string
}

// A Suggestion is a change of fields that the check which found a fault expects to clear it. It is offered as a fix only
// once package fix has made the change in a copy, and has seen the fault go.
type Suggestion struct {
	// Text says what to do, such as "set imagePullPolicy: Always".
	Text    string
	Changes []Change
	// Automatic is set if --fix may make the change without asking, because it is surely what the author meant.
	Automatic bool
}

// A Change gives a field of a linted object a new value. A nil Value removes the field.
type Change struct {
	Object *manifest.Object
	Path   manifest.Path
	Value  any
}
