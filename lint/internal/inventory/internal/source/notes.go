package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// Notes collects remarks on an inventory. Remarks with the same message become one note, at the first place where the
// message arose, since a dump may have thousands.
type Notes struct{ all []*note }

type note struct {
	rule, message string
	at            manifest.Span
	// examples has the first few things that the note is about, and more counts the others.
	examples []string
	more     map[string]bool
}

const maxExamples = 3

// Add records a message about one object, which example names.
func (n *Notes) Add(rule string, at manifest.Span, example, message string) {
	i := slices.IndexFunc(n.all, func(other *note) bool { return other.message == message })
	if i < 0 {
		i, n.all = len(n.all), append(n.all, &note{rule: rule, message: message, at: at, more: map[string]bool{}})
	}
	switch note := n.all[i]; {
	case slices.Contains(note.examples, example):
	case len(note.examples) < maxExamples:
		note.examples = append(note.examples, example)
	default:
		note.more[example] = true
	}
}

// Assume notes what was taken to be true of the subject, for want of a fact.
func (n *Notes) Assume(at manifest.Span, subject, format string, args ...any) {
	n.Add(fault.InventoryAssumption, at, subject, fmt.Sprintf(format, args...))
}

// Ignore notes that the subject was left out, and why.
func (n *Notes) Ignore(at manifest.Span, subject, reason string) {
	n.Add(fault.InventoryIgnored, at, subject, "left out, since "+reason)
}

// Faults returns the notes in the order in which they first arose.
func (n *Notes) Faults() []fault.Fault {
	var faults []fault.Fault
	for _, note := range n.all {
		subjects := strings.Join(note.examples, ", ")
		if len(note.more) > 0 {
			subjects += fmt.Sprintf(" and %d more", len(note.more))
		}
		faults = append(faults, fault.Fault{Rule: note.rule, Message: subjects + ": " + note.message, Causes: []fault.Cause{{At: note.at}}})
	}
	return faults
}
