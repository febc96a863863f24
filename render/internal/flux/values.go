package flux

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/internal/tracing"
)

// A targeted is an entry of valuesFrom that has a targetPath.
type targeted struct {
	assignment values.Assignment
	from       tracing.Value
}

// addValues adds a HelmRelease's values as ChartValuesFromReferences in fluxcd/pkg merges them: valuesFrom in order, and then
// spec.values. Before it sets a targetPath, Flux merges spec.values in without copying them. The assignment therefore outlasts
// spec.values exactly when it lands in one of their own maps or lists.
func (r *release) addValues(part *deploy.Part) {
	unknown := r.unknownAbove()
	var use unknownUse
	use.add(r.spec, unknown)
	r.Unsure = r.Unsure || hasVariable(r.spec.JSON()) || hasVariable(r.Name)

	inline := r.withoutCiphertext(r.spec.Field("values"), "the HelmRelease")
	if inline.IsNull() { // a fix can still add some
		inline.Node = &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
	}
	var lasting []targeted
	addInline := func() {
		part.AddValues(inline)
		for _, entry := range lasting {
			part.Set(entry.assignment, entry.from)
		}
	}
	order := newValueOrder(inline)
	for _, entry := range r.spec.Items("valuesFrom") {
		text, ok := r.valuesText(entry)
		if !ok {
			continue
		}
		use.add(text, unknown)
		r.Unsure = r.Unsure || hasVariable(text.Text())
		if entry.Text("targetPath") == "" {
			for _, document := range r.parseValues(entry, text) {
				part.AddValues(document)
				order.merge(document)
			}
			continue
		}
		addInline()
		assignment := assignmentOf(entry, text.Text())
		part.Set(assignment, text)
		if order.changesInline(assignment) {
			lasting = append(lasting, targeted{assignment, text})
		}
	}
	addInline()
	if len(use.names) > 0 {
		r.LeaveOut(use.at, "%s", use.describe(unknown))
	}
}

// unknownPlaceholder stands for a value that is encrypted or absent. The checks take it for one that is filled in later.
const unknownPlaceholder = "${unknown}"

// valuesText returns the string that an entry of valuesFrom names. It reports false, having recorded why, if there is none.
func (r *release) valuesText(entry tracing.Value) (tracing.Value, bool) {
	ref, key := referenceIn(entry, r.Namespace), cmp.Or(entry.Text("valuesKey"), "values.yaml")
	object := r.find(ref)
	text, exists := entriesOf(object)[key]
	at, isTargeted := entry.Span("name"), entry.Text("targetPath") != ""
	switch {
	case exists && !isEncrypted(text.Text()):
		return text, true
	case exists:
		r.LeaveOut(at, "the values in %s, which are encrypted", ref)
	case !object.IsNull() && entry.Bool("optional"):
		return text, false
	case !object.IsNull():
		// A controller may add keys to a Secret, and a manifest may only reserve its name.
		r.LeaveOut(at, "the values in %s, which has no key %s here", ref, key)
	case entry.Bool("optional") && !r.isMadeByController(ref):
		r.Assume("The optional %s, which is not among what is linted, gives %s no values.", ref, r)
		r.Unsure = true
		return text, false
	default:
		r.LeaveOut(at, "the values in %s, which is not among what is linted", ref)
	}
	r.Log.Formerly(fmt.Sprintf("%s is rendered without the values in %s, which is not among what is linted, is encrypted or lacks %s",
		r, ref, key))
	// The key that would be set is known, and so the chart is not given its default for it.
	return entry.Field("name").Derive(unknownPlaceholder), isTargeted
}

func (r *release) parseValues(entry, text tracing.Value) []tracing.Value {
	ref := referenceIn(entry, r.Namespace)
	documents, err := text.Parse(r.Tree.Limits)
	switch {
	case err != nil && hasVariable(text.Text()):
		r.LeaveOut(text.Span(), "the values in %s, which are no YAML until their variables are known", ref)
	case err != nil:
		r.Fail(text.Span(), "cannot read the values in %s: %s", ref, yamlfile.AsError(err).Cause)
	}
	// Helm reads only the first document of such a text.
	documents = documents[:min(len(documents), 1)]
	for i, document := range documents {
		if !document.IsMap() && hasVariable(text.Text()) {
			r.LeaveOut(text.Span(), "the values in %s, which are a variable that is not known", ref)
			return nil
		}
		documents[i] = r.withoutCiphertext(document, ref.String())
	}
	return documents
}

// withoutCiphertext returns values with a placeholder for each one that SOPS has encrypted, and notes that they are not known.
func (r *release) withoutCiphertext(all tracing.Value, holder string) tracing.Value {
	if !all.Field("sops", "mac").IsNull() {
		all = all.With(tracing.Value{}, "sops")
	}
	noted := false
	return all.ChangeStrings(isEncrypted, func(value tracing.Value) tracing.Value {
		if !noted {
			r.LeaveOut(value.Span(), "the values that are encrypted in %s", holder)
			noted = true
		}
		return value.Derive(unknownPlaceholder)
	})
}

// assignmentOf returns what a targetPath does. Flux passes the text to Helm's --set as it is, so a comma in it starts another key.
func assignmentOf(entry tracing.Value, text string) values.Assignment {
	assignment := values.Assignment{Key: entry.Text("targetPath"), Value: text}
	isQuotedBy := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	switch {
	case entry.Bool("literal") || hasVariable(text):
		assignment.Mode = values.Verbatim
	case isQuotedBy(`"`) || isQuotedBy("'"):
		assignment.Mode, assignment.Value = values.AsString, strings.Trim(text, `'"`)
	}
	return assignment
}

// A valueOrder repeats Flux's merge on plain maps, to learn which assignments change spec.values itself.
type valueOrder struct {
	merged, inline map[string]any
	// assignments counts those so far, so that each sets another value.
	assignments int
}

func newValueOrder(inline tracing.Value) *valueOrder {
	return &valueOrder{merged: map[string]any{}, inline: inline.Map()}
}

func (o *valueOrder) merge(document tracing.Value) { o.merged = mergeSharing(o.merged, document.Map()) }

// changesInline applies an assignment, and reports whether that has changed spec.values.
func (o *valueOrder) changesInline(assignment values.Assignment) bool {
	o.merged = mergeSharing(o.merged, o.inline)
	before := fmt.Sprint(o.inline)
	// Only the key matters. One that Helm refuses is reported when the chart is rendered.
	o.assignments++
	_ = strvals.ParseIntoString(assignment.Key+"=assignment "+strconv.Itoa(o.assignments), o.merged)
	return fmt.Sprint(o.inline) != before
}

// mergeSharing lays upper over lower. Only a map that both have is copied; the result shares all else with them.
func mergeSharing(lower, upper map[string]any) map[string]any {
	result := maps.Clone(lower)
	for key, value := range upper {
		below, isMapBelow := result[key].(map[string]any)
		if above, isMap := value.(map[string]any); isMap && isMapBelow {
			value = mergeSharing(below, above)
		}
		result[key] = value
	}
	return result
}
