// Package finding holds what speclint reports, as plain data.
package finding

import (
	"strings"

	"github.com/speclint/speclint/render/manifest"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Valid reports whether s is one of the severities.
func (s Severity) Valid() bool { return s.rank() > 0 }

// AtLeast reports whether s matters as much as other, or more. A severity that is not Valid ranks below Note.
func (s Severity) AtLeast(other Severity) bool { return s.rank() >= other.rank() }

func (s Severity) rank() int {
	switch s {
	case Error:
		return 3
	case Warning:
		return 2
	case Note:
		return 1
	}
	return 0
}

// A Finding is one thing to put right.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Certainty is Always or Possible, for a finding that a scenario brought about.
	Certainty Verdict `json:"certainty,omitempty"`
	// Message is one line that starts with the object's Kind/name, if there is an object, and ends with Event.
	Message string `json:"message"`
	// Event is what the cluster itself would say, such as the text of a FailedScheduling event.
	Event  string  `json:"event,omitempty"`
	Object *Object `json:"object,omitempty"`
	// Span is the line to edit, and Label its part in the problem.
	manifest.Span
	Label string `json:"label,omitempty"`
	// Fit of Want replicas run. They are set for placement findings only.
	Fit  *int `json:"fit,omitempty"`
	Want *int `json:"want,omitempty"`
	// Details explain the finding, a line each.
	Details []string `json:"details,omitempty"`
	Units   []string `json:"units,omitempty"`
	// Target is empty if the finding is in no target, or in several. Environments lists all that it is in.
	Target       string    `json:"target,omitempty"`
	Environments []string  `json:"environments,omitempty"`
	Related      []Related `json:"related,omitempty"`
	Fixes        []Fix     `json:"fixes,omitempty"`
	// Fingerprint identifies the finding across runs, wherever its lines move.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Headline returns the message without the event.
func (f Finding) Headline() string {
	if f.Event == "" {
		return f.Message
	}
	return strings.TrimSuffix(f.Message, ": "+f.Event)
}

// An Object names the Kubernetes object that a finding is about.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// Related is a further place that has a part in a finding.
type Related struct {
	manifest.Span
	Message string `json:"message"`
}

// A Fix is a remedy for a finding.
type Fix struct {
	Description string `json:"description"`
	// Checked means that the scenarios were played again with the fix: the finding was gone, and no warning or error was new.
	Checked bool `json:"checked"`
	// Edits apply the fix, where it is a plain edit of source files.
	Edits []manifest.Edit `json:"edits,omitempty"`
	// Automatic marks edits that may be applied unasked: they drop no constraint and lower no replica count.
	Automatic bool `json:"automatic,omitempty"`
}
