package helm

import (
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

// This file has the two cases in which the line to edit is not the one that supplied a field.

// misindented returns the action that printed a field, if it indented correct values too little. They then stand beside
// the key that they were meant to be under, which is left empty:
//
//	resources:
//	requests: {cpu: 100m}
func (t *tracer) misindented(path manifest.Path) (manifest.Origin, bool) {
	if len(path) < 2 {
		return manifest.Origin{}, false
	}
	parent, _ := t.nearest(path[:len(path)-1])
	var section []string
	var first field
	// The field's own key, and then those before it that came from the same values.
	members := membersOf(parent.node)
	at := slices.IndexFunc(members, func(f field) bool { return f.key != nil && f.key.Value == last(path) })
	for ; at >= 0; at-- {
		s, ok := t.keySupply(members[at], new(int))
		if !ok || len(s.key) < 2 || section != nil && !slices.Equal(section, s.key[:len(s.key)-1]) {
			break
		}
		section, first = s.key[:len(s.key)-1], members[at]
	}
	if section == nil || !t.followsEmptyKey(first.key, section) {
		return manifest.Origin{}, false
	}
	s, _ := t.keySupply(first, new(int))
	printed, ok := t.printedBy(s.trail, 1)
	return manifest.Origin{Span: t.visible(printed)}, ok
}

// followsEmptyKey reports whether the line above a key is a key with no value, is indented at least as far, and is named
// like the section of the values that the key came from.
func (t *tracer) followsEmptyKey(key *yaml.Node, section []string) bool {
	above := strings.TrimRight(t.text[:t.positions().Offset(key.Line, 1)], " \t\n")
	line := above[strings.LastIndexByte(above, '\n')+1:]
	name, empty := strings.CutSuffix(strings.TrimLeft(line, " -"), ":")
	section = slices.DeleteFunc(slices.Clone(section), values.IsIndex)
	return empty && len(section) > 0 && len(line)-len(name)-len(":") >= key.Column-1 && isNamedLike(last(section), name)
}

// emptyValueFor returns the empty values key, such as tolerations: [], that would supply a missing field which says where a
// pod may run. Finding it costs a render of the template, so other missing fields stay at their nearest parent.
func (t *tracer) emptyValueFor(name string) (manifest.Origin, bool) {
	if name != "affinity" && name != "tolerations" && name != "nodeSelector" {
		return manifest.Origin{}, false
	}
	vacant := t.vacancies(name)
	if len(vacant) == 0 {
		return manifest.Origin{}, false
	}
	trial, err := t.trial()
	if err != nil {
		return manifest.Origin{}, false
	}
	search := settingsSearch{ctx: context.Background(), trial: trial, stack: t.stack}
	result, ok := search.run(trial.program.Only(t.file), nil)
	if !ok {
		return manifest.Origin{}, false
	}
	read := result.Recorder.KeysRead()
	for _, key := range vacant {
		place, set := t.stack.Locate(key)
		isRead := slices.ContainsFunc(read, func(other []string) bool { return yamlfile.HasPrefix(other, key) })
		if set && isRead && place.Rank > manifest.Base {
			return manifest.Origin{Span: place.Span(-1), Layer: manifest.Base}, true
		}
	}
	return manifest.Origin{}, false
}
