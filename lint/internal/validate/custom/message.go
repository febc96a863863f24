package custom

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	kinds "github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// The origins with which this package marks errors.
const (
	ruleOrigin    = "x-kubernetes-validations" // from a CEL rule
	wordedOrigin  = "worded"                   // its detail is already a message
	unknownOrigin = "unknown-field"            // likewise, and it is only a warning
)

// worded returns an error whose message follows the field's path as it is.
func worded(path *field.Path, message string) *field.Error {
	return field.Invalid(path, field.OmitValueType{}, message).WithOrigin(wordedOrigin)
}

func refusal(object *manifest.Object, path manifest.Path, message string) fault.Fault {
	cause := fault.Cause{Object: object, Path: path, Label: "the API server refuses this"}
	switch {
	case len(path) == 0:
		cause.Path = manifest.Path{"kind"}
	case strings.HasPrefix(message, ":"):
		message = path.String() + message
	default:
		message = path.String() + " " + message
	}
	return fault.Fault{Rule: fault.InvalidManifest, Object: object, Message: strings.TrimPrefix(message, ": "),
		Causes: []fault.Cause{cause}}
}

// refusals words the server's errors, in order of field. It leaves out those that may only come from a placeholder.
func refusals(object *manifest.Object, errs field.ErrorList) []fault.Fault {
	var faults []fault.Fault
	for _, err := range errs {
		written, detail := splitError(err)
		path := resolve(object.Node(), written)
		if mayBePlaceholder(object, path, err) {
			continue
		}
		f := refusal(object, path, describe(object, path, err, detail))
		if err.Origin == unknownOrigin {
			f.Severity, f.Causes[0].Label = finding.Warning, "unknown field"
		}
		f.Suggestions = suggestionsFor(object, path, err)
		faults = append(faults, f)
	}
	// The validator walks maps, so its order differs from run to run.
	slices.SortFunc(faults, func(a, b fault.Fault) int { return cmp.Compare(a.Message, b.Message) })
	return slices.CompactFunc(withoutAlternatives(faults), func(a, b fault.Fault) bool { return a.Message == b.Message })
}

// withoutAlternatives drops the error that a value matches none of a schema's alternatives, where another error on
// the same field says more.
func withoutAlternatives(faults []fault.Fault) []fault.Fault {
	isVague := func(f fault.Fault) bool { return strings.Contains(f.Message, " must validate ") }
	precise := map[string]bool{}
	for _, f := range faults {
		if !isVague(f) {
			precise[f.Causes[0].Path.String()] = true
		}
	}
	return slices.DeleteFunc(faults, func(f fault.Fault) bool { return isVague(f) && precise[f.Causes[0].Path.String()] })
}

// splitError returns an error's field, and its detail without the field's name in front. An error from allOf, anyOf,
// oneOf or not names its field only in the detail.
func splitError(err *field.Error) (path, detail string) {
	if _, rest, ok := strings.Cut(err.Detail, " in body "); ok && err.Origin != ruleOrigin {
		return strings.TrimPrefix(err.Field, "<nil>"), rest
	}
	if err.Field != "<nil>" {
		return err.Field, err.Detail
	}
	if quoted, cause := strconv.QuotedPrefix(err.Detail); cause == nil && err.Origin != ruleOrigin {
		path, _ = strconv.Unquote(quoted)
		return path, strings.TrimSpace(err.Detail[len(quoted):])
	}
	return "", err.Detail
}

// describe returns the words that follow the field's path in a message.
func describe(object *manifest.Object, path manifest.Path, err *field.Error, detail string) string {
	value := object.Lookup(path...)
	is := ""
	if value != nil && value.Kind == yaml.ScalarNode && len(path) > 0 {
		is = "is " + shortened(value)
	}
	switch {
	case err.Origin == wordedOrigin, err.Origin == unknownOrigin:
		return detail
	case err.Origin == ruleOrigin:
		return is + ": " + oneLine(detail)
	case err.Type == field.ErrorTypeRequired && detail == "":
		return "is required" + misspeltSibling(object, path)
	case err.Type == field.ErrorTypeRequired:
		return "is required: " + oneLine(detail)
	case err.Type == field.ErrorTypeDuplicate:
		return "repeats an earlier item: " + strings.TrimPrefix(err.ErrorBody(), err.Type.String()+": ")
	case err.Type == field.ErrorTypeNotSupported && is != "":
		return is + "; " + choices(value.Value, detail)
	case err.Type == field.ErrorTypeTypeInvalid:
		// The detail ends with the type or the value that was found.
		detail, _, _ = strings.Cut(detail, `: "`)
		if strings.HasSuffix(detail, "type string") && is != "" {
			detail += ", so put it in quotes"
		}
	}
	detail = oneLine(strings.Replace(detail, "should ", "must ", 1))
	switch isClause := strings.HasPrefix(detail, "must ") || strings.HasPrefix(detail, "may "); {
	case isClause && is != "":
		return is + "; it " + detail
	case isClause:
		return detail
	}
	return is + ": " + detail
}

// suggestionsFor proposes the value that a misspelt enum surely stands for.
func suggestionsFor(object *manifest.Object, path manifest.Path, err *field.Error) []fault.Suggestion {
	value := object.Lookup(path...)
	if err.Type != field.ErrorTypeNotSupported || value == nil || value.Tag != yaml.NodeTagString {
		return nil
	}
	meant, ok := suggest.Nearest(value.Value, supportedValues(err.Detail))
	if !ok || meant == value.Value {
		return nil
	}
	return []fault.Suggestion{{
		Text: fmt.Sprintf("set %s: %s", path[len(path)-1], meant), Changes: []fault.Change{{Object: object, Path: path, Value: meant}},
		Automatic: !differInDigits(value.Value, meant),
	}}
}

// supportedValues returns the values that the detail of a NotSupported error lists.
func supportedValues(detail string) []string {
	var values []string
	_ = json.Unmarshal([]byte("["+strings.TrimPrefix(detail, "supported values: ")+"]"), &values) // none, if it lists none
	return values
}

func choices(written, detail string) string {
	const mostListed = 12
	values := supportedValues(detail)
	if meant, ok := suggest.Nearest(written, values); ok && meant != written {
		return "did you mean " + meant + "?"
	}
	if len(values) == 0 {
		return detail
	}
	if len(values) > mostListed {
		return fmt.Sprintf("use one of the %d values in the CRD, such as %s", len(values), strings.Join(values[:mostListed], ", "))
	}
	return "use " + suggest.OneOf(values)
}

// misspeltSibling points out a key beside a missing field that is probably meant to be that field.
func misspeltSibling(object *manifest.Object, missing manifest.Path) string {
	if len(missing) == 0 {
		return ""
	}
	var keys []string
	for key := range yamlfile.Fields(object.Lookup(missing[:len(missing)-1]...)) {
		keys = append(keys, key.Value)
	}
	if written, ok := suggest.Nearest(missing[len(missing)-1], keys); ok && written != missing[len(missing)-1] {
		return "; is " + written + " meant to be it?"
	}
	return ""
}

// shortened returns a scalar as JSON, cut to a length that fits in a message.
func shortened(scalar *yaml.Node) string {
	const longest = 60
	if text := []rune(scalar.Value); len(text) > longest {
		return strconv.Quote(string(text[:longest]) + "…")
	}
	if scalar.Tag == yaml.NodeTagString {
		return strconv.Quote(scalar.Value)
	}
	return string(yamlfile.AppendJSON(nil, scalar))
}

func oneLine(text string) string {
	// CEL's compiler draws the expression under its message.
	text, _, _ = strings.Cut(text, "\n |")
	return suggest.OneLine(text)
}

// resolve turns a path as the server prints it, such as spec.labels.example.com/tier or spec.ports[0], into keys.
// A key may hold dots, so the longest key that the object has is taken at each step.
func resolve(node *yaml.Node, printed string) manifest.Path {
	var path manifest.Path
	for printed != "" {
		printed = strings.TrimPrefix(printed, ".")
		step, length := "", 0
		for key := range yamlfile.Fields(node) {
			for _, form := range []string{key.Value, "[" + key.Value + "]"} {
				rest, ok := strings.CutPrefix(printed, form)
				if ok && (rest == "" || rest[0] == '.' || rest[0] == '[') && len(form) > length {
					step, length = key.Value, len(form)
				}
			}
		}
		if length == 0 {
			step, length = firstStep(printed)
		}
		path, printed, node = append(path, step), printed[length:], yamlfile.Lookup(node, step)
	}
	return path
}

// firstStep returns the index or plain key with which a printed path starts, and the length that it takes there.
func firstStep(printed string) (step string, length int) {
	if end := strings.IndexByte(printed, ']'); end > 0 && printed[0] == '[' {
		return printed[1:end], end + 1
	}
	if end := strings.IndexAny(printed, ".["); end > 0 {
		return printed[:end], end
	}
	return printed, len(printed)
}

// mayBePlaceholder reports whether an error could go away once another tool has filled in the object's placeholders.
func mayBePlaceholder(object *manifest.Object, path manifest.Path, err *field.Error) bool {
	_, nearest, steps := yamlfile.Nearest(object.Node(), path)
	switch {
	case slices.Contains(path, crd.SchemaKey): // patterns and rules are full of what looks like placeholders
		return false
	case err.Origin == ruleOrigin:
		// The rule may be on a mapping above the field that it reports, and read any field in there.
		return holdsUnknown(object.Lookup(path[:min(len(path), max(1, len(path)-1))]...))
	case steps < len(path) && nearest.Kind == yaml.MappingNode:
		for key := range yamlfile.Fields(nearest) {
			if isUnknown(key.Value) {
				return true
			}
		}
		return false
	case nearest.Kind == yaml.ScalarNode:
		return isUnknown(nearest.Value)
	}
	// An error on a list or a mapping quotes the item or the label that it is about, unless it is from alternatives.
	quoted, _ := err.BadValue.(string)
	if err.Type == field.ErrorTypeDuplicate {
		quoted = fmt.Sprint(err.BadValue)
	}
	return isUnknown(quoted) || strings.Contains(err.Detail, " must validate ") && holdsUnknown(nearest)
}

// isUnknown reports whether text is filled in later: a placeholder, or one of kustomize's patch directives.
func isUnknown(text string) bool { return kinds.HasPlaceholder(text) || text == "$patch" }

func holdsUnknown(node *yaml.Node) bool {
	return node != nil && (isUnknown(node.Value) || slices.ContainsFunc(node.Content, holdsUnknown))
}
