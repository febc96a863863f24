package helm

import (
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/internal/writeback"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

// Source returns the chart and the values that rendered the object.
func (t *tracer) Source() writeback.Source { return t.sources }

// IsChart reports true.
func (s *sources) IsChart() bool { return true }

// Express finds the values that make the chart render the wanted objects. It tries the keys that each object's template
// reads, rendering that template alone, and then renders the whole chart once with the settings that it found.
func (s *sources) Express(ctx context.Context, request writeback.Request) writeback.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	trial, err := s.trial()
	if err != nil {
		return writeback.Result{}
	}
	search := &settingsSearch{ctx: ctx, trial: trial, stack: s.stack}
	if s.unreachable == nil {
		s.unreachable = map[wantedChange]bool{}
	}
	found := true
	for i, object := range request.Objects {
		if found && request.Wanted[i] != object {
			change := changeOf(object, request.Wanted[i])
			found = !s.unreachable[change] && search.reach(writeback.TracerOf(object).(*tracer), object, request.Wanted[i])
			s.unreachable[change] = !found && ctx.Err() == nil
		}
	}
	var objects []*manifest.Object
	if found {
		objects, found = search.renderAll(request.Objects)
	}
	if !found || len(search.settings) == 0 {
		return writeback.Result{NeedsTemplate: true, Renders: search.renders}
	}
	file, edits := s.stack.Override(search.settings, request.Scope)
	return writeback.Result{Settings: describeSettings(search.settings, file), Edits: edits, Objects: objects, Renders: search.renders}
}

// A wantedChange is an object, and the JSON that a fix wants it to have. That is empty if the fix removes the object.
type wantedChange struct {
	object *manifest.Object
	wanted string
}

func changeOf(object, wanted *manifest.Object) wantedChange {
	if wanted == nil {
		return wantedChange{object: object}
	}
	return wantedChange{object, string(yamlfile.AppendJSON(nil, wanted.Node()))}
}

// renderAll renders the whole chart with the settings, and returns what becomes of its objects, followed by any new ones.
func (s *settingsSearch) renderAll(objects []*manifest.Object) ([]*manifest.Object, bool) {
	before, ok := s.run(s.trial.program, nil)
	if !ok {
		return nil, false
	}
	after, ok := s.run(s.trial.program, s.settings)
	if !ok || len(after.Outputs) != len(before.Outputs) {
		return nil, false
	}
	changed := slices.Clone(objects)
	for i, output := range after.Outputs {
		if isNotes(output.Name) || output.Value.Data == before.Outputs[i].Value.Data {
			continue
		}
		was, _ := s.objectsOf(before.Outputs[i])
		now, sound := s.objectsOf(output)
		if !sound {
			return nil, false
		}
		for j, object := range objects {
			t := writeback.TracerOf(object).(*tracer)
			if t.file == output.Source.Name && namesake(was, t.printed) != nil {
				changed[j] = carryOver(object, t.printed, namesake(now, t.printed))
			}
		}
		changed = append(changed, slices.DeleteFunc(now, func(o *manifest.Object) bool { return namesake(was, o) != nil })...)
	}
	return changed, true
}

// objectsOf reads the objects in a template's output. It reports false if the output has a fault.
func (s *settingsSearch) objectsOf(output template.Output) (objects []*manifest.Object, sound bool) {
	text, _ := output.Value.Data.(string)
	sound = true
	for _, document := range documents(text) {
		read, problems := manifest.Read(output.Source.Name, document+"\n", s.trial.Tree.Limits)
		objects = append(objects, read...)
		sound = sound && !slices.ContainsFunc(problems, func(p manifest.Problem) bool { return p.Rule == manifest.RenderFailed })
	}
	return objects, sound
}

// namesake returns the one of objects that has the kind, namespace and name of another object, or nil.
func namesake(objects []*manifest.Object, other *manifest.Object) *manifest.Object {
	for _, object := range objects {
		if object.Kind == other.Kind && object.Name == other.Name && object.Namespace == other.Namespace {
			return object
		}
	}
	return nil
}

// carryOver makes in an object the changes between two renders of it. The object may differ from the first render, as a
// GitOps tool may have given it a namespace.
func carryOver(object, before, after *manifest.Object) *manifest.Object {
	if after == nil {
		return nil
	}
	for _, d := range writeback.Differences(nil, before.Node(), after.Node()) {
		object = object.With(d.Path, d.Value)
	}
	return object
}

// describeSettings words settings for a fix, such as "strategy.type: Recreate in prod.yaml".
func describeSettings(settings []values.Setting, file string) string {
	// A value that is longer than this would bury the rest of the fix. The fix's edits have it.
	const longestValue = 300
	texts := make([]string, len(settings))
	for i, setting := range settings {
		texts[i] = yamlfile.Dotted(setting.Key)
		if value := flow(setting.Value); len(value) <= longestValue {
			texts[i] += ": " + value
		}
	}
	if file == "" {
		file = "this release's values"
	}
	return suggest.AllOf(texts, len(texts)) + " in " + file
}

// flow writes a value as YAML on one line.
func flow(node *yaml.Node) string {
	var parts []string
	switch node.Kind {
	case yaml.MappingNode:
		for key, value := range yamlfile.Fields(node) {
			parts = append(parts, flow(key)+": "+flow(value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	if strings.ContainsAny(node.Value, "\n,[]{}") {
		return string(yamlfile.AppendJSON(nil, node))
	}
	return strings.TrimSpace(yamlfile.Format(node))
}
