package helm

import (
	"context"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

// Edit changes the values where a field comes from them as it is, or where the chart has an empty key for it, and the
// template where the field is the template's own text.
func (t *tracer) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	node, err := yamlfile.NodeOf(value)
	if err != nil || len(path) == 0 {
		return nil, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	f, steps := t.nearest(path)
	if steps < len(path) && yamlfile.IsInText(path[steps]) {
		return t.editInText(f, path, steps, node)
	}
	if node == nil && steps < len(path) {
		return nil, false
	}
	s, supplied := t.supplyOf(f, new(int))
	if supplied && s.verbatim && t.holds(s.key, f.node) {
		// Without the values key, a template that writes the field's own key would leave that empty, or use a default.
		if node != nil || s.keyed || f.key == nil {
			return t.stack.Edit(s.key, path[steps:], node)
		}
		return t.editChecked(s.key, emptied(f.node), yamlfile.With(t.printed.Node(), path, nil))
	}
	if steps < len(path) {
		keys := t.vacancies(path[steps])
		if supplied && s.offset < 0 && sameName(s.key, path[:steps]) {
			keys = slices.Insert(keys, 0, slices.Concat(s.key, []string{path[steps]}))
		}
		want := yamlfile.With(t.printed.Node(), path, node)
		for _, key := range keys[:min(len(keys), maxTrials)] {
			if edits, ok := t.editChecked(key, yamlfile.Lookup(want, path[:steps+1]...), want); ok {
				return edits, true
			}
		}
	}
	return t.editTemplate(path, value, f)
}

// holds reports whether the values at a key are a field's, rather than something that tpl or a function made it from.
func (t *tracer) holds(key []string, node *yaml.Node) bool {
	place, ok := t.stack.Locate(key)
	return ok && place.Node.Kind == node.Kind && place.Node.Value == node.Value &&
		(node.Kind != yaml.SequenceNode || len(place.Node.Content) == len(node.Content))
}

// maxTrials bounds the renders that one edit may cost.
const maxTrials = 3

// editChecked returns the edit that sets a values key, if a render shows that to turn the object into want.
func (t *tracer) editChecked(key []string, value, want *yaml.Node) ([]manifest.Edit, bool) {
	if edits, ok := t.stack.Edit(key, nil, value); ok && t.rendersTo(key, value, want) {
		return edits, true
	}
	return nil, false
}

// emptied returns the empty value of a node's kind.
func emptied(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.ScalarNode {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: "null"}
	}
	return &yaml.Node{Kind: node.Kind, Tag: node.Tag}
}

// vacancies returns the empty values keys with a given name, such as tolerations: [], through which a missing field might be
// added. Keys in a section that the object's name or template file mentions come first.
func (t *tracer) vacancies(name string) [][]string {
	keys := t.stack.EmptyKeys(name)
	mentions := strings.ToLower(strings.ReplaceAll(t.printed.Name+" "+t.file, "-", ""))
	score := func(key []string) (score int) {
		for _, section := range key[:len(key)-1] {
			if strings.Contains(mentions, strings.ToLower(strings.ReplaceAll(section, "-", ""))) {
				score += 2
			} else {
				score--
			}
		}
		return score
	}
	slices.SortStableFunc(keys, func(a, b []string) int { return score(b) - score(a) })
	return keys
}

// trialOf returns a function that parses a unit's templates again, so that an edit can be tried. Few units need that, and
// parsed templates are too large to keep for all.
func trialOf(request Request, stack *values.Stack) func() (*rendering, error) {
	return sync.OnceValues(func() (*rendering, error) {
		trial := newRendering(request)
		trial.root, trial.sources.stack = stack.Root, stack
		return trial, trial.prepare()
	})
}

// rendersTo reports whether setting a values key turns the object into want.
func (t *tracer) rendersTo(key []string, value, want *yaml.Node) bool {
	trial, err := t.trial()
	all, valuesErr := t.stack.ValuesWith(key, value)
	if err != nil || valuesErr != nil {
		return false
	}
	result, err := trial.run(context.Background(), all)
	if err != nil {
		return false
	}
	for _, output := range result.Outputs {
		if text, _ := output.Value.Data.(string); output.Source.Name == t.file {
			for _, document := range documents(text) {
				objects, _ := manifest.Read(t.file, document+"\n", trial.Tree.Limits)
				if slices.ContainsFunc(objects, func(o *manifest.Object) bool { return yamlfile.Equal(o.Node(), want) }) {
					return true
				}
			}
		}
	}
	return false
}

// editTemplate makes in a template the edit that would suit its output, if all that the edit touches is plain text there.
func (t *tracer) editTemplate(path manifest.Path, value any, f field) ([]manifest.Edit, bool) {
	edits, ok := t.printed.Edit(path, value)
	if !ok || len(edits) != 1 {
		return nil, false
	}
	edit := edits[0]
	if lines := strings.Count(t.text, "\n") + 1; edit.EndLine > lines { // past the line break that was added to the text
		return nil, false
	}
	from, to := t.positions().Offset(edit.Line, edit.Column), t.positions().Offset(edit.EndLine, edit.EndColumn)
	// From the field's key on, so that an added line does not land inside some if that the field is outside of.
	start, _ := t.head(f)
	start = min(start, from)
	trails := t.trails(start, max(to, start+1))
	if len(trails) != 1 || trails[0].Text.Source == nil || trails[0].Altered || strings.Contains(edit.Text, "{{") {
		return nil, false
	}
	at := trails[0].Text
	reindented := len(trails[0].Actions) > 0 && strings.Contains(t.text[start:to]+edit.Text, "\n")
	if reindented || t.requestedAt(at.Source.Name).File != "" || !strings.HasPrefix(at.Source.Text[at.Offset:], t.text[start:to]) {
		return nil, false
	}
	at.Offset += from - start
	edit.Span = t.span(at, 0)
	at.Offset += to - from
	end := t.span(at, 0)
	edit.EndLine, edit.EndColumn = end.Line, end.Column
	return []manifest.Edit{edit}, true
}
