package helm

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

// A guess is a value for a key that may meet a goal. Only a render can tell.
type guess struct {
	key   []string
	value *yaml.Node
	// mayChangeMore is set where the key is known to hold the very field. What else the chart derives from it, such as a list
	// of peers from the number of replicas, is then meant to change too.
	mayChangeMore bool
}

// guesses returns the values to try for the goals that an attempt does not meet, the likeliest first. Those in likely have
// a key that is traced to a goal's field or named like it. Those in blind only have a key that is unset.
func (o *objectSearch) guesses(current attempt, all map[string]any) (likely, blind []guess) {
	read := current.result.Recorder.KeysRead()
	// A global is read by other components too.
	slices.SortStableFunc(read, func(a, b []string) int { return countOf("global", a) - countOf("global", b) })
	unmet := slices.DeleteFunc(slices.Clone(o.goals), func(g goal) bool { return g.isMetBy(current.object) })
	for _, guessFor := range []func(goal, [][]string, map[string]any) []guess{o.tracedKeys, switches, o.keysOfLikeName} {
		for _, g := range unmet {
			likely = append(likely, guessFor(g, read, all)...)
		}
	}
	for _, g := range unmet {
		blind = append(blind, o.unsetKeys(g, read, all)...)
	}
	return likely, blind
}

// tracedKeys guesses the keys that the goal's field, or a parent of it, is traced to. They may have any name.
func (o *objectSearch) tracedKeys(g goal, _ [][]string, all map[string]any) []guess {
	var guesses []guess
	for depth := len(g.path); depth > 1; depth-- {
		f, steps := o.tracer.nearest(g.path[:depth])
		switch {
		case steps < depth:
		case f.node.Kind == yaml.ScalarNode && depth == len(g.path):
			for _, trail := range o.tracer.trails(o.tracer.positions().Extent(f.node)) {
				if len(trail.Values) > 0 {
					guesses = append(guesses, guess{key: trail.Values, value: g.value, mayChangeMore: g.value != nil})
				}
			}
		default:
			if s, ok := o.tracer.supplyOf(f, new(int)); ok {
				guesses = append(guesses, o.holding(s.key, g, depth, all)...)
			}
		}
	}
	return guesses
}

// keysOfLikeName guesses the keys that are named like the goal's field, or like a parent of it.
func (o *objectSearch) keysOfLikeName(g goal, read [][]string, all map[string]any) []guess {
	var guesses []guess
	for depth := len(g.path); depth > 1; depth-- {
		for _, key := range read {
			if isNamedLike(last(key), g.path[depth-1]) {
				guesses = append(guesses, o.holding(key, g, depth, all)...)
			}
		}
	}
	return guesses
}

// unsetKeys guesses, for a field that the object lacks, every key that the template reads and that is unset or empty.
func (o *objectSearch) unsetKeys(g goal, read [][]string, all map[string]any) []guess {
	_, steps := o.tracer.nearest(g.path)
	var guesses []guess
	for depth := steps + 1; depth <= len(g.path) && g.value != nil; depth++ {
		wanted := yamlfile.Lookup(o.wanted, g.path[:depth]...)
		for _, key := range read {
			if mayBeFilled(values.NodeAt(all, key), wanted) {
				guesses = append(guesses, guess{key: key, value: wanted})
			}
		}
	}
	return guesses
}

// mayBeFilled reports whether a value is unset or empty, and not of another type than the wanted one, as [] is for a map.
func mayBeFilled(now, wanted *yaml.Node) bool {
	if yamlfile.IsNull(now) || now.Tag == yaml.NodeTagString && now.Value == "" {
		return true
	}
	return isEmpty(now) && now.Kind == wanted.Kind
}

// holding returns the values that a key would need if it held the field that the first steps of the goal's path lead to.
func (o *objectSearch) holding(key []string, g goal, steps int, all map[string]any) []guess {
	now, wanted := values.NodeAt(all, key), yamlfile.Lookup(o.wanted, g.path[:steps]...)
	var guesses []guess
	add := func(value *yaml.Node) { guesses = append(guesses, guess{key: key, value: value}) }
	// First only what the fix changes, since the rest of the value may hold templates, or be filled in by the chart.
	if now == nil || now.Kind != yaml.ScalarNode {
		changed := now
		for _, other := range o.goals {
			if yamlfile.HasPrefix(other.path, g.path[:steps]) {
				changed = yamlfile.With(changed, other.path[steps:], other.value)
			}
		}
		add(changed)
	}
	// A list may follow items of the chart's own, or have a selector added to each of its items.
	if items := yamlfile.Items(wanted); len(items) > 0 && steps == len(g.path) && (now == nil || now.Kind == yaml.SequenceNode) {
		end := []string{strconv.Itoa(len(yamlfile.Items(now)))}
		add(yamlfile.With(now, end, items[len(items)-1]))
		add(yamlfile.With(now, end, yamlfile.With(items[len(items)-1], []string{"labelSelector"}, nil)))
	}
	add(wanted)
	if now != nil && now.Tag == yaml.NodeTagString && wanted != nil && wanted.Kind != yaml.ScalarNode {
		add(scalar(yaml.NodeTagString, yamlfile.Format(wanted))) // the chart takes the field as a block of text
	}
	return guesses
}

// switches guesses other positions for the switches that are about the goal, such as podAntiAffinityPreset: hard.
func switches(g goal, read [][]string, all map[string]any) []guess {
	var guesses []guess
	for _, key := range read {
		if !isSwitchFor(key, g.path) {
			continue
		}
		switch now := values.NodeAt(all, key); {
		case now == nil:
		case now.Tag == yaml.NodeTagBool:
			guesses = append(guesses, guess{key: key, value: scalar(yaml.NodeTagBool, strconv.FormatBool(now.Value != "true"))})
		case now.Tag == yaml.NodeTagString:
			for _, position := range softerPositions(now.Value) {
				guesses = append(guesses, guess{key: key, value: scalar(yaml.NodeTagString, position)})
			}
		}
	}
	return guesses
}

// softerPositions returns the words that charts take in place of one that makes a constraint binding.
func softerPositions(word string) []string {
	switch word {
	case "hard":
		return []string{"soft", ""}
	case "Hard":
		return []string{"Soft", ""}
	case "required":
		return []string{"preferred", ""}
	case "Required":
		return []string{"Preferred", ""}
	case "requiredDuringSchedulingIgnoredDuringExecution":
		return []string{"preferredDuringSchedulingIgnoredDuringExecution"}
	}
	return nil
}

// isSwitchFor reports whether a key's name speaks of the field at path. For a whole object, that is any key that turns
// something on.
func isSwitchFor(key []string, path manifest.Path) bool {
	if len(path) == 0 {
		return last(key) == "enabled" || last(key) == "create"
	}
	name, fieldName := strings.ToLower(strings.Join(key, ".")), strings.ToLower(path.String())
	return slices.ContainsFunc([]string{"affinity", "spread", "hostport", "hostnetwork"}, func(word string) bool {
		return strings.Contains(name, word) && strings.Contains(fieldName, word)
	})
}

// isNamedLike matches replicaCount with replicas, and deploymentStrategy or strategyType with strategy or updateStrategy.
func isNamedLike(key, fieldName string) bool {
	if values.IsIndex(key) || values.IsIndex(fieldName) || fieldName == "spec" || fieldName == "template" {
		return false
	}
	stem := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(fieldName), "update"), "s")
	return strings.Contains(strings.ToLower(key), stem)
}

// settings returns the fewest settings that give the key the guessed value, in a chart whose values are all.
func (g guess) settings(all map[string]any) []values.Setting {
	key, value := g.key, g.value
	if index := slices.IndexFunc(key, values.IsIndex); index >= 0 {
		key, value = key[:index], yamlfile.With(values.NodeAt(all, key[:index]), key[index:], value)
	}
	return settingsBetween(key, values.NodeAt(all, key), value)
}

// settingsBetween returns the settings that change a key's value. Helm merges maps, so a key that must go is set to null.
func settingsBetween(key []string, now, wanted *yaml.Node) []values.Setting {
	switch {
	case yamlfile.Equal(now, wanted), yamlfile.IsNull(now) && yamlfile.IsNull(wanted):
		return nil
	case wanted == nil && now.Kind == yaml.SequenceNode:
		return []values.Setting{{Key: key, Value: &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}}}
	case wanted == nil:
		return []values.Setting{{Key: key, Value: scalar(yaml.NodeTagNull, "null")}}
	case wanted.Kind != yaml.MappingNode || now != nil && now.Kind != yaml.MappingNode:
		return []values.Setting{{Key: key, Value: wanted}}
	}
	var settings []values.Setting
	for name, value := range yamlfile.Fields(wanted) {
		settings = append(settings, settingsBetween(slices.Concat(key, []string{name.Value}), yamlfile.Lookup(now, name.Value), value)...)
	}
	for name, value := range yamlfile.Fields(now) {
		if yamlfile.Lookup(wanted, name.Value) == nil && !yamlfile.IsNull(value) {
			settings = append(settings,
				values.Setting{Key: slices.Concat(key, []string{name.Value}), Value: scalar(yaml.NodeTagNull, "null")})
		}
	}
	return settings
}

func scalar(tag, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}

func countOf(name string, key []string) int {
	if slices.Contains(key, name) {
		return 1
	}
	return 0
}
