package helmfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// A state is one helmfile in one environment, with its parts and its bases merged. The rules are those of helmfile's
// pkg/app/desired_state_file_loader.go and pkg/state/create.go.
type state struct {
	settings    tracing.Value
	environment environment
}

// errOtherEnvironment says that a helmfile does not have the environment. helmfile then passes over the file in silence.
var errOtherEnvironment = errors.New("the helmfile does not declare this environment")

// A load is a request to read one helmfile.
type load struct {
	file string
	// dir is where relative paths start. For a base, it is the directory of the helmfile that names the base.
	dir string
	// at is the line that names the file.
	at manifest.Span
	// inherited lies under the file's own state values, and overrides over them.
	inherited, overrides environment
	// isGivenValues is set if a parent passes values down, and isBase if the file is one of another's bases.
	isGivenValues, isBase bool
}

// loadState reads the parts of a helmfile in order. Each is run with the state values of those before it.
func (r *reading) loadState(request load) (state, error) {
	*r.loads++
	if *r.loads > maxLoads {
		const message = "helmfiles and bases are read more than the limit of %d times for one environment"
		return state{}, limitError{failure(request.at, message, maxLoads)}
	}
	text, err := r.readText(request.file, request.at)
	if err != nil {
		return state{}, err
	}
	result := state{settings: tracing.Value{Tracer: tracing.Fixed{Span: request.at}}, environment: request.inherited}
	for _, part := range splitParts(r.tree.Rel(request.file), text) {
		s := scope{reading: r, dir: request.dir, builtins: map[string]any{"Namespace": ""}}
		s.environment = result.environment.under(request.overrides)
		documents, err := s.renderPart(request, part)
		if err != nil {
			return result, err
		}
		loaded, err := s.loadPart(request, documents)
		if loaded.settings.IsMap() {
			result.settings = mergeSettings(result.settings, loaded.settings, listsReplace)
		}
		if err != nil {
			return result, err
		}
		result.environment = loaded.environment
		if !request.isBase && declaresEnvironments(result.settings) && !r.isDeclaredIn(result.settings) {
			return result, errOtherEnvironment
		}
	}
	if !request.isBase && !request.isGivenValues && !r.isDeclaredIn(result.settings) {
		return result, errOtherEnvironment
	}
	return result, nil
}

func declaresEnvironments(settings tracing.Value) bool {
	return !isEmpty(settings.Field("environments"))
}

func (r *reading) isDeclaredIn(settings tracing.Value) bool {
	return r.environmentName == defaultEnvironment || settings.Field("environments", r.environmentName).Node != nil
}

// splitParts cuts a helmfile where helmfile does: at each line that is exactly three dashes, even inside a template's block.
func splitParts(file, text string) []yamlfile.Chunk {
	var parts []yamlfile.Chunk
	line := 1
	for part := range strings.SplitSeq(text, "\n---\n") {
		parts = append(parts, yamlfile.Chunk{File: file, Text: part, Line: line})
		line += strings.Count(part, "\n") + 2
	}
	return parts
}

// renderPart returns the documents of one part. helmfile 1 runs only a .gotmpl file as a template, and helmfile 0 every file.
// Nothing says which version a repository uses, so a file is read in the way that works.
func (s scope) renderPart(request load, part yamlfile.Chunk) ([]tracing.Value, error) {
	if !isTemplate(part.Text) {
		return s.parse(part)
	}
	isNamedTemplate := strings.HasSuffix(part.File, templateSuffix)
	gaps := s.gaps
	if isNamedTemplate {
		documents, err := s.render(part)
		if err == nil || !readsItsOwnValues(part.Text) {
			return documents, err
		}
		s.gaps = gaps
	}
	if readsItsOwnValues(part.Text) {
		s.environment = s.firstPass(request, part)
	}
	documents, err := s.render(part)
	if err == nil || isNamedTemplate {
		return documents, err
	}
	plain, plainErr := s.parse(part)
	if plainErr != nil || slices.ContainsFunc(plain, hasTemplatedSettings) {
		return nil, err
	}
	s.gaps = gaps
	return plain, nil
}

// hasTemplatedSettings reports whether a document has a template outside the fields that helmfile expands for each release.
func hasTemplatedSettings(document tracing.Value) bool {
	for key, value := range document.Fields() {
		if !slices.Contains([]string{"releases", "templates", "hooks", "environments", "values"}, key) && isTemplate(value.JSON()) {
			return true
		}
	}
	return false
}

func valueSections() []string { return []string{"environments", "values", "bases"} }

func readsItsOwnValues(text string) bool {
	setsValues := slices.ContainsFunc(topLevelKeys(text), func(key string) bool { return slices.Contains(valueSections(), key) })
	return setsValues && strings.Contains(text, "Values")
}

// firstPass returns the environment with the values that a part sets itself. helmfile 0 finds them by running the part once
// beforehand, and disregards whatever goes wrong in that run.
func (s scope) firstPass(request load, part yamlfile.Chunk) environment {
	s.reading = s.branch()
	lenient := s
	lenient.environment.incomplete = true
	out, err := lenient.print(part)
	if err != nil {
		return s.environment
	}
	documents, err := s.parsePrintout(out, onlySections(out.text, valueSections()))
	if err != nil {
		return s.environment
	}
	loaded, err := s.loadPart(request, documents)
	if err != nil {
		return s.environment
	}
	return loaded.environment.under(request.overrides)
}

// loadPart lays a part over its bases, and loads the state values that they set together.
func (s scope) loadPart(request load, documents []tracing.Value) (state, error) {
	own := tracing.Value{Tracer: tracing.Fixed{Span: request.at}}
	for _, document := range documents {
		if !document.IsMap() {
			return state{}, failure(document.Span(), "a helmfile must be a map with keys such as releases and environments")
		}
		own = mergeSettings(own, document, listsAppend)
	}
	settings, complete, err := s.withBases(request, own)
	if err != nil {
		return state{settings: settings}, err
	}
	for _, key := range []string{"releases", "helmfiles", "repositories", "values"} {
		if field := settings.Field(key); !field.IsNull() && !field.IsList() {
			return state{settings: settings}, s.wrongType(field, key+" must be a list")
		}
	}
	s.environment.incomplete = s.environment.incomplete || !complete
	s.hasPrepareHook = s.hasPrepareHook || hasPrepareHook(settings)
	loaded, err := s.loadEnvironment(settings)
	return state{settings, loaded}, err
}

// withBases returns a part with its bases beneath it. It reports false if one of them is not at hand.
func (s scope) withBases(request load, own tracing.Value) (settings tracing.Value, complete bool, err error) {
	layers := tracing.Value{Tracer: own.Tracer}
	complete = true
	for _, entry := range own.Items("bases") {
		if request.isBase {
			return own, false, failure(entry.Span(), "helmfile does not let a base have bases of its own; list them all in the helmfile")
		}
		files, known, err := s.locate(s.dir, entry, "base", "")
		if err != nil {
			return own, false, err
		}
		if !known {
			complete, s.lacksReleases = false, true
		}
		for _, file := range files {
			base, err := s.loadState(load{file: file, dir: s.dir, at: entry.Span(), inherited: s.environment, isBase: true})
			layers = layOverBase(layers, base.settings)
			if err != nil {
				return layOverBase(layers, own), false, err
			}
		}
	}
	return layOverBase(layers, own), complete, nil
}

func layOverBase(base, layer tracing.Value) tracing.Value {
	if !base.IsMap() || !layer.IsMap() {
		return mergeValues(base, layer, nullIsIgnored)
	}
	environments := mergeDeclarations(base.Field("environments"), layer.Field("environments"))
	return mergeSettings(base, layer, listsAppend).With(environments, "environments")
}

// hasPrepareHook reports whether a helmfile or a release runs a command first, which may make files or charts.
func hasPrepareHook(settings tracing.Value) bool {
	return slices.ContainsFunc(settings.Items("hooks"), func(hook tracing.Value) bool {
		return strings.Contains(hook.Field("events").JSON(), `"prepare"`)
	})
}

// wrongType returns the error for a field of the wrong type, which is not the author's fault if a placeholder stands there.
func (r *reading) wrongType(field tracing.Value, message string) error {
	r.settle(field)
	return failure(field.Span(), "%s", message)
}
