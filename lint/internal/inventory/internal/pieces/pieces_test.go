package pieces

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/speclint/speclint/internal/yamlfile"
)

// repeat returns enough items to fill a few pieces. Each has a name, and text that looks like a place to cut.
func repeat(item, between string) string {
	var items []string
	for i := range 3 * Size / 4000 {
		items = append(items, fmt.Sprintf(item, i, strings.Repeat("é", 2000)))
	}
	return strings.Join(items, between)
}

func inUTF16(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

// named describes each object in the documents by its list's kind, and the text and place of its name.
func named(documents []yamlfile.Document, inFile func(yamlfile.Span) yamlfile.Span) []string {
	var all []string
	for _, document := range documents {
		kind, items := yamlfile.String(document.Root, "kind"), document
		if yamlfile.Lookup(document.Root, "items") != nil {
			items = document.At("items")
		} else if yamlfile.Items(document.Root) == nil {
			all = append(all, fmt.Sprint(yamlfile.String(document.Root, "name"), inFile(document.Locate("name"))))
		}
		for i := range yamlfile.Items(items.Root) {
			all = append(all, fmt.Sprint(kind, yamlfile.String(items.Root, fmt.Sprint(i), "name"),
				inFile(items.Locate(fmt.Sprint(i), "name"))))
		}
	}
	return all
}

func TestPiecesHoldWhatTheWholeFileDoes(t *testing.T) {
	block := repeat("- env:\n  - a: |\n      b\n\n  - c\n  name: n%d\n  text: |\n    - %s\n    ---\n    env:\n      d\n  items:\n"+
		"  - a\n# note\n", "")
	object := `{"env": [{"é": "]", "env": {}}], "name": "n%d", "text": "\"],{%s\\", "items": [1, 2]}`
	for name, text := range map[string]string{
		"kubectl's YAML":      "apiVersion: v1\nitems:\n" + block + "kind: List\n",
		"the kind first":      "kind: NodeList\nitems: # all\n" + block,
		"indented items":      "items:\n  " + strings.ReplaceAll(block, "\n", "\n  ") + "\nkind: List\n",
		"two lists":           "kind: NodeList\nitems:\n" + block + "---\nitems:\n" + block + "kind: List\n",
		"documents":           repeat("name: n%d\ntext: %s\n", "---\n"),
		"saved by PowerShell": inUTF16(strings.ReplaceAll("items:\n"+block+"kind: List\n", "\n", "\r\n")),
		"kubectl's JSON": "{\n\"items\": [\n" + repeat(strings.Replace(object, `"]", `, "\"]\",\n", 1),
			",\n") + "\n],\n\"kind\": \"List\"}\n",
		"JSON on one line": `{"kind":"NodeList","items":[` + repeat(object, ",") + "]}",
		"a JSON array":     "[" + repeat(object, ", ") + "]",
		"JSON lines":       repeat(`{"name": "n%d", "text": "%s"}`, "\n"),
	} {
		t.Run(name, func(t *testing.T) {
			whole, err := yamlfile.Parse("f", []byte(text), yamlfile.Limits{})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			count, last := 0, yamlfile.Document{}
			for piece, err := range Cut("f", strings.NewReader(text), yamlfile.Limits{}, map[string]bool{"env": true}) {
				documents, parseErr := piece.Parse(yamlfile.Limits{})
				if err != nil || parseErr != nil {
					t.Fatal(err, parseErr)
				}
				got, count, last = append(got, named(documents, piece.InFile)...), count+1, documents[0]
			}
			if env := yamlfile.Lookup(last.Root, "items", "0", "env"); len(yamlfile.Items(env)) > 0 {
				t.Error("the last piece still has what is unwanted")
			}
			if want := named(whole, func(s yamlfile.Span) yamlfile.Span { return s }); count < 3 || !slices.Equal(got, want) {
				t.Errorf("%d pieces hold\n%v\nwant several that hold\n%v", count, got, want)
			}
		})
	}
}
