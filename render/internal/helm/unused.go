package helm

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

// afterUnusedKey follows the key with which the message about an unused value starts.
const afterUnusedKey = " changes nothing: "

// IsGiven reports whether a request's values hold the key that another chart was found not to read, from the same line.
func (r Request) IsGiven(unused manifest.Problem) bool {
	dotted, _, namesKey := strings.Cut(unused.Message, afterUnusedKey)
	key := strings.Split(dotted, ".")
	return namesKey && slices.ContainsFunc(r.Values, func(given Values) bool {
		if given.Node == nil {
			return given.File != "" && r.Tree.Rel(r.abs(given.File)) == unused.At.File
		}
		if yamlfile.Lookup(given.Node, key...) == nil {
			return false
		}
		at := given.Tracer.Locate(key).Span
		return at.File == unused.At.File && at.Line == unused.At.Line
	})
}

// noteUnusedValues reports the values that the user gave and that change nothing. Only a key that the chart
// does not seem to know is tried, so most charts are rendered once.
func (r *rendering) noteUnusedValues(ctx context.Context, result template.Result) error {
	if len(r.Values) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, r.Limits.Time)
	defer cancel()
	for _, unknown := range r.sources.stack.UnknownKeys(r.At.File != "") {
		if ctx.Err() != nil {
			reason := fmt.Sprintf("not all values were checked for use within the render time limit of %s", r.Limits.Time)
			r.log.Skips = append(r.log.Skips, manifest.Skip{Path: r.name, Reason: reason})
			break
		}
		if !r.changesNothing(ctx, unknown, result) {
			continue
		}
		message := fmt.Sprintf("%s%schart %q does not read it", yamlfile.Dotted(unknown.Key), afterUnusedKey, r.root.Name)
		if meant := unknown.Meant(); meant != "" {
			message += fmt.Sprintf("; did you mean %s?", meant)
		}
		r.log.Problems = append(r.log.Problems, manifest.Problem{Rule: manifest.UnusedValue, Message: message, At: unknown.Place.KeySpan()})
	}
	return nil
}

// changesNothing renders again with another value in place of the unknown key's. Leaving it out would not do: a value that
// repeats a template's default is read, though the output is the same without it.
func (r *rendering) changesNothing(ctx context.Context, unknown values.UnknownKey, result template.Result) bool {
	all, err := r.sources.stack.ValuesWith(unknown.Key, different(unknown.Place.Node))
	if err != nil {
		return false
	}
	other, err := r.run(ctx, all)
	return err == nil && printTheSame(result, other)
}

// printTheSame reports whether two runs give the same manifests.
func printTheSame(result, other template.Result) bool {
	return slices.EqualFunc(result.Outputs, other.Outputs, func(a, b template.Output) bool {
		return isNotes(a.Name) || a.Value.Data == b.Value.Data
	})
}

// different returns a value of the same shape in which every scalar has changed.
func different(node *yaml.Node) *yaml.Node {
	changed := *node
	changed.Content = slices.Clone(node.Content)
	switch node.Tag {
	case yaml.NodeTagInt, yaml.NodeTagFloat:
		number, _ := strconv.ParseFloat(node.Value, 64)
		changed.Value = strconv.FormatFloat(number+1, 'f', -1, 64)
	case yaml.NodeTagBool:
		changed.Value = strconv.FormatBool(node.Value != "true")
	case yaml.NodeTagString:
		changed.Value = "1" + node.Value
	}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			changed.Content[i] = different(child)
		}
	}
	return &changed
}
