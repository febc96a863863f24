package inventory

import (
	"cmp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
	"github.com/speclint/speclint/lint/internal/inventory/internal/pieces"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
	"github.com/speclint/speclint/render/manifest"
)

// A step adds one object to a builder. Objects are decoded side by side, and their steps taken in order. A step holds
// on to nothing of its piece, so that a dump's text is freed as it is read.
type step func(*builder) error

func fail(err error) step { return func(*builder) error { return err } }

func readPiece(piece pieces.Piece, limits yamlfile.Limits) []step {
	documents, err := piece.Parse(limits)
	if err != nil {
		return []step{fail(source.Object{Piece: piece}.InFile(err))}
	}
	var steps []step
	for _, document := range documents {
		o := source.Object{Document: document, Piece: piece}
		if len(document.Duplicates) > 0 {
			duplicate := document.Duplicates[0]
			return append(steps, fail(source.ErrorAt(manifest.Span(piece.InFile(duplicate.At)),
				"%q is set a second time; remove one, or put --- between two documents", duplicate.Key)))
		}
		steps = appendSteps(o, steps, "")
	}
	return steps
}

// appendSteps appends the step of the object, or those of a List's items. The API server's own lists, such as a NodeList,
// leave the kind out of their items.
func appendSteps(o source.Object, steps []step, implied string) []step {
	kind := strings.Clone(cmp.Or(yamlfile.String(o.Root, "kind"), implied))
	items := o.Part("items")
	switch {
	case o.Root.Kind == yaml.SequenceNode:
		items = o
	case kind == "":
		return append(steps, fail(missingKind(o)))
	case !strings.HasSuffix(kind, "List"):
		return append(steps, stepFor(o, kind))
	case !yamlfile.IsNull(items.Root) && items.Root.Kind != yaml.SequenceNode:
		return append(steps, fail(items.Errorf("items must be a list")))
	}
	// An empty List is what kubectl prints for a kind that the cluster has none of, and is no empty file.
	steps = append(steps, func(*builder) error { return nil })
	for i := range yamlfile.Items(items.Root) {
		steps = appendSteps(items.Part(strconv.Itoa(i)), steps, strings.TrimSuffix(kind, "List"))
	}
	return steps
}

func missingKind(o source.Object) error {
	switch {
	case o.Root.Kind == yaml.ScalarNode && strings.HasPrefix(o.Root.Value, "NAME"):
		return o.Errorf("this is kubectl's table; add -o yaml to the command")
	case o.Root.Kind == yaml.ScalarNode:
		return o.Errorf("this is not an object with a kind; an inventory is YAML or JSON")
	case yamlfile.Lookup(o.Root, "items") != nil:
		return o.Errorf("the list has no kind; is the file cut short?")
	case yamlfile.Lookup(o.Root, "pools") != nil:
		return o.Errorf("kind is missing; start with apiVersion: %s and kind: %s", format.APIVersion, format.Kind)
	}
	return o.Errorf("kind is missing")
}
