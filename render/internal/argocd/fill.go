package argocd

import (
	"encoding/json"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/trace"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// fill returns a value in which every string and key has been run as a template.
func (s *applicationSet) fill(v, parameters tracing.Value) (tracing.Value, error) {
	if v.IsNull() || len(parameters.Node.Content) == 0 { // with no parameters, Argo CD leaves the template as it is
		return v, nil
	}
	f := filler{applicationSet: s, parameters: parameters}
	if s.goTemplates != nil {
		_ = json.Unmarshal([]byte(parameters.JSON()), &f.data) // it is a mapping
	}
	return f.fill(v)
}

// fillWherePossible fills the fields of a mapping that need only these parameters, and leaves the others as they are.
func (s *applicationSet) fillWherePossible(mapping, parameters tracing.Value) tracing.Value {
	if s.goTemplates != nil {
		defer func(option string) { s.goTemplates.MissingKey = option }(s.goTemplates.MissingKey)
		s.goTemplates.MissingKey = "error"
	}
	for key, field := range mapping.Fields() {
		if filled, err := s.fill(field, parameters); err == nil {
			mapping = mapping.With(filled, key)
		}
	}
	return mapping
}

// A filler fills templates with one set of parameters.
type filler struct {
	*applicationSet
	parameters tracing.Value
	// data is the parameters as Go templates see them.
	data map[string]any
}

func hasTemplate(node *yaml.Node) bool {
	for _, child := range node.Content {
		if hasTemplate(child) {
			return true
		}
	}
	return strings.Contains(node.Value, "{{")
}

func (f filler) fill(v tracing.Value) (tracing.Value, error) {
	if !hasTemplate(v.Node) {
		return v, nil
	}
	if v.Node.Kind == yaml.ScalarNode {
		return f.fillText(v)
	}
	filled := &filledCollection{template: v.Tracer, members: map[string]manifest.Tracer{}}
	node := &yaml.Node{Kind: v.Node.Kind, Tag: v.Node.Tag}
	add := func(step string, member tracing.Value) error {
		member, err := f.fill(member)
		node.Content, filled.members[step] = append(node.Content, member.Node), member.Tracer
		return err
	}
	for i := range yamlfile.Items(v.Node) {
		if err := add(strconv.Itoa(i), v.Field(strconv.Itoa(i))); err != nil {
			return v, err
		}
	}
	for name, field := range v.Fields() {
		key, err := f.fill(field.Derive(name))
		if err != nil {
			return v, err
		}
		node.Content = append(node.Content, key.Node)
		if err := add(key.Text(), field); err != nil {
			return v, err
		}
	}
	return tracing.Value{Node: node, Tracer: filled}, nil
}

func (f filler) fillText(v tracing.Value) (tracing.Value, error) {
	filled := &filledText{template: v, parameters: f.parameters}
	if f.goTemplates == nil {
		var err error
		if filled.text, filled.trails, err = f.replaceTags(v); err != nil {
			return v, err
		}
	} else {
		output, recorder, err := f.goTemplates.Run(f.ctx, v.Text(), f.data)
		if err != nil {
			return v, faultAt(v, "its template fails: %s", err.Message)
		}
		filled.text, _ = output.Data.(string)
		filled.trails = func(from, to int) []trace.Trail { return recorder.Follow(output, from, to) }
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: filled.text}
	return tracing.Value{Node: node, Tracer: filled}, nil
}

// replaceTags runs one of the older templates: it replaces each {{name}} that is a parameter, and leaves any other as it is.
func (f filler) replaceTags(v tracing.Value) (string, func(from, to int) []trace.Trail, error) {
	type replacement struct {
		from, to int
		key      string
		// next is the offset in the template of what follows the tag.
		next int
	}
	var text strings.Builder
	var replacements []replacement
	for rest := v.Text(); rest != ""; {
		before, after, _ := strings.Cut(rest, "{{")
		tag, after, closed := strings.Cut(after, "}}")
		value := f.parameters.Field(strings.TrimSpace(tag))
		switch {
		case !closed:
			text.WriteString(rest)
		case value.IsNull() || value.Node.Tag != yaml.NodeTagString:
			text.WriteString(before + "{{" + tag + "}}")
		default:
			text.WriteString(before)
			replacements = append(replacements, replacement{
				from: text.Len(), to: text.Len() + len(value.Text()), key: strings.TrimSpace(tag), next: len(v.Text()) - len(after),
			})
			text.WriteString(value.Text())
			f.printed += int64(len(value.Text()))
		}
		if f.printed > f.Charts.Limits.Output {
			return "", nil, faultAt(v, "its templates produce more than the render output limit of %s",
				yamlfile.Size(f.Charts.Limits.Output))
		}
		rest = after
	}
	return text.String(), func(from, to int) (trails []trace.Trail) {
		inTemplate := from
		for _, r := range replacements {
			if r.from < to && from < r.to {
				trails = append(trails, trace.Trail{Values: []string{r.key}})
			} else if r.to <= from {
				inTemplate = r.next + from - r.to
			}
		}
		if len(trails) == 0 {
			trails = []trace.Trail{{Text: trace.Pos{Source: &trace.Source{}, Offset: inTemplate}}}
		}
		return trails
	}, nil
}

// A filledCollection traces a mapping or a list that has templates in it.
type filledCollection struct {
	template manifest.Tracer
	members  map[string]manifest.Tracer
}

func (c *filledCollection) route(path manifest.Path) (manifest.Tracer, manifest.Path) {
	if len(path) > 0 && c.members[path[0]] != nil {
		return c.members[path[0]], path[1:]
	}
	return c.template, path
}

func (c *filledCollection) Locate(path manifest.Path) manifest.Origin {
	tracer, rest := c.route(path)
	return tracer.Locate(rest)
}

// Edit adds a field to the template, or edits a member. It does not replace the collection, whose templates would be lost.
func (c *filledCollection) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	if len(path) == 0 {
		return nil, false
	}
	tracer, rest := c.route(path)
	return tracer.Edit(rest, value)
}

// A filledText traces a string that a template has printed. The template is shared by all of the set's Applications, so a
// parameter that went into the string is the better line to edit.
type filledText struct {
	template, parameters tracing.Value
	text                 string
	trails               func(from, to int) []trace.Trail
}

// A textSource is what went into a printed string, or into one field of the YAML that the string holds.
type textSource struct {
	// parameter is the last one that went in and is written somewhere. rest is the path that is left to follow within it.
	parameter tracing.Value
	rest      manifest.Path
	// text is what was printed, and inTemplate the path within the template's string of the text that printed it.
	text       string
	inTemplate manifest.Path
}

func (t *filledText) source(path manifest.Path) textSource {
	from, to, s := 0, len(t.text), textSource{text: t.text}
	inText := len(path) > 0 && yamlfile.IsInText(path[0])
	if inText {
		documents, _ := yamlfile.Parse("", []byte(t.text), yamlfile.Limits{}) // whoever read the text has reported its faults
		if len(documents) > 0 {
			span, positions := documents[0].Locate(path[1:]...), trace.NewDocument(t.text)
			from, to = positions.Offset(span.Line, span.Column), positions.Offset(span.EndLine, span.EndColumn)
			_, node, steps := yamlfile.Nearest(documents[0].Root, path[1:])
			s.text, s.rest = node.Value, path[1+steps:]
		}
	}
	for _, trail := range t.trails(from, to) {
		if found := t.parameters.Field(trail.Values...); len(trail.Values) > 0 && found.Span().File != "" {
			s.parameter = found
		} else if inText && s.inTemplate == nil && trail.Text.Source != nil {
			s.inTemplate = manifest.Path{yamlfile.AtByte(trail.Text.Offset)}
		}
	}
	if s.parameter.Text() == t.text {
		s.text, s.rest = t.text, path
	}
	return s
}

func (t *filledText) Locate(path manifest.Path) manifest.Origin {
	s := t.source(path)
	if s.parameter.Node == nil {
		return t.template.Tracer.Locate(s.inTemplate)
	}
	origin := s.parameter.Tracer.Locate(s.rest)
	origin.Layer, origin.Via = manifest.Override, append(origin.Via, t.template.Span())
	return origin
}

// Edit edits a parameter that was printed unchanged.
func (t *filledText) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	s := t.source(path)
	parameter, text, rest := s.parameter, s.text, s.rest
	node, err := yamlfile.NodeOf(value)
	switch {
	case parameter.Node == nil || parameter.Node.Kind != yaml.ScalarNode || parameter.Text() != text || err != nil || node == nil:
		return nil, false
	case len(rest) > 0:
		return parameter.Tracer.Edit(rest, value)
	case node.Kind != yaml.ScalarNode:
		return nil, false
	case parameter.Node.Tag == yaml.NodeTagString:
		return parameter.Tracer.Edit(nil, node.Value)
	case json.Valid([]byte(node.Value)):
		return parameter.Tracer.Edit(nil, json.RawMessage(node.Value))
	}
	return nil, false
}
