package helmfile

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// A layer is one of the --values or --set flags that helmfile gives Helm: a file as it lies, a mapping, or an assignment.
type layer struct {
	file string
	// value is the mapping, or the place where the assignment's value is written.
	value      tracing.Value
	assignment *values.Assignment
}

func (l layer) addTo(part *deploy.Part) {
	switch {
	case l.file != "":
		part.AddValuesFile(l.file)
	case l.assignment != nil:
		part.Set(*l.assignment, l.value)
	default:
		part.AddValues(l.value)
	}
}

// valueLayers returns the release's values in helmfile's order: valuesTemplate, values, secrets, setTemplate, set, setString.
func (r *release) valueLayers() ([]layer, error) {
	for _, key := range []string{"valuesTemplate", "values", "secrets", "setTemplate", "set", "setString"} {
		if field := r.spec.Field(key); !field.IsNull() && !field.IsList() {
			return nil, r.wrongType(field, key+" must be a list")
		}
	}
	templated, err := r.expandAll(r.spec.Field("valuesTemplate"))
	if err != nil {
		return nil, err
	}
	var layers []layer
	for _, entry := range slices.Concat(templated.Items(), r.spec.Items("values")) {
		added, err := r.valuesOf(entry)
		if err != nil {
			return nil, err
		}
		layers = append(layers, added...)
	}
	if len(r.spec.Items("values")) == 0 {
		empty := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
		layers = append(layers, layer{value: tracing.Value{Node: empty, Tracer: absentValues{r.spec.Field("values")}}})
	}
	for _, entry := range r.spec.Items("secrets") {
		secrets, err := r.secretsOf(entry)
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer{value: secrets})
	}
	assignments, err := r.assignments()
	return append(layers, assignments...), err
}

func (r *release) missingFileHandler() string {
	return cmp.Or(r.spec.Text("missingFileHandler"), r.settings.Text("missingFileHandler"))
}

// fileName expands an entry that names a file.
func (r *release) fileName(entry tracing.Value) (tracing.Value, error) {
	expanded, err := r.expand(entry)
	return entry.Derive(r.spec.Text("valuesPathPrefix") + expanded.Text()), err
}

// filesOf returns the files that an entry of the release names. what is the kind of file.
func (r *release) filesOf(entry tracing.Value, what string) ([]string, error) {
	if entry.IsList() {
		return nil, failure(entry.Span(), "this entry must be the name of a file, or a map")
	}
	if strings.HasPrefix(entry.Text(), secretReference) {
		r.lack(entry.Span(), "the values in a secret store")
		return nil, nil
	}
	name, err := r.fileName(entry)
	if err != nil {
		return nil, err
	}
	files, _, err := r.locate(r.dir, name, what, r.missingFileHandler())
	if len(files) > 1 {
		return nil, failure(entry.Span(), "%s matches %d files, and helmfile takes only one for each entry", name.Text(), len(files))
	}
	return files, err
}

// valuesOf returns the layers for one entry of values.
func (r *release) valuesOf(entry tracing.Value) ([]layer, error) {
	if entry.IsMap() {
		return []layer{{value: r.noteUnknown(entry)}}, nil
	}
	files, err := r.filesOf(entry, "values file")
	if len(files) == 0 {
		return nil, err
	}
	text, err := r.readText(files[0], entry.Span())
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(files[0], templateSuffix) && !strings.Contains(text, secretReference) {
		target, err := r.tree.Containing(files[0]).Resolve(files[0])
		return []layer{{file: target}}, err
	}
	documents, err := r.readValues(files[0], entry.Span())
	var layers []layer
	for _, document := range documents {
		if !document.IsMap() {
			return nil, r.wrongType(document, "values must be a map of keys to values")
		}
		layers = append(layers, layer{value: r.noteUnknown(document)})
	}
	return layers, err
}

func (r *release) secretsOf(entry tracing.Value) (tracing.Value, error) {
	what := "the values of its secrets"
	if !entry.IsMap() {
		name, err := r.fileName(entry)
		if err != nil {
			return tracing.Value{}, err
		}
		entry, what = name, "the values of the secrets in "+name.Text()
	}
	secrets, _, err := r.loadSecrets(entry, r.missingFileHandler())
	if !secrets.IsNull() {
		r.lack(entry.Span(), "%s", what)
	}
	return secrets, err
}

// secretReference starts a string that helmfile replaces with what a secret store, a file or a program gives.
const secretReference = "ref+"

// noteUnknown returns values with a placeholder for each reference to a secret, and records all their placeholders.
func (r *release) noteUnknown(values tracing.Value) tracing.Value {
	isReference := func(text string) bool {
		_, rest, found := strings.Cut(text, secretReference)
		backend, _, hasAddress := strings.Cut(rest, "://")
		return found && hasAddress && !strings.ContainsAny(backend, " \n")
	}
	isUnknown := func(text string) bool {
		_, unknown := template.FindUnknown(text)
		return unknown || isReference(text)
	}
	return values.ChangeStrings(isUnknown, func(field tracing.Value) tracing.Value {
		unknown, hasPlaceholder := template.FindUnknown(field.Text())
		if !hasPlaceholder {
			_, address, _ := strings.Cut(field.Text(), secretReference)
			backend, _, _ := strings.Cut(address, "://")
			field = field.Derive(template.Unknown{Kind: template.UnknownSecret, Name: backend}.Placeholder())
			unknown = template.Unknown{Kind: template.UnknownSecret, Name: "that " + secretReference + backend + " gives"}
		}
		if len(r.gaps) < maxGaps {
			r.lack(field.Span(), "%s", unknown)
		}
		return field
	})
}

// maxGaps bounds the unknown values that are traced to their lines, since only the first few are shown.
const maxGaps = 50

// assignments returns the layers for setTemplate, set and setString.
func (r *release) assignments() ([]layer, error) {
	templated, err := r.expandAll(r.spec.Field("setTemplate"))
	if err != nil {
		return nil, err
	}
	escape := strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace
	// Helm applies every --set, then every --set-string, and then every --set-file.
	var typed, asStrings, fromFiles []layer
	add := func(entry tracing.Value, mode values.Mode, into *[]layer) error {
		entry = r.noteUnknown(entry)
		assignment := &values.Assignment{Key: escape(entry.Text("name")), Mode: mode}
		switch items := texts(entry.Items("values")); {
		case entry.Text("value") != "":
			assignment.Value = escape(entry.Text("value"))
			*into = append(*into, layer{value: entry.Field("value"), assignment: assignment})
		case entry.Text("file") != "" && mode == values.Typed:
			files, _, err := r.locate(r.dir, entry.Field("file"), "file", "")
			if len(files) == 0 {
				return err
			}
			assignment.Mode = values.Verbatim
			assignment.Value, err = r.readText(files[0], entry.Span("file"))
			fromFiles = append(fromFiles, layer{value: entry.Field("file").Derive(""), assignment: assignment})
			return err
		case len(items) > 0:
			for i, item := range items {
				items[i] = escape(item)
			}
			assignment.Value = "{" + strings.Join(items, ",") + "}"
			*into = append(*into, layer{value: entry.Field("values").Derive(""), assignment: assignment})
		}
		return nil
	}
	for _, entry := range slices.Concat(templated.Items(), r.spec.Items("set")) {
		err = cmp.Or(err, add(entry, values.Typed, &typed))
	}
	for _, entry := range r.spec.Items("setString") {
		err = cmp.Or(err, add(entry, values.AsString, &asStrings))
	}
	return slices.Concat(typed, asStrings, fromFiles), err
}

// absentValues stands for the values of a release that has none, so that a fix can add some.
type absentValues struct{ list tracing.Value }

func (a absentValues) Locate(manifest.Path) manifest.Origin { return a.list.Tracer.Locate(nil) }

func (a absentValues) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	node, err := yamlfile.NodeOf(value)
	if err != nil || node == nil {
		return nil, false
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq, Content: []*yaml.Node{yamlfile.With(nil, path, node)}}
	return a.list.Tracer.Edit(nil, list)
}
