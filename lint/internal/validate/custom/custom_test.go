package custom

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

const caches = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: caches.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Cache, plural: caches}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
    schema:
      openAPIV3Schema:
        description: |-
          A cache.
        type: object
        properties:
          spec:
            type: object
            required: [engine]
            x-kubernetes-validations:
            - {rule: self.replicas <= self.most, message: replicas must not pass most, fieldPath: .replicas}
            properties:
              description:
                type: string
                maxLength: 5
              engine:
                type: string
                enum: [redis, memcached]
                x-kubernetes-validations: [{rule: self == oldSelf, message: it cannot change}]
              replicas: {type: integer, default: 1}
              most: {type: integer, format: int32, default: 3}
              size: {type: string, pattern: '^\d+Gi$'}
              port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
              tags: {type: object, additionalProperties: {type: string}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              auth:
                type: object
                oneOf: [{required: [token]}, {required: [user]}]
                properties: {token: {type: string}, user: {type: string}}
              users:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string}}}
  - {name: v1alpha1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
`

// large is the same definition, long enough for its schemas to be parsed only when they are needed.
var large = strings.Replace(caches, "A cache.", strings.Repeat("A cache.\n          ", 600)+"The end.", 1)

func parse(t testing.TB, text string) []*manifest.Object {
	t.Helper()
	objects, err := manifest.Parse("all.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func cache(t testing.TB, rest string) *manifest.Object {
	t.Helper()
	return parse(t, "apiVersion: example.com/v1\nkind: Cache\nmetadata: {name: c}\n"+rest)[0]
}

// described writes each fault as "rule severity message", and a gap as its skip.
func described(result Result) string {
	var lines []string
	for _, f := range result.Faults {
		lines = append(lines, fmt.Sprintf("%s %s %s", f.Rule, cmp.Or(f.Severity, finding.Error), f.Message))
	}
	if result.Gap != nil {
		lines = append(lines, Skips([]*Gap{result.Gap})[0].Reason)
	}
	return strings.Join(lines, "\n")
}

func expect(t *testing.T, d *Definitions, request Request, want string) {
	t.Helper()
	if got := described(d.Check(t.Context(), request)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func installed(t testing.TB, text string) *Definitions {
	t.Helper()
	return NewRegistry(Sources{}).On(parse(t, text), nil)
}

const refused = "invalid-manifest error "

func TestResource(t *testing.T) {
	small, lazy := installed(t, caches), installed(t, large)
	for _, test := range []struct{ name, fields, want string }{
		{"sound, with a null and free fields", "engine: redis, size: null, free: {a: 1}, port: http", ""},
		{"a missing field, misspelt", "engnie: redis",
			"invalid-manifest warning spec.engnie is not in the CRD's schema; did you mean engine?\n" +
				refused + "spec.engine is required; is engnie meant to be it?"},
		{"a misspelt enum", "engine: Redis", refused + `spec.engine is "Redis"; did you mean redis?`},
		{"another enum", "engine: etcd", refused + `spec.engine is "etcd"; use redis or memcached`},
		{"a quoted number", `engine: redis, most: "3"`, refused + `spec.most is "3"; it must be of type integer`},
		{"a key with dots", "engine: redis, tags: {example.com/a: 1}",
			refused + `spec.tags[example.com/a] is 1; it must be of type string, so put it in quotes`},
		{"a pattern", "engine: redis, size: 1G", refused + `spec.size is "1G"; it must match '^\d+Gi$'`},
		{"a property called description", "engine: redis, description: lengthy",
			refused + `spec.description is "lengthy"; it may not be more than 5 bytes`},
		{"a repeated list key", "engine: redis, users: [{name: a}, {name: a}]",
			refused + `spec.users[1] repeats an earlier item: {"name":"a"}`},
		{"both alternatives", "engine: redis, auth: {token: a, user: b}",
			refused + "spec.auth must validate one and only one schema (oneOf). Found 2 valid alternatives"},
		{"a rule, against a default", "engine: redis, replicas: 4", refused + "spec.replicas is 4: replicas must not pass most"},
		{"the scale subresource", "engine: redis, replicas: -1",
			refused + "spec.replicas is -1; it must be a whole number from 0 to 2147483647"},
		{"a number past its format", "engine: redis, most: 5000000000", ""},
		{"placeholders", `engine: "${ENGINE}", replicas: "${N}", size: "${SIZE}Gi"`, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			request := Request{Object: cache(t, "status: {ready: 1}\nspec: {"+test.fields+"}")}
			expect(t, small, request, test.want)
			expect(t, lazy, request, test.want)
		})
	}
}

func TestTypeAndMetadata(t *testing.T) {
	d := installed(t, caches)
	for _, test := range []struct {
		path  string
		value any
		want  string
	}{
		{"apiVersion", "example.com/v1alpha1",
			refused + "apiVersion is example.com/v1alpha1, which the CRD does not serve; use example.com/v1"},
		{"kind", "Cahce", refused + "kind is Cahce, which example.com does not have; did you mean Cache?"},
		{"kind", "Queue", "no CRD was found to validate Queue of example.com; name a file that has it under crds in .speclint.yaml"},
		{"metadata", map[string]any{"generateName": "c-"}, ""},
		{"metadata", map[string]any{"name": "${NAME}", "labels": map[string]any{"a": "${A}"}}, ""},
		{"metadata", map[string]any{"name": "c", "lables": 1},
			"invalid-manifest warning metadata.lables is not in the CRD's schema; did you mean labels?"},
	} {
		expect(t, d, Request{Object: cache(t, "spec: {engine: redis}").With(manifest.Path{test.path}, test.value)}, test.want)
	}
	for path, value := range map[string]any{"name": "Upper", "labels": map[string]any{"a": 1}} {
		object := cache(t, "spec: {engine: redis}").With(manifest.Path{"metadata", path}, value)
		if got := described(d.Check(t.Context(), Request{Object: object})); !strings.HasPrefix(got, refused+"metadata."+path) {
			t.Errorf("with %s: %v, got %q", path, value, got)
		}
	}
}

func TestUpdate(t *testing.T) {
	d := installed(t, caches)
	for _, test := range []struct{ name, before, after, want string }{
		{"a transition rule", "engine: redis", "engine: memcached", `immutable-field error spec.engine is "memcached": it cannot change`},
		{"a bad value that stays", "engine: redis, size: 1G", "engine: redis, size: 1G, most: 9",
			`invalid-manifest note spec.size is "1G"; it must match '^\d+Gi$'`},
		{"a bad value that changes", "engine: redis, size: 1G", "engine: redis, size: 2G",
			refused + `spec.size is "2G"; it must match '^\d+Gi$'`},
	} {
		t.Run(test.name, func(t *testing.T) {
			expect(t, d, Request{Object: cache(t, "spec: {"+test.after+"}"), Previous: cache(t, "spec: {"+test.before+"}")}, test.want)
		})
	}
}

func TestWhichDefinitionApplies(t *testing.T) {
	strict, lenient := parse(t, caches), parse(t, strings.Replace(caches, "[redis, memcached]", "[redis, valkey]", 1))
	const byStrict = refused + `spec.engine is "valkey"; use redis or memcached`
	notCalled := func() []*manifest.Object {
		t.Error("the repository was searched for a definition that is at hand")
		return nil
	}
	for _, test := range []struct {
		name           string
		own, inventory []*manifest.Object
		sources        Sources
		want           string
	}{
		{"the environment's before the inventory's", strict, lenient, Sources{Elsewhere: notCalled}, byStrict},
		{"the inventory's before the configured", nil, strict, Sources{Configured: lenient}, byStrict},
		{"the configured before another unit's", nil, nil, Sources{Configured: strict, Units: []*manifest.Unit{{Objects: lenient}}},
			byStrict},
		{"the most lenient of several", nil, nil,
			Sources{Units: []*manifest.Unit{{Objects: strict}, {Objects: lenient}}, Elsewhere: notCalled}, ""},
		{"one that is not linted", nil, nil, Sources{Elsewhere: func() []*manifest.Object { return strict }}, byStrict},
	} {
		t.Run(test.name, func(t *testing.T) {
			expect(t, NewRegistry(test.sources).On(test.own, test.inventory), Request{Object: cache(t, "spec: {engine: valkey}")},
				test.want)
		})
	}
}

func TestDefinition(t *testing.T) {
	const schema = "spec.versions[0].schema.openAPIV3Schema.properties.spec."
	for _, test := range []struct {
		name, old, with string
		update          bool
		want            string
	}{
		{"sound", "", "", false, ""},
		{"the name", "name: caches.example", "name: cache.example", false,
			refused + `metadata.name is "cache.example.com"; it must be spec.names`},
		{"a rule on no field", "self.most", "self.least", false, refused + schema + "x-kubernetes-validations[0].rule is "},
		{"a bad default", "default: 3", "default: many", false, refused + schema + "properties.most.default is "},
		{"no type", "{type: integer, default: 1}", "{default: 1}", false, refused + schema + "properties.replicas.type is required"},
		{"an unknown field", "maxLength", "maxLenght", false,
			"invalid-manifest warning " + schema + "properties.description.maxLenght is not"},
		{"a mistyped field", "served: true", "served: 'yes'", false, refused + "spec.versions[0].served "},
		{"no storage version", "storage: true", "storage: false", false, refused + "spec.versions must have exactly one version marked"},
		{"a pattern that Go cannot compile", `^\d+Gi$`, "(?P<n>1)(?!2)", false, refused + schema + "properties.size.pattern is "},
		{"a new scope", "Namespaced", "Cluster", true, `immutable-field error spec.scope is "Cluster": field is immutable`},
		{"the stored version dropped", "name: v1\n", "name: v2\n", true, "immutable-field error spec.versions no longer has v1,"},
		{"a new field", "size:", "bulk:", true, ""},
	} {
		for _, text := range []string{caches, large} {
			t.Run(test.name, func(t *testing.T) {
				request := Request{Object: parse(t, strings.Replace(text, test.old, test.with, 1))[0]}
				if test.update {
					request.Previous = parse(t, text)[0]
				}
				got := described(installed(t, "").Check(t.Context(), request))
				if !strings.HasPrefix(got, test.want) || test.want == "" && got != "" {
					t.Errorf("got\n%s\nwant\n%s", got, test.want)
				}
			})
		}
	}
}

func TestGeneratedSchemaIsValidatedOnceItChanges(t *testing.T) {
	generated := strings.NewReplacer("example.com}", "example.com, annotations: {"+generatorAnnotation+": v1}}", "self.most", "self.least")
	request := Request{Object: parse(t, generated.Replace(large))[0]}
	expect(t, installed(t, ""), request,
		"the schemas of generated or very large CRDs are themselves validated only when --since finds them changed: caches.example.com")
	request.Changed = true
	if got := described(installed(t, "").Check(t.Context(), request)); !strings.Contains(got, "undefined field 'least'") {
		t.Errorf("got %s", got)
	}
}

// Whatever a definition and a resource hold, checking them must end without a panic.
func FuzzCheck(f *testing.F) {
	f.Add(caches, "spec: {engine: redis, users: [{name: a}], tags: {'a.b[0]': 1}}")
	f.Add(large, "spec: [1]")
	f.Add(strings.Replace(caches, "type: array", "type: object", 1), "spec: {users: [null]}")
	f.Fuzz(func(t *testing.T, definition, fields string) {
		objects, _ := manifest.Read("all.yaml", definition+"\n---\napiVersion: example.com/v1\nkind: Cache\n"+fields, manifest.Limits{})
		d := NewRegistry(Sources{}).On(objects, nil)
		for _, object := range objects {
			for _, found := range d.Check(t.Context(), Request{Object: object, Previous: object}).Faults {
				if found.Message == "" || strings.Contains(found.Message, "\n") {
					t.Errorf("the message %q is not one line", found.Message)
				}
			}
		}
	})
}

func TestResourceThatMayBeAPatch(t *testing.T) {
	const mistyped = "spec.engine is required\n" + refused + `spec.most is "many"; it must be of type integer`
	overlay := &manifest.Unit{Kind: manifest.Kustomization, Objects: []*manifest.Object{cache(t, "spec: {engine: redis}")}}
	d := NewRegistry(Sources{Configured: parse(t, caches), Units: []*manifest.Unit{overlay}}).On(nil, nil)
	request := Request{Object: cache(t, "spec: {most: many}"), Unit: &manifest.Unit{Kind: manifest.Manifests}}
	expect(t, d, request, "invalid-manifest warning "+mistyped)
	request.Unit.Release = "Application/shop"
	expect(t, d, request, refused+mistyped)
}
