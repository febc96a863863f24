package template

import (
	"context"
	"maps"
	"reflect"
	"strings"
	"sync"
	"time"

	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// A Helmfile is a request to run one of helmfile's templates. They differ from Helm's in a few functions, and in that a
// missing key is an error. See https://helmfile.readthedocs.io/en/latest/templating_funcs/.
type Helmfile struct {
	Source *trace.Source
	// Helpers hold definitions that the template may include.
	Helpers []*trace.Source
	// Values is .Values and .StateValues. EnvironmentValues is .Environment.Values, whose keys are traced as those of Values.
	Values, EnvironmentValues map[string]any
	// Environment has the other fields of .Environment, and Builtins the other fields of the top-level object.
	Environment, Builtins map[string]any
	// Incomplete is set if some values are not at hand. A missing key is then unknown, and no error.
	Incomplete bool
	Files      FileSystem
}

// A FileSystem is what a helmfile's template can read. Names are as the template gives them.
type FileSystem interface {
	// ReadFile returns nil, and no error, for a file that speclint may not read or that is made elsewhere.
	ReadFile(name string) (*trace.Source, error)
	// Stat and ReadDir report false for a path that speclint may not look at.
	Stat(name string) (isFile, isDir, known bool)
	ReadDir(name string) (entries []DirEntry, known bool, err error)
}

// A DirEntry is an item of the result of readDirEntries.
type DirEntry struct {
	Name  string
	IsDir bool
}

// A HelmfileResult is what a helmfile's template printed.
type HelmfileResult struct {
	// Output holds the text, as a string.
	Output   trace.Value
	Recorder *trace.Recorder
	// Guesses are the places where the template took a branch, or skipped a loop, on a value that is not known.
	Guesses []Guess
}

// A helmfileRun is what a run of a helmfile's template has beyond that of a chart's.
type helmfileRun struct {
	Helmfile
	scope   trace.Value
	read    map[string]*trace.Source
	guesses []Guess
}

// Run runs the template. The result has its guesses even if there is an error, which they may have caused.
func (h Helmfile) Run(ctx context.Context, budget *Budget) (result HelmfileResult, err *Error) {
	r := &run{ctx: ctx, Recorder: &trace.Recorder{}, budget: budget, templates: map[string]template{}}
	r.helmfile = &helmfileRun{Helmfile: h, read: map[string]*trace.Source{}}
	r.frame, r.fileName = frame{source: h.Source}, h.Source.Name
	defer func() {
		if cause := recover(); cause != nil {
			err = r.asError(cause)
		}
		result.Recorder, result.Guesses = r.Recorder, r.helmfile.guesses
	}()
	for _, source := range append(h.Helpers[:len(h.Helpers):len(h.Helpers)], h.Source) {
		r.spend(len(source.Text) / 8)
		parsed := parseWith(source, r.functionNames())
		if parsed.err != nil {
			return result, parsed.err
		}
		parsed.define(r.templates, tplName, source)
	}
	result.Output = r.capture(r.templates[tplName], r.enterHelmfile())
	return result, nil
}

// enterHelmfile makes the top-level object of the template.
func (r *run) enterHelmfile() trace.Value {
	h := r.helmfile
	environment := maps.Clone(h.Environment)
	environment["Values"] = h.EnvironmentValues
	top := maps.Clone(h.Builtins)
	top["Environment"], top["Values"], top["StateValues"] = environment, h.Values, h.Values
	h.scope = r.Scope(top, nil, func(name string) *trace.Source { return h.read[name] })
	r.Write(top, "StateValues", r.Field(h.Values, h.scope, []string{"Values"}, r.pos()))
	r.Write(environment, "Values", r.Field(h.EnvironmentValues, h.scope, []string{"Values"}, r.pos()))
	return h.scope
}

// helmfileTable is built on first use, as table is.
var helmfileTable struct {
	once      sync.Once
	functions map[string]*function
	names     map[string]any
}

func buildHelmfileTable() {
	all := maps.Clone(functions())
	for name := range strings.FieldsSeq("lookup toToml fromToml toYamlPretty fromYamlArray fromJsonArray") {
		delete(all, name)
	}
	all["sprigGet"] = all["get"]
	maps.Copy(all, outsideNatives())
	maps.Copy(all, map[string]*function{
		"toYaml":         {plain: toHelmfileYAML, flow: trace.Encodes},
		"fromYaml":       native(1, 1, (*run).fromHelmfileYAML),
		"setValueAtPath": native(3, 3, (*run).setValueAtPath),
		"get":            native(2, 3, (*run).getPath),
		"getOrNil": native(2, 2, func(r *run, args []trace.Value) trace.Value {
			found, _ := r.atPath(r.string(args[0]), args[1])
			return found
		}),
	})
	helmfileTable.functions, helmfileTable.names = all, map[string]any{"and": true, "or": true}
	for name := range all {
		helmfileTable.names[name] = true
	}
}

// function returns a function of the program whose template is being run.
func (r *run) function(name string) *function {
	if r.applicationSet != nil {
		applicationSetTable.once.Do(buildApplicationSetTable)
		return applicationSetTable.functions[name]
	}
	switch {
	case name == "now" && r.clockShift != 0:
		return &function{plain: func() time.Time { return now().Add(r.clockShift) }}
	case r.helm4:
		all, _ := helm4Functions()
		return all[name]
	case r.helmfile == nil:
		return functions()[name]
	}
	helmfileTable.once.Do(buildHelmfileTable)
	return helmfileTable.functions[name]
}

func (r *run) functionNames() map[string]any {
	if r.applicationSet != nil {
		applicationSetTable.once.Do(buildApplicationSetTable)
		return applicationSetTable.names
	}
	if r.helmfile == nil {
		return functionNamesOf(r.helm4)
	}
	helmfileTable.once.Do(buildHelmfileTable)
	return helmfileTable.names
}

// toHelmfileYAML keeps the last line break, which Helm's toYaml drops.
func toHelmfileYAML(data any) (string, error) {
	var text strings.Builder
	encoder := yamlv3.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(data)
	return text.String(), err
}

// fromHelmfileYAML reads any YAML, keeps integers as they are, and fails on a fault. Helm's fromYaml does none of that.
func (r *run) fromHelmfileYAML(args []trace.Value) trace.Value {
	text := r.string(args[0])
	r.spend(len(text) / 8)
	var data any
	if err := yamlv2.Unmarshal([]byte(text), &data); err != nil {
		r.blame(args[0], Broken, "fromYaml: %.500v", err)
	}
	r.produce(r.weigh(data))
	return r.Call(r.withStringKeys(data), trace.Decodes, args)
}

func (r *run) withStringKeys(data any) any {
	switch data := data.(type) {
	case map[any]any:
		table := make(map[string]any, len(data))
		for key, value := range data {
			table[r.format(key)] = r.withStringKeys(value)
		}
		return table
	case []any:
		list := make([]any, len(data))
		for i, item := range data {
			list[i] = r.withStringKeys(item)
		}
		return list
	}
	return data
}

// getPath is helmfile's get, which takes a dotted path, an optional default, and a map.
func (r *run) getPath(args []trace.Value) trace.Value {
	dotted := r.string(args[0])
	found, ok := r.atPath(dotted, args[len(args)-1])
	switch {
	case ok:
		return found
	case len(args) == 3:
		return args[1]
	case r.helmfile.Incomplete:
		return r.unknown(UnknownValue, dotted)
	}
	r.fail(Unset, "get finds no value for %.200q", dotted)
	return trace.Value{}
}

func (r *run) atPath(dotted string, from trace.Value) (trace.Value, bool) {
	if dotted == "" {
		return from, true
	}
	for key := range strings.SplitSeq(dotted, ".") {
		if r.isUnknown(from.Data) {
			return from, true
		}
		if !hasKey(from.Data, key) {
			return trace.Value{}, false
		}
		data, _ := member(from.Data, key)
		from = r.Field(data, from, []string{key}, r.pos())
	}
	return from, true
}

func hasKey(data any, key string) bool {
	v := reflect.ValueOf(data)
	return v.Kind() == reflect.Map && v.MapIndex(reflect.ValueOf(key)).IsValid()
}

func (r *run) setValueAtPath(args []trace.Value) trace.Value {
	dotted := r.string(args[0])
	last := strings.LastIndexByte(dotted, '.')
	parent, _ := r.atPath(dotted[:max(last, 0)], args[2])
	table, ok := asMap(parent.Data)
	if !ok {
		r.fail(Broken, "setValueAtPath cannot set %.200q, since its parent is not a map", dotted)
	}
	r.store(table, dotted[last+1:], unboxed(args[1]))
	return args[2]
}

// strictMember applies helmfile's rules before a key is read from data. It stops the run for a missing key, and returns
// what stands for the key's value if that is unknown.
func (r *run) strictMember(data any, names []string) (trace.Value, bool) {
	name := names[len(names)-1]
	switch {
	case r.applicationSet != nil:
		return trace.Value{}, r.missingParameter(data, names)
	case r.helmfile == nil || hasKey(data, name):
	case r.isUnknown(data):
		return trace.Value{Data: data}, true
	case reflect.ValueOf(data).Kind() != reflect.Map:
	case r.helmfile.Incomplete && !hasKey(data, "StateValues"): // the top-level object lacks nothing
		return r.unknown(UnknownValue, name), true
	default:
		r.fail(Unset, "cannot read .%.200s because it is not set", strings.Join(names, "."))
	}
	return trace.Value{}, false
}
