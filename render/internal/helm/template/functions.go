package template

import (
	"fmt"
	"path"
	"strings"
	"sync"
	gotemplate "text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// The table of functions is built on first use. It is not a sync.OnceValue, because its functions refer to it.
var table struct {
	once      sync.Once
	functions map[string]*function
	names     map[string]any
}

func functions() map[string]*function {
	table.once.Do(buildTable)
	return table.functions
}

// functionNames returns the functions in the form that the parser wants.
func functionNames() map[string]any {
	table.once.Do(buildTable)
	return table.names
}

func buildTable() {
	all := map[string]*function{}
	groups := []map[string]any{
		sprig.GenericFuncMap(), standardFunctions(), typeFunctions("chartutil.Values"), encodingFunctions(), fixedFunctions(),
	}
	for _, group := range groups {
		for name, plain := range group {
			all[name] = &function{plain: plain}
		}
	}
	delete(all, "env")
	delete(all, "expandenv")
	annotate(all)
	for _, group := range []map[string]*function{builtinNatives(), selectingNatives(), mapNatives(), randomNatives(), decodingNatives()} {
		for name, f := range group {
			all[name] = f
		}
	}
	table.functions, table.names = all, map[string]any{"and": true, "or": true}
	for name := range all {
		table.names[name] = true
	}
}

func native(least, most int, f func(*run, []trace.Value) trace.Value) *function {
	return &function{native: f, least: least, most: most}
}

// standardFunctions are Go's and Helm's own, and Sprig's where those would look outside the chart.
func standardFunctions() map[string]any {
	return map[string]any{
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": gotemplate.HTMLEscaper, "js": gotemplate.JSEscaper, "urlquery": gotemplate.URLQueryEscaper,

		"lookup":        func(_, _, _, _ string) map[string]any { return map[string]any{} },
		"getHostByName": func(string) string { return "" },
		"osBase":        path.Base, "osClean": path.Clean, "osDir": path.Dir, "osExt": path.Ext, "osIsAbs": path.IsAbs,

		"keys": sortedKeys, "values": sortedValues,
	}
}

// annotate says how the plain functions are traced and guarded. An entry for a function such as merge also covers mustMerge.
func annotate(all map[string]*function) {
	each := func(names string, set func(*function)) {
		for name := range strings.FieldsSeq(names) {
			set(all[name])
			if must, ok := all["must"+strings.ToUpper(name[:1])+name[1:]]; ok {
				set(must)
			}
		}
	}
	for flow, names := range map[trace.Flow]string{
		trace.Opaque:    "sha1sum sha256sum sha512sum adler32sum hasKey kindIs typeIs contains hasPrefix hasSuffix semverCompare",
		trace.Respells:  "indent nindent trim quote squote toString int int64 float64",
		trace.Copies:    "omit pick",
		trace.Encodes:   "toYaml toYamlPretty toJson toPrettyJson toRawJson",
		trace.Decodes:   "fromJson fromJsonArray",
		trace.Lists:     "list tuple",
		trace.Regroups:  "append push prepend concat compact uniq without rest initial reverse slice sortAlpha pluck values",
		trace.PicksItem: "first last",
	} {
		each(names, func(f *function) { f.flow = flow })
	}
	each("list tuple append push prepend concat compact rest initial reverse first last omit pick pluck keys values "+
		"hasKey unset all any kindIs kindOf typeIs typeIsLike typeOf", func(f *function) { f.shallow = true })
	for names, guard := range map[string]func(*run, []trace.Value){
		"repeat join":                    guardProduct(0, 1),
		"wrapWith":                       guardProduct(1, 2),
		"trimAll trimall":                guardCutset,
		"indent nindent":                 guardIndent,
		"replace":                        guardReplace,
		"split splitn splitList":         guardSplit,
		"until untilStep":                guardSequence(2, 1),
		"seq":                            guardSequence(1, 2),
		"printf":                         guardPrintf,
		"uniq without":                   guardPairwise,
		"derivePassword buildCustomCert": guardSlow,
		"regexMatch regexFind regexFindAll regexSplit regexReplaceAll regexReplaceAllLiteral": guardRegexp,
	} {
		each(names, func(f *function) { f.guard = guard })
	}
}
