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

// An UnknownKey is a value that the user gave, under a key that the chart does not seem to know. It is about scheduling, or
// its name is close to one that the chart does know.
type UnknownKey struct {
	Key   []string
	Place Place
	// Meant returns the key that was probably meant, if there is one.
	Meant func() string
}

// schedulingKeys maps the names that charts give to scheduling values to what each sets.
var schedulingKeys = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"replicas": "replicas", "replicaCount": "replicas", "minReplicas": "minReplicas", "maxReplicas": "maxReplicas",
		"resources": "resources", "nodeSelector": "nodeSelector", "tolerations": "tolerations",
		"affinity": "affinity", "nodeAffinity": "affinity", "podAffinity": "affinity", "podAntiAffinity": "affinity",
		"topologySpreadConstraints": "spread", "priorityClassName": "priority", "priorityClass": "priority",
		"schedulerName": "scheduler", "runtimeClassName": "runtime",
		"podDisruptionBudget": "budget", "pdb": "budget", "autoscaling": "autoscaling", "hpa": "autoscaling",
		"strategy": "strategy", "updateStrategy": "strategy", "deploymentStrategy": "strategy",
	}
})

// subjectOf returns what a key sets, if it is a scheduling key or a likely misspelling of one.
func subjectOf(name string, subjects map[string]string) (string, bool) {
	if subject, ok := subjects[name]; ok {
		return subject, true
	}
	if len(name) < len("replica") || len(name) > 40 {
		return "", false
	}
	nearest, ok := suggest.Nearest(name, slices.Collect(maps.Keys(subjects)))
	// A long name is near to others that merely end alike, as serviceAccount is to replicaCount.
	const mostSlips = 3
	return subjects[nearest], ok && suggest.Distance(strings.ToLower(name), strings.ToLower(nearest)) <= mostSlips
}

// UnknownKeys returns the user's values that may have no effect, leaving out those of components that are switched off.
// With sharedGlobals it leaves out globals too, which a root chart or an environment hands to every release alike.
func (s *Stack) UnknownKeys(sharedGlobals bool) []UnknownKey {
	values, err := s.coalesced()
	if err != nil {
		return nil // that has been reported
	}
	var unknown []UnknownKey
	words := sync.OnceValue(s.vocabulary)
	for _, layer := range s.layers {
		if layer.owner != nil {
			continue
		}
		uses := map[position]int{}
		countUses(layer.Node, uses)
		var visit func(key []string, node *yaml.Node)
		visit = func(key []string, node *yaml.Node) {
			for name, value := range yamlfile.Fields(node) {
				path := slices.Concat(key, []string{name.Value})
				if sharedGlobals && name.Value == "global" {
					continue
				}
				meant, suspect := s.suspect(values, path, value, words)
				if !suspect {
					visit(path, value)
					continue
				}
				listed := slices.ContainsFunc(unknown, func(other UnknownKey) bool { return slices.Equal(other.Key, path) })
				// A component whose switch is misspelt is off for that very reason.
				within := path
				if sibling, misspelt := words().meantSibling(path); misspelt && isSwitch(sibling[len(sibling)-1]) && len(key) > 0 {
					within = key
				}
				if place, ok := s.Locate(path); ok && !listed && !s.switchedOff(values, within) && !isAliased(value, uses) {
					unknown = append(unknown, UnknownKey{path, place, meant})
				}
			}
		}
		visit(nil, layer.Node)
	}
	return unknown
}

// suspect reports whether a key of the user's is worth a render to see if it has any effect. meant gives the key to suggest.
func (s *Stack) suspect(values table, key []string, value *yaml.Node, words func() *vocabulary) (meant func() string, ok bool) {
	if s.hasDefault(key) && schedulingKeys()[key[len(key)-1]] == "" {
		return nil, false
	}
	if _, scheduling := subjectOf(key[len(key)-1], schedulingKeys()); scheduling {
		return func() string { return s.meant(values, key) }, !isBlank(value) && !s.knows(key)
	}
	_, depth := s.owner(key)
	if depth == len(key) || yamlfile.IsNull(value) || !words().neverReads(key) {
		return nil, false
	}
	if sibling, misspelt := words().meantSibling(key); misspelt {
		return func() string { return yamlfile.Dotted(sibling) }, true
	}
	return func() string { return "" }, isRolloutBound(key[len(key)-1]) && len(key) > 1 && s.knows(key[:len(key)-1])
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
	if s.hasDefault(key) {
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
		for name, value := range component {
			if isSwitch(name) && value == false {
				return true
			}
		}
	}
	return false
}

// isSwitch reports whether a key has a name by which charts turn a component on and off.
func isSwitch(name string) bool {
	return slices.Contains([]string{"enabled", "enable", "create", "install", "deploy"}, name)
}

// meant returns the key that an unknown key was probably meant to be: one that the chart knows and that sets the same thing.
func (s *Stack) meant(values table, unknown []string) string {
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
			return name
		}
	}
	return ""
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
