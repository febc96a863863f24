package values

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/internal/yamlfile"
)

// An UnknownKey is a scheduling value that the user gave, under a key that the chart does not seem to know.
type UnknownKey struct {
	Key   []string
	Place Place
}

// schedulingKeys maps the names that charts give to scheduling values to what each sets.
func schedulingKeys() map[string]string {
	return map[string]string{
		"replicas": "replicas", "replicaCount": "replicas", "minReplicas": "minReplicas", "maxReplicas": "maxReplicas",
		"resources": "resources", "nodeSelector": "nodeSelector", "tolerations": "tolerations",
		"affinity": "affinity", "nodeAffinity": "affinity", "podAffinity": "affinity", "podAntiAffinity": "affinity",
		"topologySpreadConstraints": "spread", "priorityClassName": "priority", "priorityClass": "priority",
		"schedulerName": "scheduler", "runtimeClassName": "runtime",
		"podDisruptionBudget": "budget", "pdb": "budget", "autoscaling": "autoscaling", "hpa": "autoscaling",
		"strategy": "strategy", "updateStrategy": "strategy", "deploymentStrategy": "strategy",
	}
}

// subjectOf returns what a key sets, if it is a scheduling key or a likely misspelling of one.
func subjectOf(name string, subjects map[string]string) (string, bool) {
	if subject, ok := subjects[name]; ok {
		return subject, true
	}
	if len(name) < len("replica") || len(name) > 40 {
		return "", false
	}
	nearest, ok := suggest.Nearest(name, slices.Collect(maps.Keys(subjects)))
	return subjects[nearest], ok
}

// UnknownKeys returns the scheduling values that may have no effect, leaving out those of components that are switched off.
// values are the chart's, as Values returns them.
func (s *Stack) UnknownKeys(values map[string]any) []UnknownKey {
	var unknown []UnknownKey
	subjects := schedulingKeys()
	var visit func(key []string, node *yaml.Node)
	visit = func(key []string, node *yaml.Node) {
		for name, value := range yamlfile.Fields(node) {
			path := slices.Concat(key, []string{name.Value})
			if _, scheduling := subjectOf(name.Value, subjects); !scheduling || s.knows(path) {
				visit(path, value)
				continue
			}
			listed := slices.ContainsFunc(unknown, func(other UnknownKey) bool { return slices.Equal(other.Key, path) })
			if place, ok := s.Locate(path); ok && !listed && !isBlank(place.Node) && !s.switchedOff(values, path) {
				unknown = append(unknown, UnknownKey{path, place})
			}
		}
	}
	for _, layer := range s.layers {
		if layer.owner == nil {
			visit(nil, layer.Node)
		}
	}
	return unknown
}

// isBlank reports whether a value asks for nothing.
func isBlank(node *yaml.Node) bool {
	return yamlfile.IsNull(node) || node.Value == "" && len(node.Content) == 0 || node.Value == "false" ||
		yamlfile.String(node, "enabled") == "false"
}

// knows reports whether the chart seems to read a key: a template names the whole key, or a values.yaml has the key and a
// template names at least its last part.
func (s *Stack) knows(key []string) bool {
	owner, depth := s.owner(key)
	text := ".Values." + strings.Join(key[depth:], ".")
	if slices.ContainsFunc(s.places(key), func(p Place) bool { return p.layer.owner != nil }) {
		text = key[len(key)-1]
	}
	for _, c := range owner.All() {
		// A subchart has values of its own, but a library is handed its parent's.
		if c != owner && !c.IsLibrary() && !slices.Contains(key, "global") {
			continue
		}
		for _, source := range c.Templates {
			if containsWord(source.Text, text) {
				return true
			}
		}
	}
	return false
}

func containsWord(text, word string) bool {
	for {
		_, rest, found := strings.Cut(text, word)
		if !found || rest == "" || !unicode.IsLetter(rune(rest[0])) && !unicode.IsDigit(rune(rest[0])) {
			return found
		}
		text = rest
	}
}

// switchedOff reports whether a key belongs to a component that is off, or to a dependency that is not at hand.
func (s *Stack) switchedOff(values table, key []string) bool {
	owner, depth := s.owner(key)
	if owner.Absent || depth < len(key) && slices.ContainsFunc(owner.disabled, func(c *Chart) bool { return c.Name == key[depth] }) {
		return true
	}
	unseen := func(c *Chart) bool { return c.Absent || len(c.disabled) > 0 }
	if _, spelt := schedulingKeys()[key[len(key)-1]]; spelt && depth < len(key) && key[depth] == "global" &&
		slices.ContainsFunc(owner.All(), unseen) {
		return true
	}
	for n := range key {
		component, _ := tableAt(values, key[:n]...)
		for _, flag := range []string{"enabled", "enable", "create", "install", "deploy"} {
			if component[flag] == false {
				return true
			}
		}
	}
	return false
}

// Meant returns the key that an unknown key was probably meant to be: one that the chart knows and that sets the same thing.
func (s *Stack) Meant(values map[string]any, unknown []string) (string, bool) {
	subjects := schedulingKeys()
	subject, _ := subjectOf(unknown[len(unknown)-1], subjects)
	keys := slices.DeleteFunc(s.Root.knownKeys(nil), func(key []string) bool {
		return subjects[key[len(key)-1]] != subject || slices.Equal(key, unknown) || !s.knows(key)
	})
	// The likeliest are beside the unknown key, then in a section of a like name, and then in a component that is on.
	for _, likely := range []func(key []string) bool{
		func(key []string) bool { return slices.Equal(key[:len(key)-1], unknown[:len(unknown)-1]) },
		func(key []string) bool { return len(unknown) > 1 && strings.Contains(section(key), section(unknown)) },
		func(key []string) bool { return !s.switchedOff(values, key) },
	} {
		var names []string
		for _, key := range keys {
			if likely(key) {
				names = append(names, yamlfile.Dotted(key))
			}
		}
		if name, _ := suggest.Nearest(yamlfile.Dotted(unknown), names); name != "" {
			return name, true
		}
	}
	return "", false
}

// section spells what lies above a key so that nodeExporter is part of prometheus-node-exporter.
func section(key []string) string {
	return strings.ToLower(strings.ReplaceAll(strings.Join(key[:len(key)-1], "."), "-", ""))
}

var namedKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.Values\.(\w+(?:\.\w+)*)`) })

// knownKeys returns the keys that a chart and its subcharts have defaults for, or name in a template.
func (c *Chart) knownKeys(prefix []string) [][]string {
	keys := keysOf(c.defaults, prefix)
	for _, source := range c.Templates {
		for _, match := range namedKey().FindAllStringSubmatch(source.Text, -1) {
			keys = append(keys, slices.Concat(prefix, strings.Split(match[1], ".")))
		}
	}
	for _, sub := range c.Subcharts {
		keys = append(keys, sub.knownKeys(slices.Concat(prefix, []string{sub.Name}))...)
	}
	return keys
}

// keysOf returns the path of every key in some values, however deep, in order. It does not look into lists.
func keysOf(values table, prefix []string) [][]string {
	var keys [][]string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		key := slices.Concat(prefix, []string{name})
		inner, _ := values[name].(table)
		keys = append(append(keys, key), keysOf(inner, key)...)
	}
	return keys
}
