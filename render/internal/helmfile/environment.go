package helmfile

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/tracing"
)

// defaultEnvironment is the environment that helmfile uses when none is named. It need not be declared.
const defaultEnvironment = "default"

// An environment holds the state values that a helmfile's templates read.
type environment struct {
	// values are the environment's own. They lie over defaults, which are the helmfile's top-level values.
	values, defaults tracing.Value
	context          string
	// declared is set once a helmfile has listed the environment.
	declared bool
	// incomplete is set if a file of values is not at hand, and lacksNeededFile if helmfile would not do without that file.
	incomplete, lacksNeededFile bool
}

func (e environment) merged() tracing.Value { return mergeValues(e.defaults, e.values, nullIsIgnored) }

// under returns e with another environment laid over it.
func (e environment) under(other environment) environment {
	return environment{
		values:   mergeValues(e.values, other.values, nullIsIgnored),
		defaults: mergeValues(e.defaults, other.defaults, nullIsIgnored),
		context:  cmp.Or(e.context, other.context), declared: e.declared || other.declared, incomplete: e.incomplete || other.incomplete,
		lacksNeededFile: e.lacksNeededFile || other.lacksNeededFile,
	}
}

// loadEnvironment returns the scope's environment with the values that one part of a helmfile adds to it.
func (s scope) loadEnvironment(settings tracing.Value) (environment, error) {
	declaration := settings.Field("environments", s.environmentName)
	added := environment{context: declaration.Text("kubeContext"), declared: declaration.Node != nil}
	s.environment.declared = s.environment.declared || added.declared
	handler := cmp.Or(declaration.Text("missingFileHandler"), settings.Text("missingFileHandler"))

	values, complete, err := s.loadValues(declaration.Items("values"), handler, declaration.Text("mergeStrategy") == "fallback")
	if err != nil {
		return environment{}, err
	}
	added.values, added.incomplete = values, !complete
	added.lacksNeededFile = !complete && (handler == "" || handler == "Error")
	for _, entry := range declaration.Items("secrets") {
		secrets, complete, err := s.loadSecrets(entry, handler)
		if err != nil {
			return environment{}, err
		}
		added.values, added.incomplete = mergeValues(added.values, secrets, nullReplaces), added.incomplete || !complete
	}
	added.defaults, complete, err = s.loadValues(settings.Items("values"), "", false)
	added.incomplete = added.incomplete || !complete
	return s.environment.under(added), err
}

// loadValues merges a list of files and mappings. It reports false if one of the files is not at hand.
// With fallback, the first entry to set a key wins, and a template can read the entries before it.
func (s scope) loadValues(entries []tracing.Value, handler string, fallback bool) (all tracing.Value, complete bool, err error) {
	add := func(values tracing.Value) {
		if fallback {
			all = mergeValues(values, all, nullIsIgnored)
		} else {
			all = mergeValues(all, values, nullReplaces)
		}
	}
	complete = true
	for _, entry := range entries {
		if entry.IsMap() {
			add(entry)
			continue
		}
		if entry.IsList() {
			return all, false, failure(entry.Span(), "an entry of values must be the name of a file, or a map")
		}
		files, known, err := s.locate(s.dir, entry, "values file", handler)
		if err != nil {
			return all, false, err
		}
		complete = complete && known
		for _, file := range files {
			if strings.HasSuffix(file, ".hcl") {
				s.lack(entry.Span(), "the values in %s, since speclint does not read HCL", s.tree.Rel(file))
				complete = false
				continue
			}
			inFile := s
			if fallback {
				inFile.environment.defaults = mergeValues(all, s.environment.defaults, nullReplaces)
			}
			documents, err := inFile.readValues(file, entry.Span())
			if err != nil {
				return all, false, err
			}
			if len(documents) > 0 && !documents[0].IsMap() {
				return all, false, failure(documents[0].Span(), "values must be a map of keys to values")
			}
			if len(documents) > 0 {
				add(documents[0])
			}
		}
	}
	return all, complete, nil
}

// loadSecrets returns the keys of the files that an entry of secrets names, with a placeholder for every value. SOPS leaves
// keys readable. It reports false if the keys are not known either.
func (s scope) loadSecrets(entry tracing.Value, handler string) (secrets tracing.Value, complete bool, err error) {
	if entry.IsMap() {
		return entry.Derive(withPlaceholders(entry.Node, "")), true, nil
	}
	files, complete, err := s.locate(s.dir, entry, "secrets file", handler)
	for _, file := range files {
		text, err := s.readText(file, entry.Span())
		if err != nil {
			return secrets, false, err
		}
		documents, err := yamlfile.Parse(s.tree.Rel(file), []byte(text), yamlfile.Limits(s.tree.Limits))
		if err != nil || len(documents) == 0 || documents[0].Root.Kind != yaml.MappingNode {
			s.lack(entry.Span(), "the secrets in %s", s.tree.Rel(file))
			complete = false
			continue
		}
		keys := yamlfile.With(documents[0].Root, []string{"sops"}, nil)
		secrets = mergeValues(secrets, entry.Derive(withPlaceholders(keys, "")), nullReplaces)
	}
	return secrets, complete, err
}

// withPlaceholders returns a copy of a node in which each scalar is the placeholder of a secret. name is the node's key.
func withPlaceholders(node *yaml.Node, name string) *yaml.Node {
	if node.Kind == yaml.ScalarNode {
		return yaml.NewStringRNode(template.Unknown{Kind: template.UnknownSecret, Name: name}.Placeholder()).YNode()
	}
	result := &yaml.Node{Kind: node.Kind, Tag: node.Tag}
	for key, value := range yamlfile.Fields(node) {
		result.Content = append(result.Content, key, withPlaceholders(value, strings.TrimPrefix(name+"."+key.Value, ".")))
	}
	for _, item := range yamlfile.Items(node) {
		result.Content = append(result.Content, withPlaceholders(item, name))
	}
	return result
}

// mergeDeclarations returns the environments of a base and of the layer above it. Those of the same name join their lists.
func mergeDeclarations(lower, upper tracing.Value) tracing.Value {
	if !lower.IsMap() {
		return upper
	}
	for name, above := range upper.Fields() {
		below := lower.Field(name)
		if !above.IsMap() && below.Node != nil {
			continue
		}
		joined := mergeSettings(below, above, listsAppend)
		if joined.Text("mergeStrategy") == "fallback" {
			joined = joined.With(concatenate(above.Field("values"), below.Field("values")), "values")
		}
		lower = lower.With(joined, name)
	}
	return lower
}
