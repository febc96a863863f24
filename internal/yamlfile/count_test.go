package yamlfile

import (
	"runtime"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestADocumentFarPastTheNodeLimitIsRefusedUnparsed(t *testing.T) {
	const size = 4 << 20
	fill := func(entry string) string { return strings.Repeat(entry, size/len(entry)) }
	for name, text := range map[string]string{
		"a block list":      "a:\n" + fill("- 1\n"),
		"empty items":       fill("-\n"),
		"a block mapping":   "data:\n" + fill(" a: b\n"),
		"a list on a line":  "a: [" + fill("1,") + "]\n",
		"nested lists":      "a: [" + fill("[[[]]],") + "]\n",
		"JSON":              `{"a":[` + fill(`{"b":"c"},`) + "1]}",
		"after a long text": "a: |\n  [x, 'y\nb:\n" + fill("- 1\n"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Chunk{File: "big.yaml", Text: text, Line: 1}.Parse(Limits{DocumentNodes: 100_000})
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), "more than the limit of 100000 nodes") {
			t.Errorf("%s: got %v", name, err)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size {
			t.Errorf("%s: refusing it allocated %d bytes", name, allocated)
		}
	}
}

func FuzzNodeCountIsALowerBound(f *testing.F) {
	for _, seed := range []string{
		"a: |\n  [1, 2, 3]\n  - b: c\nd: e\n", "a: text\n  - [1, 2, 3,\n  4]\n", "a: \"x\n  - b: c\n  [1,2]\"\n", "- - - a\n- ? b\n  : c\n",
		"a: [it's, 'a, b', \"c\\\", d\", {e: f}, ] # [1, 2]\n", "{\"a\":1}\n{\"b\":[2,3]}\n", "--- >\n[1,2,3]\n", "a:\n  text\n  [1,2,3]\n",
		"a: &x !!map {b: &y 'c,d', e: *y}\n", "- a: >-\n    b: c\n  d: http://x:1/#[1,2]\n",
	} {
		f.Add(seed)
	}
	var count func(node *yaml.Node) int
	count = func(node *yaml.Node) int {
		total := 1
		for _, child := range node.Content {
			total += count(child)
		}
		return total
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, chunk := range (Chunk{Text: Text(text), Line: 1}).split() {
			roots, err := chunk.parseRaw()
			most := 0
			for _, root := range roots {
				most = max(most, count(root))
			}
			if _, over := lineOverLimit(chunk.Text, most); over && err == nil && len(roots) > 0 {
				t.Fatalf("%q has %d nodes, and is counted as more", chunk.Text, most)
			}
		}
	})
}
