package template

import (
	"context"
	"crypto/tls"
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmengine "helm.sh/helm/v3/pkg/engine"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

const sampleValues = `
name: web
count: 3
big: 12345678
half: 0.5
on: true
off: false
blank: ""
nothing: null
empty: {}
none: []
list: [b, a, null, {k: v}, [1, 2]]
text: "{{ .Values.name }}-{{ .Values.missing }}"
map: {a: 1, b: {c: two, d: [x]}, z: null, e: "", f: {}}
other: {a: 0, b: {c: three, g: 4, d: []}, z: 5, e: filled, f: {h: 1}, n: null, l: []}
awkward: ["yes", "1e3", "0x1F", "a: b", " lead", "multi\nline\n", "<&>", "é", "null", "2001-01-01", "", "- x", "#", 1.0e+21, -0.5]
`

func sample(t testing.TB) map[string]any {
	t.Helper()
	var values map[string]any
	if err := yaml.Unmarshal([]byte(strings.NewReplacer("on:", `"on":`, "off:", `"off":`, " n:", ` "n":`).Replace(sampleValues)),
		&values); err != nil {
		t.Fatal(err)
	}
	return values
}

var sampleFiles = map[string][]byte{"conf/a.txt": []byte("one\ntwo\n"), "conf/b.ini": []byte("b"), "c.txt": []byte("c")}

func sampleMetadata() *chart.Metadata {
	return &chart.Metadata{Name: "shop", Version: "1.2.3", Annotations: map[string]string{"a": "b"}}
}

func render(ctx context.Context, t testing.TB, text string, budget *Budget) (string, error) {
	t.Helper()
	source := &trace.Source{Name: "t.yaml", Text: text}
	program, err := Parse(&Chart{
		Metadata: sampleMetadata(), Templates: map[string]*trace.Source{"templates/t.yaml": source}, Files: sampleFiles,
	})
	if err != nil {
		return "", err
	}
	capabilities := &Capabilities{KubeVersion: KubeVersion{"v1.34.0", "1", "34"}, APIVersions: APIVersions{"apps/v1"}}
	result, err := program.Run(ctx, Release{Name: "rel", Namespace: "ns", Capabilities: capabilities}, sample(t), budget, nil)
	if err != nil {
		return "", err
	}
	output, _ := result.Outputs[0].Value.Data.(string)
	for offset := range min(len(output), 200) {
		result.Recorder.Follow(result.Outputs[0].Value, offset, offset+3)
	}
	return output, nil
}

func renderSmall(t testing.TB, text string) (string, error) {
	t.Helper()
	return render(t.Context(), t, text, NewBudget(1<<20, 2*time.Second))
}

func renderWithHelm(t testing.TB, text string) (string, error) {
	t.Helper()
	c := &chart.Chart{Metadata: sampleMetadata(), Templates: []*chart.File{{Name: "templates/t.yaml", Data: []byte(text)}}}
	for name, data := range sampleFiles {
		c.Files = append(c.Files, &chart.File{Name: name, Data: data})
	}
	outputs, err := helmengine.Render(c, chartutil.Values{
		"Values": chartutil.Values(sample(t)),
		"Release": map[string]any{
			"Name": "rel", "Namespace": "ns", "IsInstall": true, "IsUpgrade": false, "Revision": 1, "Service": "Helm",
		},
		"Capabilities": &chartutil.Capabilities{
			KubeVersion: chartutil.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}, APIVersions: chartutil.VersionSet{"apps/v1"},
		},
	})
	return outputs["shop/templates/t.yaml"], err
}

// accepted are templates that Helm renders, one to a line.
const accepted = `plain text
a {{- " b " -}} c {{/* comment */}}
{{ .Values.name }} {{ .Values.count }} {{ .Values.big }} {{ .Values.half }} {{ .Values.on }} {{ .Values.missing }} {{ .Values.nothing }}
{{ .Values.map }} {{ .Values.list }} {{ .Values.empty }}
{{ 1 }} {{ 1.0 }} {{ 1e3 }} {{ 0x1E }} {{ 'e' }} {{ -7 }} {{ true }} {{ 2i }} {{ kindOf 1.0 }} {{ kindOf 0xe }}
{{ (.Values.missing).a.b }} {{ $m := .Values.missing }}{{ $m.a }} {{ ((.Values.map).b).c }}
{{ if .Values.blank }}a{{ else if .Values.empty }}b{{ else if .Values.count }}c{{ end }}
{{ with .Values.none }}a{{ else with .Values.map.b }}{{ .c }}{{ $.Values.name }}{{ end }}
{{ with $x := .Values.name }}{{ $x }}{{ end }}{{ $x := 1 }}{{ if true }}{{ $x = 2 }}{{ $x := 3 }}{{ end }}{{ $x }}
{{ range $k, $v := .Values.map }}{{ $k }}={{ $v }};{{ end }} {{ range $i, $v := .Values.list }}{{ $i }}{{ . }}{{ end }}
{{ range .Values.missing }}a{{ else }}none{{ end }} {{ range $v := .Values.none }}{{ else }}{{ $v }}{{ end }}
{{ range 3 }}{{ . }}{{ end }} {{ range $i := int64 2 }}{{ kindOf $i }}{{ end }} {{ range split "." "a.b" }}{{ . }}{{ end }}
{{ range until 5 }}{{ if eq . 1 }}{{ continue }}{{ end }}{{ with . }}{{ if eq . 3 }}{{ break }}{{ end }}{{ end }}{{ . }}{{ end }}
{{ range until 2 }}{{ range list }}{{ else }}{{ break }}{{ end }}a{{ range list }}{{ else }}{{ continue }}{{ end }}b{{ end }}
{{ $k := 0 }}{{ $v := 0 }}{{ range $k, $v = .Values.map.b }}{{ end }}{{ $k }}{{ $v }}
{{ $m := dict "a" 1 }}{{ range $k, $v := $m }}{{ $_ := set $m "b" 2 }}{{ $k }}{{ end }}{{ $m }}
{{ define "a" }}[{{ . }}{{ $ }}]{{ end }}{{ template "a" 1 }}{{ template "a" }}{{ include "a" .Values.missing | len }}
{{ block "b" .Values.name }}{{ . }}{{ end }}{{ include "b" "x" | upper }}
{{ tpl .Values.text . }}|{{ tpl "" . }}|{{ tpl "<no value>" . }}|{{ tpl "{{ tpl .Values.text . }}" . | len }}
{{ define "a" }}old{{ end }}{{ tpl "{{ define \"a\" }}new{{ end }}{{ include \"a\" . }}" . }}{{ include "a" . }}
{{ and 1 0 (fail "no") }} {{ or "" .Values.missing "x" (fail "no") }} {{ 2 | and 1 }} {{ or .Values.missing }} {{ not .Values.missing }}
{{ eq 1 2 1 }} {{ eq "a" "b" }} {{ eq .Values.missing "a" }} {{ eq .Values.missing nil }} {{ ne .Values.on true }} {{ eq (int64 1) 1 }}
{{ lt 1 2 }} {{ le 2 2 }} {{ gt .Values.count 2.0 }} {{ ge "a" "b" }} {{ eq .Values.map nil }} {{ eq (index "a" 0) 97 }}
{{ len .Values.list }} {{ len "é" }} {{ index .Values.list 3 "k" }} {{ index .Values "map" "nope" }}
{{ index .Chart.Annotations "x" | quote }}
{{ printf "%s %v %d %5.2f %q" "a" .Values.map 3 .Values.half .Values.missing }} {{ print 1 2 "a" }} {{ println }} {{ html "<" }}
{{ urlquery "a b" }} {{ js "'" }}
{{ default "d" .Values.blank }} {{ .Values.count | default 1 }} {{ default "d" }} {{ coalesce .Values.missing 0 }}
{{ ternary 1 2 .Values.off }} {{ empty .Values.empty }} {{ empty .Chart }}
{{ dict "a" 1 2 3 "odd" }} {{ dict nil .Values.missing }} {{ get .Values.map "nope" | quote }} {{ dig "b" "c" "x" .Values.map }}
{{ dig "q" "c" "x" .Values.map }} {{ dig "name" "" .Values.AsMap }}
{{ merge .Values.map .Values.other | toJson }}
{{ mergeOverwrite .Values.map .Values.other | toJson }}
{{ merge .Values.other .Values.map | toJson }} {{ .Values.map }}
{{ mustMergeOverwrite (dict) .Values.other .Values.map | toJson }} {{ .Values.other }}
{{ merge (.Values.missing) .Values.map }} {{ merge (dict "b" "scalar" "a" (dict "x" 1)) .Values.map }}
{{ mergeOverwrite (dict "b" (list 1) "a" (dict "x" 1)) .Values.map }}
{{ (merge (dict "Values" (dict "name" "mine")) .).Values.count }} {{ (merge (dict) . .).Release.Name }}
{{ merge (dict "a" (dict "q" 1)) (dict "a" .Chart.Annotations) }}
{{ $c := deepCopy . }}{{ $_ := set $c.Values.map.b "c" 1 }}{{ .Values.map.b.c }} {{ $c.Chart.Name }} {{ $c.Files.Get "c.txt" }}
{{ typeOf (deepCopy .).Values }}
{{ hasKey (.Values.missing) "a" }} {{ hasKey .Values "name" }} {{ omit .Values.map "a" }} {{ keys .Values.map | sortAlpha }}
{{ typeIs "float64" .Values.count }} {{ kindIs "invalid" .Values.missing }}
{{ toYaml .Values }}
{{ toYaml .Values.missing }} {{ toYaml .Values.name }} {{ toYaml .Values.big }} {{ toYaml (list 1 (int64 2) 2.5) }}
{{ toYaml .Chart.Annotations }} {{ toYaml (splitList "," "a,1") }}
{{ toYaml (dict "a10" 1 "a9" 2 "B" 3 "1" 4 "true" 5 "a b" (repeat 30 "word ")) }} {{ toYaml (lookup "v1" "Secret" "a" "b") }}
{{ toYaml .Chart }}
{{ toYamlPretty .Values.map }} {{ toJson .Values.awkward }} {{ toToml .Values.other.b }} {{ toPrettyJson .Values.map.b }}
{{ toYaml .Values | fromYaml | toJson }} {{ fromYaml "a: &x {on: 010, 1: 1.0, d: 2001-01-01}\nb: *x\nc: {<<: *x}" | toJson }}
{{ fromYaml "- a" }} {{ fromYaml "a: [" }} {{ fromYaml "" }} {{ fromYaml "null" | toJson }} {{ fromYamlArray "[1, a]" }}
{{ fromYamlArray "a: 1" }} {{ fromYaml "a: .inf" }}
{{ fromJson "{\"a\": 1}" }} {{ fromJson "[" }} {{ fromJsonArray "[1]" }} {{ fromToml "a = 1" }}
{{ .Files.Get "conf/a.txt" }} {{ .Files.Get "nope" }} {{ .Files.Lines "conf/a.txt" }} {{ "c.txt" | .Files.GetBytes }}
{{ (.Files.Glob "conf/*").AsConfig }} {{ (.Files.Glob "**.txt").AsSecrets }}
{{ range $name, $data := .Files.Glob "conf/**" }}{{ $name }}{{ toString $data }}{{ end }}
{{ .Chart.Name }} {{ .Chart.IsRoot }} {{ .Chart.Annotations.nope }} {{ .Release.Name }} {{ .Release.Revision }} {{ .Template.Name }}
{{ .Template.BasePath }} {{ .Subcharts }}
{{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.GitVersion }} {{ .Capabilities.APIVersions.Has "apps/v1" }}
{{ has "x" .Capabilities.APIVersions }}
{{ (semver "1.2.3").Minor }} {{ semver "1.2.3" }} {{ (semver "1.2.3").Compare (semver "1.3.0") }}
{{ semverCompare ">=1.20-0" .Capabilities.KubeVersion.Version }}
{{ (.Values.Table "map.b").c }} {{ .Values.PathValue "map.b.c" }} {{ .Values.YAML | len }}
{{ round 1.256 2 1 }} {{ trunc 2.0 "abc" }} {{ nindent 2 "a\nb" }} {{ quote .Values.missing 1 }} {{ required "m" 0 }}
{{ getHostByName "localhost" }} {{ slice (list 1 2 3) 1 }}
{{ seq 3 }} {{ untilStep 0 10 4 }} {{ regexReplaceAll "a{2}" "aab" "x" }} {{ uniq (list 1 1) }}
{{ encryptAES "k" "secret" | decryptAES "k" }} {{ toDate "2006" "2020" | date "06" }}`

// refused are templates that Helm does not render.
const refused = `{{ .Values.missing.a }}
{{ .Values.name.a }}
{{ .Chart.Nope }}
{{ range .Values.list }}{{ if not (kindIs "string" .) }}{{ .a }}{{ break }}{{ end }}{{ end }}
{{ hasKey .Values.missing "a" }}
{{ .Values.missing | upper }}
{{ upper 1 }}
{{ indent .Values.count "a" }}
{{ trunc 1.5 "a" }}
{{ upper }}
{{ upper "a" "b" }}
{{ .Values.name 1 }}
{{ 1 | .Values.name }}
{{ nil }}
{{ eq .Values.count 3 }}
{{ gt .Values.missing 1 }}
{{ eq .Values.map .Values.map }}
{{ lt true false }}
{{ len .Values.missing }}
{{ len 1 }}
{{ index .Values.missing "a" }}
{{ index .Values.list 9 }}
{{ index .Values.list "a" }}
{{ index .Values "missing" "a" }}
{{ range "text" }}{{ end }}
{{ range $i, $n := 2 }}{{ end }}
{{ dig "missing" 1 "" .Values.map }}
{{ range .Values.count }}{{ end }}
{{ ternary 1 2 "yes" }}
{{ dig "name" "" .Values }}
{{ dig "name" "x" "" .Values.AsMap }}
{{ set (.Values.missing) "a" 1 }}
{{ merge .Values.map .Values.missing }}
{{ deepCopy .Values.missing }}
{{ div 1 0 }}
{{ required "m" .Values.blank }}
{{ fail "m" }}
{{ include "nope" . }}
{{ template "nope" }}
{{ tpl "{{ if }}" . }}
{{ tpl .Values.missing . }}
{{ tpl "{{ define \"a\" }}x{{ end }}" . }}{{ include "a" . }}
{{ env "HOME" }}
{{ expandenv "$HOME" }}
{{ call .Values.name }}
{{ now.Clock }}
{{ 99999999999999999999 }}
{{ if true }}`

func TestTemplatesRenderAsInHelm(t *testing.T) {
	for text := range strings.SplitSeq(accepted, "\n") {
		want, err := renderWithHelm(t, text)
		if err != nil {
			t.Errorf("%s\nHelm says %v", text, err)
		} else if got, err := renderSmall(t, text); err != nil || got != want {
			t.Errorf("%s\n got %q, %v\nwant %q", text, got, err, want)
		}
	}
}

func TestTemplatesFailAsInHelm(t *testing.T) {
	for text := range strings.SplitSeq(refused, "\n") {
		_, helms := renderWithHelm(t, text)
		if _, ours := renderSmall(t, text); ours == nil || helms == nil {
			t.Errorf("%s\nwe say %v, and Helm says %v", text, ours, helms)
		}
	}
}

func TestChanceAndTimeAreFixedAndWellFormed(t *testing.T) {
	for text, form := range map[string]string{
		`{{ randAlphaNum 12 }} {{ randAlpha 3 }} {{ randNumeric 4 }} {{ randAscii 2 }}`: `^[a-z]\w{11} [a-zA-Z]{3} [1-9]\d{3} \w\w$`,
		`{{ ne (randAlphaNum 8) (randAlphaNum 8) }} {{ randInt 5 6 }}`:                  `^true 5$`,
		`{{ randBytes 6 | b64dec | len }} {{ shuffle "abc" | len }}`:                    `^6 3$`,
		`{{ uuidv4 }}`: `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}$`,
		`{{ now | date "2006-01-02 15:04 MST" }} {{ date "2006" "" }} {{ ago now }} {{ durationRound now }}`: `^2026-01-01 ` +
			`00:00 UTC 2026 0s 0s$`,
		`{{ htpasswd "me" "secret" }}`:                      `^me:\$2a\$10\$[./A-Za-z0-9]{53}$`,
		`{{ encryptAES "key" "text" }}`:                     `^[A-Za-z0-9+/]{43}=$`,
		`{{ keys .Values.map }} {{ values .Values.map.b }}`: `^\[a b e f z\] \[two \[x\]\]$`,
	} {
		first, err := renderSmall(t, text)
		if second, _ := renderSmall(t, text); err != nil || first != second || !regexp.MustCompile(form).MatchString(first) {
			t.Errorf("%s gave %q, %v, and then %q; want %s twice", text, first, err, second, form)
		}
	}
}

func TestCertificatesMatchTheirKeys(t *testing.T) {
	output, err := renderSmall(t, `{{ $ca := genCAWithKey "ca" 1 (genPrivateKey "rsa") }}{{ $ca = buildCustomCert (b64enc `+
		`$ca.Cert) (b64enc $ca.Key) }}`+
		`{{ with genSignedCert "web" nil (list "web") 365 $ca }}{{ .Cert }}|{{ .Key }}{{ end }}`)
	if err != nil {
		t.Fatal(err)
	}
	cert, key, _ := strings.Cut(output, "|")
	if _, err := tls.X509KeyPair([]byte(cert), []byte(key)); err != nil {
		t.Error(err)
	}
}

func TestRunawayTemplatesAreRefused(t *testing.T) {
	const (
		output, work, nesting = "render output limit of 1 MiB", "render time limit of 2s", "limit of 200 deep"
		cycle                 = `{{ $d := dict }}{{ $_ := set $d "d" $d }}`
		laughs                = `{{ $l := list "ha" }}{{ range 60 }}{{ $l = list $l $l }}{{ end }}`
		kilobytes             = `(repeat 50000 "a")`
	)
	for name, test := range map[string]struct{ text, limit string }{
		"include of itself":  {`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, "limit of 1000 deep"},
		"template of itself": {`{{ define "a" }}{{ template "a" . }}{{ end }}{{ template "a" . }}`, "limit of 1000 deep"},
		"tpl of itself":      {`{{ $t := "{{ tpl . . }}" }}{{ tpl $t $t }}`, "limit of 1000 deep"},
		"deep blocks": {
			`{{ define "a" }}` + strings.Repeat("{{ if 1 }}", 99) + `{{ template "a" }}` + strings.Repeat("{{ end }}", 100) +
				`{{ template "a" }}`, "limit of 20000 deep",
		},
		"too many actions": {strings.Repeat("{{ if 1 }}", 50001), "limit is 50000"},
		"includes that fork": {
			`{{ define "a" }}{{ if . }}{{ template "a" (sub . 1) }}{{ template "a" (sub . 1) }}{{ end }}{{ end }}{{ template "a" 99 }}`,
			work,
		},
		"silent loop":         {`{{ range 9000000000000 }}{{ end }}`, work},
		"printing loop":       {`{{ range 9000000000000 }}0123456789{{ end }}`, output},
		"doubling string":     {`{{ $s := "a" }}{{ range 99 }}{{ $s = cat $s $s }}{{ end }}`, output},
		"doubling list":       {`{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}`, output},
		"until":               {`{{ until 9000000000000 }}`, output},
		"untilStep":           {`{{ untilStep 0 -9000000000000 -1 }}`, output},
		"untilStep wrapping":  {`{{ untilStep 9223372036854775806 9223372036854775807 2 }}`, output},
		"seq":                 {`{{ seq 1 1 9000000000000 }}`, output},
		"repeat":              {`{{ repeat 9000000000000 "a" }}`, output},
		"indent":              {`{{ nindent 9000000000000 "a" }}`, output},
		"randAlpha":           {`{{ randAlpha 9000000000000 }}`, output},
		"replace":             {`{{ replace "" ` + kilobytes + kilobytes + ` }}`, output},
		"join":                {`{{ join ` + kilobytes + ` (until 9000) }}`, output},
		"wrapWith":            {`{{ wrapWith 1 ` + kilobytes + kilobytes + ` }}`, output},
		"regexReplaceAll":     {`{{ regexReplaceAll "a" ` + kilobytes + kilobytes + ` }}`, output},
		"slow pattern":        {`{{ regexMatch (repeat 99 "a{1000}") ` + kilobytes + ` }}`, work},
		"printf width":        {`{{ printf (repeat 9000 "%999999[1]d") 1 }}`, output},
		"printf of a list":    {`{{ printf "%99999d" (until 9000) }}`, output},
		"uniq":                {`{{ uniq (until 20000) }}`, work},
		"derivePassword":      {`{{ range 260000 }}{{ end }}{{ derivePassword 1 "long" "a" "b" "c" }}`, work},
		"printed cycle":       {cycle + `{{ $d }}`, nesting},
		"quoted cycle":        {cycle + `{{ quote $d }}`, nesting},
		"cycle as a key":      {cycle + `{{ dict $d 1 }}`, nesting},
		"cycle as a number":   {cycle + `{{ int $d }}`, nesting},
		"copied cycle":        {cycle + `{{ deepCopy $d }}`, nesting},
		"merged cycles":       {cycle + `{{ $e := dict }}{{ $_ := set $e "d" $e }}{{ $_ := merge $d $e }}`, nesting},
		"cycle in the values": {`{{ $_ := set .Values "v" .Values }}{{ .Values.YAML }}`, output},
		"laughs as YAML":      {laughs + `{{ toYaml $l }}`, output},
		"laughs copied":       {laughs + `{{ $_ := deepCopy $l }}`, output},
		"aliases":             {`{{ $_ := fromYaml (print "a: &a " ` + kilobytes + ` "\nb: [" (repeat 99 "*a,") "]") }}`, output},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := renderSmall(t, strings.ReplaceAll(test.text, ")(", ") ("))
			if cause, ok := errors.AsType[*Error](err); !ok || cause.Cause != OverLimit || !strings.Contains(cause.Message, test.limit) {
				t.Errorf("got %v, want an error that names the %s", err, test.limit)
			}
		})
	}
}

func TestCancellingStopsARun(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := render(ctx, t, `{{ range 9000000000000 }}{{ end }}`, NewBudget(1<<20, 1000*time.Hour)); !errors.Is(err,
		context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

// FuzzTemplates holds the engine against Helm's, and traces what it prints.
func FuzzTemplates(f *testing.F) {
	for text := range strings.SplitSeq(accepted+"\n"+refused, "\n") {
		f.Add(text)
	}
	// Chance, time and the order of a map differ by design, as does how the built-in objects look from inside.
	differs := regexp.MustCompile(`rand|uuid|now|ago|[dD]ate|gen|crypt|passwd|shuffle|keys|values|Capabilities|Chart|Files|%|[ ` +
		`({|](\.|\$)[^\w]`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := render(t.Context(), t, text, NewBudget(1<<16, time.Second/20))
		if cause, ok := errors.AsType[*Error](err); ok && cause.Cause == OverLimit || differs.MatchString(text) {
			return
		}
		if want, helms := renderWithHelm(t, text); helms == nil && (err != nil || got != want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}
