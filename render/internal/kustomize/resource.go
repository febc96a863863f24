package kustomize

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// sourceKey is a top-level key that each object carries through the build, to say which source it came from.
// kustomize's own build metadata names only the file.
const sourceKey = "speclintSource"

// A resourceFile is a file of objects that a kustomization lists.
type resourceFile struct {
	resources []resource
	problems  []manifest.Problem
	// err is why the file could not be read.
	err error
}

// A resource is an object before kustomize has changed it.
type resource struct {
	object *manifest.Object
	// text is the object as a block mapping at the left margin, so that a key can be put in front.
	text string
}

func (l *Loader) resourceFile(path string) *resourceFile {
	return l.resourceFiles.Get(path, func() *resourceFile {
		data, err := l.tree.ReadFile(path)
		if err != nil {
			return &resourceFile{err: err}
		}
		name, content := l.tree.Rel(path), string(data)
		objects, problems := manifest.Read(name, content, l.tree.Limits)
		file := &resourceFile{problems: problems}
		chunks, _ := yamlfile.Split(name, content, yamlfile.Limits(l.tree.Limits)) // Read has reported any error
		for _, object := range objects {
			root := object.Locate(nil)
			for len(chunks) > 1 && chunks[1].Line <= root.Line {
				chunks = chunks[1:]
			}
			text, ok := blockText(chunks[0], root.Line, root.Column)
			if !ok || len(problems) > 0 {
				text = object.YAML()
			}
			file.resources = append(file.resources, resource{object, text})
		}
		return file
	})
}

// blockText returns the text of a chunk from its root on, if that is a block collection at the left margin.
func blockText(chunk yamlfile.Chunk, line, column int) (string, bool) {
	text := chunk.Text
	for range line - chunk.Line {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text, column == 1 && strings.IndexAny(text, "{[&!") != 0
}

// writtenText returns a document as it is written, if kustomize can read that.
func writtenText(document yamlfile.Document) string {
	if text, ok := blockText(document.Chunk(), document.Root.Line, document.Root.Column); ok && len(document.Duplicates) == 0 &&
		!document.Pinned {
		return text
	}
	return yamlfile.Format(document.Root)
}

func stringNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: value}
}
