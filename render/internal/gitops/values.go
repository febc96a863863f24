package gitops

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// addFile adds a values file, which the entry at path names.
func (r *reader) addFile(path manifest.Path, file string, optional bool) {
	switch target, err := r.Tree.Resolve(file, r.Request.Chart); {
	case err == nil:
		r.Request.Values = append(r.Request.Values, helm.Values{File: target})
	case errors.Is(err, fs.ErrNotExist) && optional:
	case errors.Is(err, tree.ErrOutside):
		r.Log.Fail(r.at(path), "cannot read the values file %s: %v", r.text(path), err)
	default:
		// It may be in the revision that is deployed, or inside a packaged chart.
		r.leaveOut(path, "the values file %s, which is not in this checkout", r.text(path))
	}
}

func (r *reader) addValues(node *yaml.Node, tracer manifest.Tracer, file string) {
	if yamlfile.IsNull(node) {
		return
	}
	r.Request.Values = append(r.Request.Values, helm.Values{File: tree.Join(r.Tree.Dir, file), Node: node, Tracer: tracer})
	r.Log.Files = append(r.Log.Files, file)
	// Flux substitutes these after the build, and a schema may refuse them as they stand.
	r.Unsure = r.Unsure || strings.Contains(string(yamlfile.AppendJSON(nil, node)), "${")
}

// addMapping adds the values that a field of the release holds.
func (r *reader) addMapping(path manifest.Path) {
	r.addValues(r.Object.Lookup(path...), below{r.Object, path}, r.Object.File)
}

// addText adds the values that a field of an object holds as YAML in a string.
func (r *reader) addText(object *manifest.Object, path manifest.Path, text string) {
	origin := object.Locate(path)
	documents, err := r.embedded(origin.Span, text)
	var tracer manifest.Tracer
	if len(documents) > 0 {
		tracer = tracing.Override(documents[0])
	} else if err == nil {
		if documents, err = yamlfile.Parse(origin.File, []byte(text), r.Tree.Limits); err != nil {
			r.Log.Fail(origin.Span, "cannot read these values: %s", yamlfile.AsError(err).Cause)
			return
		}
		tracer = tracing.Fixed{Span: origin.Span, Layer: manifest.Override}
	}
	if err != nil {
		r.Log.FailWith(err)
	} else if len(documents) > 0 {
		r.addValues(documents[0].Root, tracer, origin.File)
	}
}

// embedded returns text with its positions in the file that it was traced to: it is either all of that file,
// which a generator has read, or the string that is written at the span. It returns nothing if it is neither.
func (r *reader) embedded(at manifest.Span, text string) ([]yamlfile.Document, error) {
	file, err := r.Tree.Resolve(tree.Join(r.Tree.Dir, at.File))
	if err != nil {
		return nil, nil // standard input, for one, cannot be read again
	}
	data, _ := r.Tree.ReadFile(file)
	limits := r.Tree.Limits
	documents, err := yamlfile.Parse(at.File, data, limits)
	if string(data) == text {
		return documents, err
	}
	for _, document := range documents {
		if path, ok := findString(document.Root, at.Line, text); ok {
			return document.Embedded(limits, path...)
		}
	}
	return nil, nil
}

func findString(node *yaml.Node, line int, text string) (manifest.Path, bool) {
	if node.Kind == yaml.ScalarNode {
		return nil, node.Line == line && node.Value == text
	}
	for i, child := range node.Content {
		if path, ok := findString(child, line, text); ok {
			step := strconv.Itoa(i)
			if node.Kind == yaml.MappingNode {
				step = node.Content[i&^1].Value
			}
			return append(manifest.Path{step}, path...), true
		}
	}
	return nil, false
}

// addParameter adds one value as --set or --set-string would, and locates it at a span.
func (r *reader) addParameter(at manifest.Span, name, value string, asString bool) {
	// A comma is part of the value, unless that is a list in braces.
	if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
		value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
	}
	parse := strvals.Parse
	if asString {
		parse = strvals.ParseString
	}
	values, err := parse(name + "=" + value)
	if err != nil {
		r.Log.Fail(at, "cannot set %s: %v", name, err)
		return
	}
	node, err := yamlfile.NodeOf(values)
	if err != nil {
		r.Log.Fail(at, "cannot set %s: %s", name, yamlfile.AsError(err).Cause)
		return
	}
	r.addValues(node, tracing.Fixed{Span: at, Layer: manifest.Override}, at.File)
}

// below traces the fields below a path of an object.
type below struct {
	object *manifest.Object
	path   manifest.Path
}

func (b below) Locate(path manifest.Path) manifest.Origin {
	origin := b.object.Locate(b.path.Field(path...))
	origin.Layer = manifest.Override
	return origin
}

func (b below) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	return b.object.Edit(b.path.Field(path...), value)
}
