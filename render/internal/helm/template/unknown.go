package template

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// A helmfile's template can ask for things that speclint never uses: another program's output, a secret, or a variable of
// the process. It is given a placeholder in their place, such as ${unknown.env.TAG}, which the checks take for a value that
// is filled in later. What is computed from a placeholder is that placeholder again.

// An UnknownKind says where an unknown value would have come from.
type UnknownKind string

// The kinds of unknown value.
const (
	UnknownVariable UnknownKind = "env"
	UnknownOutput   UnknownKind = "exec"
	UnknownSecret   UnknownKind = "secret"
	UnknownFile     UnknownKind = "file"
	UnknownValue    UnknownKind = "value" // a key of a values file that is not at hand
)

// An Unknown is a value that is not known.
type Unknown struct {
	Kind UnknownKind
	Name string
	// Default is what the template falls back on if the value is empty, where that is a single word.
	Default string
}

const unknownPrefix = "${unknown."

var (
	unknownPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$\{unknown\.(\w+)\.([\w./-]*)(?::-([\w./-]+))?\}`)
	})
	notInWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\w./-]`) })
)

// Placeholder returns the text that stands for the value.
func (u Unknown) Placeholder() string {
	text := unknownPrefix + string(u.Kind) + "." + notInWord().ReplaceAllString(u.Name[:min(len(u.Name), 100)], "_")
	if u.Default != "" && len(u.Default) <= 100 && !notInWord().MatchString(u.Default) {
		text += ":-" + u.Default
	}
	return text + "}"
}

// String says what the value is, in words that can follow "without".
func (u Unknown) String() string {
	switch u.Kind {
	case UnknownVariable:
		return "the environment variable " + u.Name
	case UnknownOutput:
		return "the output of " + u.Name
	case UnknownSecret:
		return "the secret " + u.Name
	case UnknownFile:
		return "the file " + u.Name
	}
	return "the value " + u.Name
}

// FindUnknown returns the first unknown value whose placeholder is in text.
func FindUnknown(text string) (Unknown, bool) {
	if !strings.Contains(text, unknownPrefix) {
		return Unknown{}, false
	}
	match := unknownPattern().FindStringSubmatch(text)
	if match == nil {
		return Unknown{}, false
	}
	return Unknown{Kind: UnknownKind(match[1]), Name: match[2], Default: match[3]}, true
}

// WithDefaults returns text with each placeholder that has a default replaced by that default.
func WithDefaults(text string) string {
	return unknownPattern().ReplaceAllStringFunc(text, func(placeholder string) string {
		if unknown, _ := FindUnknown(placeholder); unknown.Default != "" {
			return unknown.Default
		}
		return placeholder
	})
}

// A Guess is a branch or a loop that depends on an unknown value. The value is taken to be empty.
type Guess struct {
	Unknown
	At trace.Pos
}

func (r *run) unknown(kind UnknownKind, name string) trace.Value {
	return trace.Value{Data: Unknown{Kind: kind, Name: name}.Placeholder()}
}

func (r *run) isUnknown(data any) bool {
	_, ok := r.findUnknown(data)
	return ok
}

func (r *run) findUnknown(data any) (Unknown, bool) {
	text, ok := data.(string)
	if !ok || r.helmfile == nil {
		return Unknown{}, false
	}
	r.spend(len(text) / bytesPerStep)
	return FindUnknown(text)
}

// knownOrEmpty returns the value that a branch or a loop goes by. It records a guess if v is unknown.
func (r *run) knownOrEmpty(v trace.Value) trace.Value {
	unknown, ok := r.findUnknown(v.Data)
	if !ok {
		return v
	}
	if len(r.helmfile.guesses) == 0 || r.helmfile.guesses[len(r.helmfile.guesses)-1].Unknown != unknown {
		at := r.pos()
		if at.Source.Name == "" { // a string that was given to tpl
			at = trace.Pos{Source: r.helmfile.Source}
		}
		r.helmfile.guesses = append(r.helmfile.guesses, Guess{unknown, at})
	}
	return trace.Value{}
}

// keepsPlaceholders reports whether a function's result shows each placeholder in its arguments, or does not depend on it.
func keepsPlaceholders(name string) bool {
	return slices.Contains([]string{
		"list", "dict", "include", "tpl", "required", "coalesce", "get", "getOrNil", "fromYaml", "toYaml", "toJson", "toString",
		"print", "cat", "quote", "squote", "indent", "nindent", "trim", "exec", "envExec",
	}, name)
}

// unknownResult returns the result of a call that is unknown because an argument is.
func (r *run) unknownResult(name string, args []trace.Value) (trace.Value, bool) {
	if r.helmfile == nil || keepsPlaceholders(name) {
		return trace.Value{}, false
	}
	for i, arg := range args {
		unknown, ok := r.findUnknown(arg.Data)
		isStored := i == 2 && name == "set" || i == 1 && (name == "append" || name == "prepend" || name == "setValueAtPath")
		isChoice := i == 0 && name == "default" || i < 2 && name == "ternary"
		if !ok || isStored || isChoice {
			continue
		}
		if name == "printf" && !strings.ContainsAny(strings.NewReplacer("%s", "", "%v", "").Replace(r.string(args[0])), "%") {
			return trace.Value{}, false
		}
		unknown.Default = ""
		if name == "default" {
			unknown.Default = r.format(args[0].Data)
		}
		return trace.Value{Data: unknown.Placeholder()}, true
	}
	return trace.Value{}, false
}

// outsideNatives are helmfile's functions that look beyond the template.
func outsideNatives() map[string]*function {
	named := func(kind UnknownKind, argument, least, most int) *function {
		return native(least, most, func(r *run, args []trace.Value) trace.Value { return r.unknown(kind, r.string(args[argument])) })
	}
	return map[string]*function{
		"env": named(UnknownVariable, 0, 1, 1), "requiredEnv": named(UnknownVariable, 0, 1, 1),
		"exec": named(UnknownOutput, 0, 2, many), "envExec": named(UnknownOutput, 1, 3, many),
		"fetchSecretValue": named(UnknownSecret, 0, 1, 1),
		"expandenv":        native(1, 1, (*run).expandVariables),
		// The references stay in the map, and become placeholders when the values are read.
		"expandSecretRefs": native(1, 1, func(_ *run, args []trace.Value) trace.Value { return args[0] }),

		"readFile":       native(1, 1, (*run).readFile),
		"isFile":         native(1, 1, (*run).stat),
		"isDir":          native(1, 1, (*run).stat),
		"readDir":        native(1, 1, (*run).readDir),
		"readDirEntries": native(1, 1, (*run).readDir),
	}
}

func (r *run) expandVariables(args []trace.Value) trace.Value {
	text := r.string(args[0])
	r.produce(len(text) + strings.Count(text, "$")*len(unknownPrefix+"env.}"))
	expanded := os.Expand(text, func(name string) string { return Unknown{Kind: UnknownVariable, Name: name}.Placeholder() })
	return r.Call(expanded, trace.Computes, args)
}

func (r *run) readFile(args []trace.Value) trace.Value {
	name := r.string(args[0])
	source, err := r.helmfile.Files.ReadFile(name)
	if err != nil {
		r.fail(Broken, "cannot read %.200s: %v", name, err)
	}
	if source == nil {
		return r.unknown(UnknownFile, name)
	}
	r.spend(fileSteps)
	r.produce(len(source.Text))
	r.helmfile.read[name] = source
	return r.Field(source.Text, r.helmfile.scope, []string{"Files", name}, r.pos())
}

// fileSteps is what one look at the file system costs.
const fileSteps = 100

// stat is isFile and isDir.
func (r *run) stat(args []trace.Value) trace.Value {
	name := r.string(args[0])
	r.spend(fileSteps)
	isFile, isDir, known := r.helmfile.Files.Stat(name)
	switch {
	case !known:
		return r.unknown(UnknownFile, name)
	case r.calling == "isDir":
		return trace.Value{Data: isDir}
	}
	return trace.Value{Data: isFile}
}

// readDir is readDirEntries, and readDir, which gives the paths of the files alone.
func (r *run) readDir(args []trace.Value) trace.Value {
	name := r.string(args[0])
	entries, known, err := r.helmfile.Files.ReadDir(name)
	r.spend(fileSteps + len(entries))
	switch {
	case err != nil:
		r.fail(Broken, "cannot list %.200s: %v", name, err)
	case !known:
		return r.unknown(UnknownFile, name)
	case r.calling == "readDirEntries":
		return trace.Value{Data: entries}
	}
	var files []string
	for _, entry := range entries {
		if !entry.IsDir {
			files = append(files, path.Join(name, entry.Name))
		}
	}
	return trace.Value{Data: files}
}
