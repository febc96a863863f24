package template

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	gotemplate "text/template"
	_ "unsafe" // for go:linkname
)

var generatedTemplates = flag.Int("templates", 500, "how many templates to generate and hold against Helm's engine")

// helmFunctions returns the functions that Helm's engine gives a template, which it does not export.
//
//go:linkname helmFunctions helm.sh/helm/v3/pkg/engine.funcMap
func helmFunctions() gotemplate.FuncMap

// goFunctions are those that text/template documents as predefined.
const goFunctions = "and call eq ge gt html index js le len lt ne not or print printf println slice urlquery"

// helmNames returns the name of every function that a template can call in Helm.
func helmNames() []string {
	names := slices.AppendSeq(strings.Fields(goFunctions), maps.Keys(helmFunctions()))
	slices.Sort(names)
	return slices.Compact(names)
}

func TestTheFunctionsAreHelms(t *testing.T) {
	for _, name := range helmNames() {
		if functionNames()[name] == nil {
			t.Errorf("Helm has the function %s, and we do not", name)
		}
	}
	for name := range functionNames() {
		if !slices.Contains(helmNames(), name) {
			t.Errorf("we have the function %s, and Helm does not", name)
		}
	}
}

// A generator writes templates that parse, and that mix every kind of value with every function of Helm's and control structure.
type generator struct {
	*rand.Rand
	// own are the functions that the engine implements, and borrowed those that it calls.
	own, borrowed []string
	helms         gotemplate.FuncMap
}

func newGenerator() *generator {
	// Chance, time and the order of a map differ by design.
	differs := regexp.MustCompile(`^(rand|gen|uuid|now|ago|.*[dD]ate|durationRound|.*crypt|htpasswd|derivePassword|` +
		`buildCustomCert|shuffle|keys|values)`)
	g := &generator{Rand: rand.New(rand.NewPCG(1, 2)), helms: helmFunctions()}
	for _, name := range helmNames() {
		switch {
		case differs.MatchString(name):
		case functions()[name] == nil || functions()[name].native != nil:
			g.own = append(g.own, name)
		default:
			g.borrowed = append(g.borrowed, name)
		}
	}
	return g
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// operand returns something that is likely to have a kind.
func (g *generator) operand(kind reflect.Kind, depth int) string {
	if g.IntN(8) == 0 || kind == reflect.Interface {
		kind = []reflect.Kind{reflect.String, reflect.Int, reflect.Float64, reflect.Bool, reflect.Map, reflect.Slice,
			reflect.Invalid}[g.IntN(7)]
	}
	if depth > 0 && g.IntN(5) == 0 {
		return "(" + g.call(depth-1) + ")" + g.pick("", "", "", "", ".b")
	}
	switch kind {
	case reflect.String:
		return g.pick(`"a"`, `"b"`, `"z"`, `"e"`, `""`, `"show"`, `"%v"`, `"1.2.3"`, `"a: [1, {b: 2}]"`, ".Values.name", ".Values.blank",
			".Values.text", ".Chart.Name")
	case reflect.Int:
		return g.pick("0", "1", "2", "-1", "'a'", "(int64 1)", "(add 1 1)", ".Release.Revision")
	case reflect.Float64:
		return g.pick("0.0", "1.0", "1.5", ".Values.count", ".Values.big", ".Values.half")
	case reflect.Bool:
		return g.pick("true", "false", ".Values.on", ".Values.off")
	case reflect.Map:
		return g.pick(".Values.map", ".Values.other", ".Values.empty", ".Values.map.b", "$m", "$m", "(dict)", "(.Values.missing)",
			".Chart.Annotations",
			`(dict "a" false "b" (dict "c" nil "d" (list)) "e" 0 "f" "" "z" (dict))`,
			`(dict "a" (dict) "b" nil "e" (list 1) "f" (dict "h" false))`, ".Values")
	case reflect.Slice:
		return g.pick(".Values.list", ".Values.none", ".Values.awkward", "(list)", "(list 1 2)", `(splitList "," "b,a")`, "(until 2)",
			"(list $m nil)")
	}
	return g.pick("nil", ".Values.missing", ".Values.nothing", ".Values.map.z", "$v", "$v", "$v.b", `(index .Values "missing")`)
}

// parameters returns the kinds that a function takes, or one way of calling it.
func (g *generator) parameters(name string) []reflect.Kind {
	const text, table, anything = reflect.String, reflect.Map, reflect.Interface
	f := g.helms[name]
	var kinds []reflect.Kind
	switch {
	case strings.Contains(strings.ToLower(name), "merge"):
		return slices.Repeat([]reflect.Kind{table}, 1+g.IntN(3))
	case name == "get", name == "index":
		return []reflect.Kind{table, text}
	case name == "set":
		return []reflect.Kind{table, text, anything}
	case name == "dig":
		return append(slices.Repeat([]reflect.Kind{text}, 1+g.IntN(2)), anything, table)
	case name == "include", name == "tpl":
		return []reflect.Kind{text, anything}
	case name == "not", name == "len":
		return []reflect.Kind{anything}
	case f == nil && len(name) == 2 && name != "or": // a comparison
		return []reflect.Kind{anything, anything}
	case f == nil:
		return slices.Repeat([]reflect.Kind{anything}, 1+g.IntN(3))
	}
	signature := reflect.TypeOf(f)
	for parameter := range signature.Ins() {
		kinds = append(kinds, parameter.Kind())
	}
	if last := len(kinds) - 1; signature.IsVariadic() {
		kinds = append(kinds[:last], slices.Repeat([]reflect.Kind{signature.In(last).Elem().Kind()}, g.IntN(3))...)
	}
	return kinds
}

func (g *generator) call(depth int) string {
	name := g.pick(g.pick(g.own...), g.pick(g.borrowed...))
	words := []string{name}
	for _, kind := range g.parameters(name) {
		words = append(words, g.operand(kind, depth))
	}
	if last := len(words) - 1; last > 0 && g.IntN(4) == 0 {
		return words[last] + " | " + strings.Join(words[:last], " ")
	}
	return strings.Join(words, " ")
}

// template returns one that also prints the maps that it may have changed.
func (g *generator) template() string {
	body := g.pick(
		`{{ %s }}`, `{{ %s }}`, `{{ %s | toJson }}`, `{{ %s | toYaml }}`, `{{ $x := %s }}{{ kindOf $x }} {{ $x }}`,
		`{{ template "show" %s }}`,
		`{{ if %s }}yes{{ else }}no{{ end }}`, `{{ with %s }}{{ . }}{{ else }}no{{ end }}`,
		`{{ range $k, $x := %s }}{{ $k }}={{ $x }} {{ kindOf $x }};{{ else }}none{{ end }}`, `{{ range %s }}{{ .k }}{{ end }}`)
	return `{{ define "show" }}{{ kindOf . }} {{ . }}{{ end }}{{ $m := deepCopy .Values.other }}{{ $v := "" }}` +
		fmt.Sprintf(`{{ $v = or %s }}`, g.operand(reflect.Interface, 0)) + fmt.Sprintf(body, g.call(2)) + ` {{ $m }} {{ .Values }}`
}

func TestGeneratedTemplatesAgreeWithHelm(t *testing.T) {
	g, rendered := newGenerator(), 0
	for range *generatedTemplates {
		text := g.template()
		got, ours := renderSmall(t, text)
		if cause, ok := errors.AsType[*Error](ours); ok && cause.Cause == OverLimit { // Helm would never return
			continue
		}
		want, helms := renderWithHelm(t, text)
		if (ours == nil) != (helms == nil) || got != want {
			t.Errorf("%s\n got %q, %v\nwant %q, %v", text, got, ours, want, helms)
		} else if ours == nil {
			rendered++
		}
	}
	t.Logf("both rendered %d of %d templates", rendered, *generatedTemplates)
	if rendered < *generatedTemplates/3 {
		t.Error("too few of the templates render for them to show much")
	}
}
