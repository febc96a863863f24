package helm

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/load"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// nodeSize is what a key or a value of an object counts for against the limit on output. It takes several times that.
const nodeSize = 64

func (r *rendering) addObjects(result template.Result) error {
	r.sources.recorder, r.sources.trial = result.Recorder, trialOf(r.Request, r.sources.stack)
	if !r.SkipCRDs {
		r.addDefinitions()
	}
	room := r.Limits.Output
	for _, output := range result.Outputs {
		text, _ := output.Value.Data.(string)
		if isNotes(output.Name) {
			continue
		}
		for offset, document := range documents(text) {
			p := &printout{sources: r.sources, output: output.Value, file: output.Source.Name, offset: offset, text: document}
			objects, problems := manifest.Read(p.file, r.asInstalled(text, offset, document), r.Tree.Limits)
			room -= weigh(document, objects)
			if room < 0 {
				r.unit.Objects = nil
				cause := "the templates print more objects than fit in the render output limit of " + yamlfile.Size(r.Limits.Output)
				return &yamlfile.Error{Span: yamlfile.Span(wholeFile(p.file)), Cause: cause}
			}
			for _, object := range objects {
				r.addObject(object, &tracer{printout: p, printed: object})
			}
			for _, problem := range problems {
				if problem, ok := p.traceProblem(problem); ok {
					r.log.Problems = append(r.log.Problems, problem)
				}
			}
		}
	}
	return nil
}

// weigh returns what a document counts for once it is parsed, which can be a hundred times its text.
func weigh(document string, objects []*manifest.Object) int64 {
	nodes := 16 // so that broken documents are bounded too
	for _, object := range objects {
		if object.Kind == crd.Kind { // to count its nodes would be to parse its schemas
			nodes += len(document) / 32
		} else {
			nodes += countNodes(object.Node())
		}
	}
	return int64(nodes) * nodeSize
}

func countNodes(node *yaml.Node) int {
	count := 1
	for _, child := range node.Content {
		count += countNodes(child)
	}
	return count
}

func (r *rendering) addObject(object *manifest.Object, tracer manifest.Tracer) {
	object = object.TracedBy(tracer)
	object.File = r.sources.file(object.File).File
	r.unit.Objects = append(r.unit.Objects, object)
}

// documents cuts a template's output as Helm does, and yields each part with its offset. Unlike YAML, Helm takes any
// line that starts with --- for a marker, and trims the parts, and charts have come to rely on both.
func documents(output string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		text := strings.TrimPrefix(strings.TrimLeftFunc(output, unicode.IsSpace), "---")
		offset := len(output) - len(text)
		for part := range strings.SplitSeq(text, "\n---") {
			start := offset + len(part) - len(strings.TrimLeftFunc(part, unicode.IsSpace))
			if document := strings.TrimSpace(part); document != "" && !yield(start, document) {
				return
			}
			offset += len(part) + len("\n---")
		}
	}
}

// asInstalled returns a document with the ending that Helm gives it. Helm 4 keeps the blank lines at the end of a file,
// which changes only a last string that is written with |+ or >+.
func (r *rendering) asInstalled(output string, offset int, document string) string {
	keepsBlankLines := r.isHelm4() && (strings.Contains(document, "|+") || strings.Contains(document, ">+"))
	if keepsBlankLines && strings.TrimSpace(output[offset+len(document):]) == "" {
		return output[offset:] + "\n"
	}
	return withLineBreak(output, offset, document)
}

// withLineBreak ends a document as Helm does. It spares a copy where the output has the line break already, and
// where a document is large and would read the same without it.
func withLineBreak(output string, offset int, document string) string {
	const large = 64 << 10
	switch end := offset + len(document); {
	case strings.HasPrefix(output[end:], "\n"):
		return output[offset : end+1]
	case len(document) > large && !mayEndInBlockScalar(document):
		return document
	}
	return document + "\n"
}

// mayEndInBlockScalar reports whether the last line, or any that it is indented under, has a block scalar's indicator.
func mayEndInBlockScalar(document string) bool {
	for margin := len(document); margin > 0 && document != ""; {
		start := strings.LastIndexByte(document, '\n') + 1
		text := strings.TrimLeft(document[start:], " ")
		if indent := len(document) - start - len(text); strings.TrimSpace(text) != "" && indent < margin {
			margin = indent
			if strings.ContainsAny(text, "|>") {
				return true
			}
		}
		document = document[:max(0, start-1)]
	}
	return false
}

// addDefinitions adds what the crds directories hold, which Helm installs as it is.
func (r *rendering) addDefinitions() {
	var seen []string
	for _, c := range r.root.All() {
		if slices.Contains(seen, c.Dir) { // under another alias
			continue
		}
		seen = append(seen, c.Dir)
		for _, name := range slices.Sorted(maps.Keys(c.Files)) {
			if strings.HasPrefix(name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
				r.addPlain(path.Join(c.Dir, name), c.Files[name])
			}
		}
	}
}

func (r *rendering) addPlain(name string, data []byte) {
	objects, problems := manifest.Read(name, load.Text(data), r.Tree.Limits)
	requested := r.sources.requestedAt(name)
	for _, object := range objects {
		if requested.File == "" {
			r.addObject(object, object)
		} else {
			r.addObject(object, tracing.Fixed{Span: requested})
		}
	}
	for _, problem := range problems {
		if requested.File == "" || problem.Rule != manifest.DuplicateKey {
			r.log.Problems = append(r.log.Problems, r.sources.moveToEditable(problem))
		}
	}
}
