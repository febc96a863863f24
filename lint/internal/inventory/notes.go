package inventory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// notes gathers what has one cause into one note, at the first place where it was met: a dump may have thousands.
type notes struct{ all []*note }

type note struct {
	rule, message string
	at            manifest.Span
	// examples has the first few things that the note is about, and more counts the others.
	examples []string
	more     map[string]bool
}

const maxExamples = 3

func (n *notes) add(rule string, at manifest.Span, example, message string) {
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

// assume notes what was taken to be true of the subject, for want of a fact.
func (n *notes) assume(at manifest.Span, subject, format string, args ...any) {
	n.add(fault.InventoryAssumption, at, subject, fmt.Sprintf(format, args...))
}

// ignore notes that the subject was left out, and why.
func (n *notes) ignore(at manifest.Span, subject, reason string) {
	n.add(fault.InventoryIgnored, at, subject, "left out, since "+reason)
}

func (n *notes) faults() []fault.Fault {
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
