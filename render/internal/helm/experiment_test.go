package helm

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A change sets one scheduling key to something that holds a mark, by which it is found again in the objects.
type change struct {
	lines []string
	// mark is on the last line, depth steps below the key.
	mark  string
	depth int
}

func changes() map[string]change {
	replicas := change{[]string{"37"}, "37", 0}
	return map[string]change{
		"replicas": replicas, "replicaCount": replicas,
		"resources":    {[]string{"requests:", "  cpu: 1731m"}, "1731m", 2},
		"nodeSelector": {[]string{"disk: marked"}, "marked", 1},
		"tolerations":  {[]string{"- operator: Exists", "  key: marked"}, "marked", 2},
		"topologySpreadConstraints": {[]string{
			"- maxSkew: 1", "  whenUnsatisfiable: DoNotSchedule", "  topologyKey: marked",
		}, "marked", 2},
		"affinity": {[]string{
			"podAntiAffinity:", "  requiredDuringSchedulingIgnoredDuringExecution:", "  - topologyKey: marked",
		}, "marked", 4},
	}
}

// valuesFile returns a file that makes the change at a key, and the lines of the key and of the mark.
func (c change) valuesFile(key []string, asText bool) (text string, keyLine, markLine int) {
	var lines []string
	for i, name := range key {
		lines = append(lines, strings.Repeat("  ", i)+strconv.Quote(name)+":")
	}
	if c.depth == 0 {
		return strings.Join(lines, "\n") + " " + c.lines[0] + "\n", len(key), len(key)
	}
	if asText {
		lines[len(lines)-1] += " |"
	}
	for _, line := range c.lines {
		lines = append(lines, strings.Repeat("  ", len(key))+line)
	}
	return strings.Join(lines, "\n") + "\n", len(key), len(lines)
}

// visitScalars calls visit with the path of each scalar below a node.
func visitScalars(node *yaml.Node, path manifest.Path, visit func(manifest.Path, *yaml.Node)) {
	for key, value := range yamlfile.Fields(node) {
		visitScalars(value, path.Field(key.Value), visit)
	}
	for i, item := range yamlfile.Items(node) {
		visitScalars(item, path.Index(i), visit)
	}
	if node.Kind == yaml.ScalarNode {
		visit(path, node)
	}
}

type tally struct{ tried, located int }

// experiment changes each scheduling value of a chart in turn. A change that reaches an object is tried, and it is
// located if every field that it reaches leads back to the changed line, and the field for the whole key to the key's.
func (total *tally) experiment(t *testing.T, request Request, miss func(format string, args ...any)) {
	t.Helper()
	r := newRendering(request)
	if r.loadCharts() != nil || r.root.IsLibrary() || r.coalesceValues() != nil {
		return
	}
	all, _ := r.sources.stack.Values()
	file := filepath.Join(t.TempDir(), "changed.yaml")
	request.Values, request.SkipCRDs = append(slices.Clone(request.Values), Values{File: file}), true
	visitKeys(all, nil, func(key []string, old any) {
		c, ok := changes()[last(key)]
		if !ok {
			return
		}
		_, asText := old.(string)
		text, keyLine, markLine := c.valuesFile(key, asText)
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		unit, _ := Render(t.Context(), request)
		reached, misses := c.check(unit, r.Tree.Rel(file), keyLine, markLine)
		if reached {
			total.tried++
		}
		if reached && len(misses) == 0 {
			total.located++
		} else if reached {
			miss("%s: %s: %s", request.testName(), strings.Join(key, "."), misses[0])
		}
	})
}

func (c change) check(unit *manifest.Unit, file string, keyLine, markLine int) (reached bool, misses []string) {
	for _, object := range unit.Objects {
		expect := func(path manifest.Path, line int) {
			if at := object.Locate(path); at.File != file || at.Line != line {
				misses = append(misses,
					fmt.Sprintf("%s/%s %s is at %s:%d, not line %d", object.Kind, object.Name, path, at.File, at.Line, line))
			}
		}
		visitScalars(object.Node(), nil, func(path manifest.Path, node *yaml.Node) {
			if node.Value == c.mark && len(path) > c.depth {
				reached = true
				expect(path, markLine)
				expect(path[:len(path)-c.depth], keyLine)
			}
		})
	}
	return reached, misses
}

func visitKeys(values map[string]any, prefix []string, visit func(key []string, value any)) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		key := slices.Concat(prefix, []string{name})
		visit(key, values[name])
		inner, _ := values[name].(map[string]any)
		visitKeys(inner, key, visit)
	}
}

func TestPublicChangesAreLocated(t *testing.T) {
	var total tally
	for _, request := range publicCharts(t) {
		total.experiment(t, request, t.Logf)
	}
	share := 100 * float64(total.located) / float64(total.tried)
	t.Logf("%d of %d changes were located: %.1f%%", total.located, total.tried, share)
	if !(share >= 98) {
		t.Fail()
	}
}
