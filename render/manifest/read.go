package manifest

import (
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/yamlfile"
)

// Limits bound what one file of YAML or JSON may cost. A zero field means its default.
type Limits struct {
	// FileBytes defaults to 32 MiB.
	FileBytes int64
	// DocumentBytes defaults to 16 MiB.
	DocumentBytes int64
	// DocumentNodes counts keys, values and collections once aliases are expanded. It defaults to 1,000,000.
	DocumentNodes int
	// Depth is how deeply collections may nest. It defaults to 200.
	Depth int
}

// Parse returns the objects in a file of YAML or JSON. It is Read with default limits, for a file that must be sound.
func Parse(name string, data []byte) ([]*Object, error) {
	objects, problems := Read(name, string(data), Limits{})
	for _, problem := range problems {
		if problem.Rule == RenderFailed {
			return nil, &yamlfile.Error{Span: yamlfile.Span(problem.At), Cause: problem.Message}
		}
	}
	return objects, nil
}

// Read returns the objects in a file of YAML or JSON, with the items of a List in its place. Their fields are located in
// that file. A duplicate key is a problem, and so is a document that is broken or is no object; the others are still read.
func Read(name, content string, limits Limits) ([]*Object, []Problem) {
	chunks, err := yamlfile.Split(name, content, yamlfile.Limits(limits))
	if err != nil {
		return nil, []Problem{failure(err)}
	}
	var all contents
	for _, part := range parallel.Map(chunks, func(chunk yamlfile.Chunk) contents { return readChunk(chunk, yamlfile.Limits(limits)) }) {
		all.objects = append(all.objects, part.objects...)
		all.problems = append(all.problems, part.problems...)
	}
	return all.objects, all.problems
}

type contents struct {
	objects  []*Object
	problems []Problem
}

func readChunk(chunk yamlfile.Chunk, limits yamlfile.Limits) contents {
	if c, ok := readOutline(chunk, limits); ok {
		return c
	}
	var c contents
	documents, err := chunk.Parse(limits)
	if err != nil {
		c.problems = append(c.problems, failure(err))
	}
	for _, document := range documents {
		c.add(document)
	}
	return c
}

// readOutline reads a large CustomResourceDefinition, and leaves its schemas until they are asked for.
func readOutline(chunk yamlfile.Chunk, limits yamlfile.Limits) (c contents, ok bool) {
	outline := chunk
	outline.Text, ok = crd.ReplaceSchemas(chunk.Text, func(schema string) string {
		return strings.Repeat("\n", strings.Count(schema, "\n"))
	})
	if !ok || int64(len(chunk.Text)) > limits.OrDefaults().DocumentBytes {
		return c, false
	}
	documents, err := outline.Parse(limits)
	if err != nil || len(documents) != 1 {
		return c, false
	}
	c.add(documents[0])
	if len(c.objects) != 1 {
		return c, false
	}
	whole := sync.OnceValue(func() yamlfile.Document {
		if parsed, err := chunk.Parse(limits); err == nil {
			return parsed[0]
		}
		return documents[0]
	})
	c.objects[0].whole = func() *yaml.Node { return whole().Root }
	c.objects[0].text = chunk.Text
	c.objects[0].tracer = &textTracer{document: documents[0], whole: whole}
	return c, true
}

func (c *contents) add(document yamlfile.Document) {
	for _, duplicate := range document.Duplicates {
		c.problems = append(c.problems, Problem{
			Rule:    DuplicateKey,
			Message: duplicate.String(),
			At:      Span(duplicate.At),
			Via:     []Span{Span(duplicate.Earlier)},
			Labels:  map[Span]string{Span(duplicate.Earlier): yamlfile.OtherDuplicate},
		})
	}
	c.addObject(document, "", "")
}

// addObject adds the object or List that a document holds. The items of a typed list, such as a PodList, need not
// repeat their type, which is then given.
func (c *contents) addObject(document yamlfile.Document, apiVersion, kind string) {
	object := newObject(document.Root, document.File(), &textTracer{document: document})
	if object.APIVersion == "" && object.Kind == "" && kind != "" && document.Root.Kind == yaml.MappingNode {
		object = object.With(Path{"apiVersion"}, apiVersion).With(Path{"kind"}, kind)
	}
	items := object.Lookup("items")
	switch itemKind, isList := strings.CutSuffix(object.Kind, "List"); {
	case object.Kind == "List" || isList && items != nil && object.Name == "":
		for i, item := range yamlfile.Items(items) {
			if !yamlfile.IsNull(item) {
				c.addObject(document.At("items", strconv.Itoa(i)), object.APIVersion, itemKind)
			}
		}
	case object.APIVersion == "" || object.Kind == "":
		c.problems = append(c.problems, Problem{Rule: RenderFailed, Message: whyNoObject(object), At: Span(document.Locate())})
	default:
		c.objects = append(c.objects, object)
	}
}

func whyNoObject(object *Object) string {
	switch {
	case object.Kind != "":
		return "this " + object.Kind + " has no apiVersion"
	case object.APIVersion != "":
		return "this object has no kind"
	}
	return "this document is not a Kubernetes object: it has no apiVersion and no kind"
}

func failure(err error) Problem {
	located := yamlfile.AsError(err)
	return Problem{Rule: RenderFailed, Message: located.Cause, At: Span(located.Span)}
}

// A textTracer traces fields to the text that they were read from.
type textTracer struct {
	document yamlfile.Document
	// whole is set if document is only an outline.
	whole func() yamlfile.Document
}

func (t *textTracer) Locate(path Path) Origin {
	if t.whole != nil && len(path) > 2 && crd.MayHoldSchema(path) {
		return Origin{Span: Span(t.whole().Locate(path...))}
	}
	return Origin{Span: Span(t.document.Locate(path...))}
}

func (t *textTracer) Edit(path Path, value any) ([]Edit, bool) {
	document := t.document
	if t.whole != nil {
		document = t.whole()
	}
	edit, ok := document.Edit(path, value)
	if !ok {
		return nil, false
	}
	return []Edit{{Span: Span(edit.Span), Text: edit.Text}}, true
}
