package operator

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A Guess is what a resource with no mapping shows of the pods that it makes.
type Guess struct {
	// Evidence is the first field that belongs to a pod.
	Evidence manifest.Path
	// Mapping is an entry for kinds to start from, as YAML on one line.
	Mapping string
	// LacksCount is set if the mapping has a group with no replicas, which would count as one pod.
	LacksCount bool
}

// mostGuessedGroups keeps the mapping in a finding short enough to read.
const mostGuessedGroups = 8

// Detect reports whether a resource evidently carries pods: it has requests, affinity, tolerations or containers, at any
// depth.
func Detect(object *manifest.Object, group string) (Guess, bool) {
	var d detector
	for key, value := range yamlfile.Fields(object.Node()) {
		if key.Value == "metadata" || key.Value == "status" {
			continue
		}
		path := manifest.Path{key.Value}
		d.visit(value, path, nil)
		if len(d.groups) == 0 && hasAmounts(value) { // the requests stand directly under spec
			d.groups = append(d.groups, &guessedGroup{path: path, evidence: path})
		}
	}
	if len(d.groups) == 0 {
		return Guess{}, false
	}
	guess := Guess{Evidence: d.groups[0].evidence}
	var entries []string
	for _, g := range d.groups[:min(len(d.groups), mostGuessedGroups)] {
		entries = append(entries, g.mapping(object))
		guess.LacksCount = guess.LacksCount || g.count(object) == nil
	}
	body := entries[0]
	if len(entries) > 1 {
		body = "pods: [{" + strings.Join(entries, "}, {") + "}]"
	}
	guess.Mapping = fmt.Sprintf("{kind: %s, group: %s, %s}", quoted(object.Kind), quoted(group), body)
	return guess, true
}

type detector struct{ groups []*guessedGroup }

// A guessedGroup is a mapping in a resource that has fields of a pod.
type guessedGroup struct {
	// list is the innermost list that the group is in, if any.
	path, list, evidence manifest.Path
	// template is set if the group is the spec of a pod template.
	template bool
	fields   []string
}

func (d *detector) visit(node *yaml.Node, path, list manifest.Path) {
	for i, item := range yamlfile.Items(node) {
		d.visit(item, path.Index(i), path)
	}
	g := &guessedGroup{path: path, list: list}
	for key, value := range yamlfile.Fields(node) {
		if g.evidence == nil && belongsToPod(key.Value, value) {
			g.evidence = path.Field(key.Value)
		}
		if canBeMapped(key.Value, value) {
			g.fields = append(g.fields, key.Value)
		}
	}
	if g.evidence != nil {
		g.template = len(path) > 1 && path[len(path)-1] == "spec" && slices.Contains(g.fields, "containers")
		if !slices.ContainsFunc(d.groups, g.repeats) {
			d.groups = append(d.groups, g)
		}
	}
	for key, value := range yamlfile.Fields(node) {
		if value.Kind != yaml.ScalarNode && (g.evidence == nil || !slices.Contains(g.fields, key.Value)) {
			d.visit(value, path.Field(key.Value), list)
		}
	}
}

// canBeMapped reports whether a field has both the name and the form of one of a pod's. Some operators have an affinity of
// their own, such as {antiAffinityTopologyKey: zone}.
func canBeMapped(key string, value *yaml.Node) bool {
	if key == "resources" || key == "affinity" {
		return belongsToPod(key, value)
	}
	return slices.Contains(mappableFields(), key)
}

// belongsToPod reports whether a field is evidence of a pod.
func belongsToPod(key string, value *yaml.Node) bool {
	has := func(node *yaml.Node, keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return !yamlfile.IsNull(yamlfile.Lookup(node, key)) })
	}
	anyItem := func(keys ...string) bool {
		return slices.ContainsFunc(yamlfile.Items(value), func(item *yaml.Node) bool { return has(item, keys...) })
	}
	switch key {
	case "containers":
		return anyItem("image", "resources")
	case "tolerations":
		return anyItem("key", "operator", "effect")
	case "topologySpreadConstraints":
		return anyItem("topologyKey")
	case "affinity":
		return has(value, "nodeAffinity", "podAffinity", "podAntiAffinity")
	case "nodeAffinity", "podAffinity", "podAntiAffinity":
		return has(value, "requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution")
	}
	return hasAmounts(value)
}

// hasAmounts reports whether a mapping has the requests or limits of a container, which a claim's storage is not.
func hasAmounts(node *yaml.Node) bool {
	for _, side := range []string{"requests", "limits"} {
		for name, amount := range yamlfile.Fields(yamlfile.Lookup(node, side)) {
			if amount.Kind == yaml.ScalarNode && (name.Value == "cpu" || name.Value == "memory" || strings.HasSuffix(name.Value, "/gpu")) {
				return true
			}
		}
	}
	return false
}

// repeats reports whether two groups are at the same place in two items of one list.
func (g *guessedGroup) repeats(other *guessedGroup) bool {
	return g.list != nil && slices.Equal(g.list, other.list) && g.written(g.path) == other.written(other.path)
}

// written returns a path as a mapping has it.
func (g *guessedGroup) written(path manifest.Path) string {
	if g.list != nil && len(path) > len(g.list) {
		path = manifest.Path{"item"}.Field(path[len(g.list)+1:]...)
	}
	var text strings.Builder
	for _, key := range path {
		if strings.ContainsAny(key, ".[|") {
			text.WriteString(`["` + key + `"]`)
		} else {
			text.WriteString("." + key)
		}
	}
	return quoted(strings.TrimPrefix(text.String(), "."))
}

// quoted returns a text as a scalar that can stand in a flow mapping.
func quoted(text string) string {
	if plainPath().MatchString(strings.ReplaceAll(text, "-", "_")) && !strings.Contains(text, "[") {
		return text
	}
	return strconv.Quote(text)
}

func (g *guessedGroup) mapping(object *manifest.Object) string {
	var keys []string
	if g.list != nil {
		keys = append(keys, "at: "+g.written(g.list))
	}
	if count := g.count(object); count != nil {
		keys = append(keys, "replicas: "+g.written(count))
	}
	if g.template {
		return strings.Join(append(keys, "template: "+g.written(g.path[:len(g.path)-1]), "partial: true"), ", ")
	}
	if hasAmounts(object.Lookup(g.evidence...)) && !slices.Contains(g.fields, "resources") {
		keys = append(keys, "resources: "+g.written(g.evidence))
	}
	var fields []string
	for _, name := range g.fields {
		if entry := name + ": " + g.written(g.path.Field(name)); name == "resources" {
			keys = append(keys, entry)
		} else {
			fields = append(fields, entry)
		}
	}
	if len(fields) > 0 || len(keys) == 0 {
		keys = append(keys, "fields: {"+strings.Join(fields, ", ")+"}")
	}
	return strings.Join(keys, ", ")
}

// countName matches what operators call a number of pods, as in replicaCount, numberOfInstances, minRunners and clusterSize.
var countName = sync.OnceValue(func() *regexp.Regexp {
	const pod = `(replica|instance|member|node|server|broker|worker|runner|executor|pod)`
	return regexp.MustCompile(`(?i)^(count|(cluster)?size|(num|numberOf|min|desired|initial)?` + pod + `(s|s?Count))$`)
})

// count returns the nearest number above the group that is named as replica counts are, or nil. Of several in one mapping,
// replicas wins, and then the first.
func (g *guessedGroup) count(object *manifest.Object) manifest.Path {
	for depth := len(g.path); depth > len(g.list); depth-- {
		var found manifest.Path
		for key, value := range yamlfile.Fields(object.Lookup(g.path[:depth]...)) {
			isCount := value.Tag == yaml.NodeTagInt && countName().MatchString(key.Value)
			if isCount && (found == nil || key.Value == "replicas") {
				found = g.path[:depth].Field(key.Value)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}
