package lint

import (
	"cmp"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/render/manifest"
)

// An entry is a finding on its way to the report, with what it was made from.
type entry struct {
	finding.Finding
	fault foundFault
	from  *result
	// unit is nil for a finding on an inventory, a policy or the configuration.
	unit *manifest.Unit
	// places has the primary location, then the other causes. It is empty until the entry is traced.
	places []place
	// source is the unit or file that the finding is from, as its fingerprint and the baseline have it.
	source string
	// ordinal counts the entries before it that would otherwise have the same fingerprint.
	ordinal int
	// old marks a finding that the previous revision had too.
	old bool
}

// A foundFault is a fault from any of the checks.
type foundFault struct {
	fault.Fault
	// simulated is set if a scenario found the fault. It has the workload, the scenario and what a fix needs to know.
	simulated *scenario.Fault
	// formerMessage, if it is set, goes into the fingerprint in place of the message, which has been reworded.
	formerMessage string
}

// A place is a cause that has been traced.
type place struct {
	manifest.Origin
	label string
	// field is the path of the cause, if that is in an object.
	field manifest.Path
	// viaLabels says what the places in Via do, where they do more than use the field.
	viaLabels map[manifest.Span]string
}

// inventoryLayer ranks below every source of a manifest: an author would sooner change those than the cluster.
const inventoryLayer = manifest.Base - 1

// newEntry returns an entry that has a file, but no line yet. The fault must have its severity.
func newEntry(r *result, f foundFault) *entry {
	e := &entry{fault: f, from: r, Finding: finding.Finding{
		Rule: f.Rule, Severity: f.Severity, Certainty: f.Certainty, Message: f.Message, Event: f.Event,
		Fit: f.Fit, Want: f.Want, Details: slices.Clone(f.Details), Target: r.target,
	}}
	if f.Object != nil {
		object := r.describe(f.Object)
		e.Object, e.File, e.Message = &object, f.Object.File, title(object)+": "+f.Message
		e.setUnit(r.unitOf[f.Object])
	} else if len(r.units) > 0 {
		e.setUnit(r.units[0])
	}
	return e
}

// title returns an object's Kind/name.
func title(object finding.Object) string {
	if object.Name == "" {
		return object.Kind
	}
	return object.Kind + "/" + object.Name
}

func (e *entry) setUnit(unit *manifest.Unit) {
	if unit == nil {
		return
	}
	e.unit, e.Units = unit, []string{unit.Name}
	if e.Object == nil && len(unit.Files) > 0 {
		e.File = unit.Files[0]
	}
}

// trace finds the lines of the entry's causes, and picks the primary one: a cause that the change touched, if there is
// a change, then the one in the highest layer, then the first.
func (e *entry) trace(change *Change) {
	causes := e.fault.Causes
	if len(causes) == 0 && e.fault.Object != nil {
		causes = []fault.Cause{{Object: e.fault.Object, Path: manifest.Path{"metadata", "name"}}}
	}
	if len(causes) == 0 {
		return
	}
	places := make([]place, len(causes))
	primary, primaryChanged := 0, false
	for i, cause := range causes {
		places[i] = locate(cause)
		changed := false
		if change != nil && !e.old {
			places[i], changed = change.narrow(cause, places[i])
		}
		if changed && !primaryChanged || changed == primaryChanged && places[i].Layer > places[primary].Layer {
			primary, primaryChanged = i, changed
		}
	}
	e.setPlaces(slices.Concat(places[primary:primary+1], places[:primary], places[primary+1:]))
}

func locate(cause fault.Cause) place {
	if cause.Object == nil {
		return place{Origin: manifest.Origin{Span: cause.At, Layer: inventoryLayer}, label: cause.Label}
	}
	return place{Origin: cause.Object.Locate(cause.Path), label: cause.Label, field: cause.Path}
}

// setPlaces makes the first place the finding's location, and the rest related to it.
func (e *entry) setPlaces(places []place) {
	// The pools of the assumed cluster are written nowhere.
	e.places = slices.DeleteFunc(places, func(p place) bool { return p.File == "" })
	if len(e.places) == 0 {
		return
	}
	e.Span, e.Label = e.places[0].Span, e.places[0].label
	for _, p := range e.places[1:] {
		e.relate(p.Span, p.describe())
	}
	for _, via := range e.places[0].Via {
		e.relate(via, cmp.Or(e.places[0].viaLabels[via], "used here"))
	}
}

// describe says what a related place does.
func (p place) describe() string {
	switch {
	case p.label != "":
		return p.label
	case len(p.field) > 0:
		return "sets " + p.field.String()
	}
	return "is declared here"
}

// relate adds a related place, unless the finding already shows its line.
func (e *entry) relate(span manifest.Span, message string) {
	sameLine := func(other manifest.Span) bool { return other.File == span.File && other.Line == span.Line }
	shown := sameLine(e.Span) || slices.ContainsFunc(e.Related, func(r finding.Related) bool { return sameLine(r.Span) })
	if span.File != "" && !shown {
		e.Related = append(e.Related, finding.Related{Span: span, Message: message})
	}
}

// spans returns every place that has a part in the finding.
func (e *entry) spans() []manifest.Span {
	spans := []manifest.Span{e.Span}
	for _, p := range e.places {
		spans = append(append(spans, p.Span), p.Via...)
	}
	return spans
}

func compareEntries(a, b *entry) int {
	return cmp.Or(fault.CompareSpans(a.Span, b.Span),
		compareSeverity(a, b), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message),
		cmp.Compare(a.Target, b.Target), slices.Compare(a.Units, b.Units))
}

// compareSeverity puts the more severe first.
func compareSeverity(a, b *entry) int {
	switch {
	case a.Severity == b.Severity:
		return 0
	case a.Severity.AtLeast(b.Severity):
		return -1
	}
	return 1
}
