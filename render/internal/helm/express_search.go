package helm

import (
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

// maxSettingTrials bounds the renders of one template that one list of guesses may cost.
const maxSettingTrials = 60

// A settingsSearch looks for the values that make a chart render its objects as a fix wants them.
type settingsSearch struct {
	ctx   context.Context // a search lives for one call of Express
	trial *rendering
	stack *values.Stack
	// settings are those that have been found so far, and renders counts the template files that were run.
	settings []values.Setting
	renders  int
}

// An attempt is one render of an object's template, with some settings.
type attempt struct {
	settings []values.Setting
	// object is nil if the template no longer prints it.
	object *yaml.Node
	result template.Result
}

// A goal is a field that a fix sets or, if value is nil, removes. A goal with no path removes the object.
type goal struct {
	path  manifest.Path
	value *yaml.Node
}

// An objectSearch is the part of a search that is about one object.
type objectSearch struct {
	*settingsSearch
	tracer  *tracer
	program *template.Program
	// wanted is the whole object as the fix has it, and goals are the fields in which that differs from today's.
	wanted *yaml.Node
	goals  []goal
	tried  map[string]bool
}

// reach adds the settings that turn an object into the wanted one, and reports whether there are any that do.
// Each round keeps the settings that meet the most goals. The next round may find further keys, since a chart often reads
// one key only while another is unset.
func (s *settingsSearch) reach(t *tracer, object, wanted *manifest.Object) bool {
	o := &objectSearch{settingsSearch: s, tracer: t, program: s.trial.program.Only(t.file), tried: map[string]bool{}}
	if wanted != nil {
		o.wanted = wanted.Node()
	}
	o.goals = goalsBetween(nil, object.Node(), o.wanted)
	current, ok := o.attempt(s.settings)
	for ok && o.countMet(current) < len(o.goals) {
		current, ok = o.improve(current)
	}
	if ok {
		s.settings = current.settings
	}
	return ok
}

// improve returns the best attempt that meets more goals than the current one.
func (o *objectSearch) improve(current attempt) (best attempt, found bool) {
	all, err := o.stack.ValuesAfter(current.settings)
	if err != nil {
		return best, false
	}
	likely, blind := o.guesses(current, all)
	if best, found = o.bestOf(likely, current, all); found {
		return best, true
	}
	return o.bestOf(blind, current, all)
}

// bestOf tries each guess on top of the current attempt, whose values are all.
func (o *objectSearch) bestOf(guesses []guess, current attempt, all map[string]any) (best attempt, found bool) {
	most, limit := o.countMet(current), len(o.tried)+maxSettingTrials
	for _, guess := range guesses {
		settings := withSettings(current.settings, guess.settings(all))
		name := describeExactly(settings)
		if o.tried[name] || len(o.tried) >= limit {
			continue
		}
		o.tried[name] = true
		next, ok := o.attempt(settings)
		if !ok || o.countMet(next) <= most || !guess.mayChangeMore && o.changesMore(current, next) {
			continue
		}
		best, found, most = next, true, o.countMet(next)
		if most == len(o.goals) {
			break
		}
	}
	return best, found
}

func (o *objectSearch) attempt(settings []values.Setting) (attempt, bool) {
	result, ok := o.run(o.program, settings)
	made := attempt{settings: settings, result: result}
	for _, output := range result.Outputs {
		objects, sound := o.objectsOf(output)
		ok = ok && sound
		if object := namesake(objects, o.tracer.printed); object != nil {
			made.object = object.Node()
		}
	}
	return made, ok && (made.object != nil || o.wanted == nil)
}

// run renders with some settings. It reports false if the chart or its schema refuses them.
func (s *settingsSearch) run(program *template.Program, settings []values.Setting) (template.Result, bool) {
	all, err := s.stack.ValuesAfter(settings)
	if err != nil {
		return template.Result{}, false
	}
	limits := s.trial.Limits
	result, err := program.Run(s.ctx, s.trial.release, all, template.NewBudget(limits.Output, limits.Time), s.trial.leaveOut)
	s.renders += max(1, len(result.Outputs))
	return result, err == nil
}

func (o *objectSearch) countMet(a attempt) int {
	count := 0
	for _, g := range o.goals {
		if g.isMetBy(a.object) {
			count++
		}
	}
	return count
}

func (g goal) isMetBy(object *yaml.Node) bool {
	got := yamlfile.Lookup(object, g.path...)
	switch {
	case g.value == nil:
		return isEmpty(got)
	case strings.HasPrefix(last(g.path), "preferredDuring"): // a chart's own preference has its own weight and selector
		return !isEmpty(got)
	}
	return contains(got, g.value)
}

// changesMore reports whether an attempt changes a field that the fix is not about. A checksum in an annotation is no change.
func (o *objectSearch) changesMore(before, after attempt) bool {
	return slices.ContainsFunc(goalsBetween(nil, before.object, after.object), func(changed goal) bool {
		isAbout := func(g goal) bool {
			return yamlfile.HasPrefix(changed.path, g.path) || yamlfile.HasPrefix(g.path, changed.path)
		}
		return !slices.Contains(changed.path, "annotations") && !slices.ContainsFunc(o.goals, isAbout)
	})
}

// goalsBetween returns the deepest fields in which two nodes differ. An empty collection is the same as none. A list whose
// length changes is one field.
func goalsBetween(path manifest.Path, from, to *yaml.Node) []goal {
	var goals []goal
	switch {
	case isEmpty(from) && isEmpty(to), yamlfile.Equal(from, to):
	case isEmpty(to):
		goals = []goal{{path, nil}}
	case to.Kind == yaml.MappingNode && (isEmpty(from) || from.Kind == yaml.MappingNode):
		for key, value := range yamlfile.Fields(to) {
			goals = append(goals, goalsBetween(path.Field(key.Value), yamlfile.Lookup(from, key.Value), value)...)
		}
		for key, value := range yamlfile.Fields(from) {
			if yamlfile.Lookup(to, key.Value) == nil {
				goals = append(goals, goalsBetween(path.Field(key.Value), value, nil)...)
			}
		}
	case to.Kind == yaml.SequenceNode && len(yamlfile.Items(from)) == len(to.Content):
		for i, item := range to.Content {
			goals = append(goals, goalsBetween(path.Index(i), from.Content[i], item)...)
		}
	default:
		goals = []goal{{path, to}}
	}
	return goals
}

// isEmpty reports whether a node is absent, null, or a collection with nothing but such nodes in it.
func isEmpty(node *yaml.Node) bool {
	if yamlfile.IsNull(node) || node.Kind == yaml.SequenceNode && len(node.Content) == 0 {
		return true
	}
	for _, value := range yamlfile.Fields(node) {
		if !isEmpty(value) {
			return false
		}
	}
	return node.Kind == yaml.MappingNode
}

// contains reports whether got has all that want has. A chart may add keys of its own, and may quote a number.
func contains(got, want *yaml.Node) bool {
	switch {
	case isEmpty(want) || got == nil:
		return isEmpty(want) && isEmpty(got)
	case want.Kind == yaml.SequenceNode:
		return len(yamlfile.Items(got)) == len(want.Content) && !slices.ContainsFunc(want.Content, func(item *yaml.Node) bool {
			return !slices.ContainsFunc(got.Content, func(other *yaml.Node) bool { return contains(other, item) })
		})
	}
	for key, value := range yamlfile.Fields(want) {
		if !contains(yamlfile.Lookup(got, key.Value), value) {
			return false
		}
	}
	return got.Kind == want.Kind && got.Value == want.Value
}

// withSettings returns earlier settings followed by later ones, without those that a later one replaces.
func withSettings(earlier, later []values.Setting) []values.Setting {
	kept := slices.DeleteFunc(slices.Clone(earlier), func(old values.Setting) bool {
		return slices.ContainsFunc(later, func(s values.Setting) bool { return yamlfile.HasPrefix(old.Key, s.Key) })
	})
	return append(kept, later...)
}

func describeExactly(settings []values.Setting) string {
	var text []byte
	for _, setting := range settings {
		text = yamlfile.AppendJSON(append(text, yamlfile.Dotted(setting.Key)...), setting.Value)
	}
	return string(text)
}
