package helm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

const howToSet = "in values.yaml or with -f"

// failure says why the chart does not render, where, and what to do.
func (r *rendering) failure(err error) manifest.Problem {
	problem := manifest.Problem{Rule: manifest.RenderFailed, Message: err.Error(), At: wholeFile(r.name)}
	if r.root != nil {
		problem.At = r.sources.visible(manifest.Span(r.root.Manifest.Locate("name")))
	}
	if cause, ok := errors.AsType[*yamlfile.Error](err); ok {
		problem.Message, problem.At = cause.Cause, manifest.Span(cause.Span)
	} else if cause, ok := errors.AsType[*values.Error](err); ok {
		if place, ok := r.sources.stack.Nearest(cause.Key); ok {
			problem.At = place.Span(-1)
		}
	} else if cause, ok := errors.AsType[*template.Error](err); ok {
		problem.Message, problem.At = r.explain(cause), r.sources.word(cause.At)
		r.relateCauses(&problem, cause)
		// A chart with no defaults at all is meant to be given whatever it reads.
		problem.NeedsValues = cause.Cause == template.Required || cause.Cause == template.Refused ||
			cause.Cause == template.Unset && len(r.root.Values) == 0
	}
	problem = r.sources.moveToEditable(problem)
	if cause, ok := errors.AsType[*template.Error](err); ok {
		if absent := r.absentFor(cause); absent != nil {
			problem.FormerMessage = strings.Replace(problem.Message, howToGet(absent), howToGetByHand(absent.Requirement), 1)
		}
	}
	return problem
}

// moveToEditable moves a problem in a read-only chart to the line that asks for the chart, and says where it was.
func (s *sources) moveToEditable(problem manifest.Problem) manifest.Problem {
	if at := s.visible(problem.At); at != problem.At {
		if problem.At.Line > 0 {
			problem.Message += fmt.Sprintf(" (in %s:%d)", problem.At.File, problem.At.Line)
		} else if problem.At.File != at.File {
			problem.Message += fmt.Sprintf(" (in %s)", problem.At.File)
		}
		problem.At = at
	}
	problem.Via = slices.DeleteFunc(problem.Via, func(span manifest.Span) bool { return span == problem.At })
	return problem
}

func (r *rendering) explain(err *template.Error) string {
	message, key := oneLine(err.Message), yamlfile.Dotted(err.Key)
	if absent := r.absentFor(err); absent != nil {
		return fmt.Sprintf("%s, and the library chart %q is not at hand; %s", message, absent.Requirement.Name,
			howToGet(absent))
	}
	switch {
	case err.Cause == template.Required && key != "":
		return fmt.Sprintf("the chart requires %s, and says: %s; set it %s", key, message, howToSet)
	case err.Cause == template.Required:
		return fmt.Sprintf("the chart requires a value, and says: %s; set it %s", message, howToSet)
	case err.Cause == template.Refused:
		return fmt.Sprintf("the chart refuses these values, and says: %s; change them %s", message, howToSet)
	case err.Cause == template.Unset && strings.HasSuffix(message, " is not set"):
		return fmt.Sprintf("%s; set it %s", message, howToSet)
	case err.Cause == template.Unset && key != "":
		return fmt.Sprintf("%s, because %s is not set; set it %s", message, key, howToSet)
	case err.Nearest != "":
		return fmt.Sprintf("%s; did you mean %q?", message, err.Nearest)
	case key != "" && !strings.Contains(message, " "+key+" is "):
		return fmt.Sprintf("%s (the value of %s)", message, key)
	default:
		return message
	}
}

// oneLine makes a chart's own message fit in ours.
func oneLine(message string) string {
	const longest = 600
	message = strings.TrimRight(suggest.OneLine(message), ".")
	if len(message) > longest {
		return strings.ToValidUTF8(message[:longest], "") + "…"
	}
	return message
}

// relateCauses adds to a problem the value that is to blame for an error, and the template that was being rendered.
func (r *rendering) relateCauses(problem *manifest.Problem, err *template.Error) {
	if place, ok := r.sources.stack.Nearest(err.Key); ok {
		relate(problem, place.KeySpan(), r.describeValue(err.Key))
	}
	if len(err.Callers) > 0 {
		relate(problem, r.sources.visible(r.sources.action(err.Callers[0])), "calls the template that fails")
	}
	if absent := r.absentFor(err); absent != nil {
		relate(problem, absent.At, "asks for the library chart")
	}
}

// describeValue says what the values hold at a key, or at the nearest parent of it that they have.
func (r *rendering) describeValue(key []string) string {
	for depth := len(key); depth > 0; depth-- {
		place, ok := r.sources.stack.Locate(key[:depth])
		name := yamlfile.Dotted(key[:depth])
		switch {
		case !ok:
		case yamlfile.IsNull(place.Node):
			return name + " is null here"
		case depth < len(key):
			return name + " has no " + key[depth] + " here"
		case isEmpty(place.Node) || place.Node.Kind == yaml.ScalarNode && place.Node.Value == "":
			return name + " is empty here"
		default:
			return name + " is set here"
		}
	}
	return ""
}

// relate adds a place to a problem, with a label that says what the place does.
func relate(problem *manifest.Problem, span manifest.Span, label string) {
	if slices.Contains(problem.Via, span) {
		return
	}
	if problem.Labels == nil {
		problem.Labels = map[manifest.Span]string{}
	}
	problem.Via, problem.Labels[span] = append(problem.Via, span), label
}
