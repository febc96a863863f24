package operator

import (
	"regexp"
	"strings"
	"testing"

	"github.com/speclint/speclint/internal/podmap"
	"github.com/speclint/speclint/render/manifest"
)

func TestBuiltInMappingsAreValidAndNameTheirVersion(t *testing.T) {
	for _, file := range builtinFiles() {
		title, _, _ := strings.Cut(string(file.text), "\n")
		for _, kind := range file.kinds() {
			if err := Check(&kind); err != nil {
				t.Errorf("%s: %v", kind.Kind, err)
			}
			if Find(nil, kind.Group, kind.Kind) == nil {
				t.Errorf("%s is not found in %s", kind.Kind, kind.Group)
			}
			if !kind.NoPods && !regexp.MustCompile(`\d+\.\d+\.\d+`).MatchString(title) {
				t.Errorf("the file of %s starts with no version: %s", kind.Kind, title)
			}
		}
	}
}

func TestBadMappings(t *testing.T) {
	for want, pods := range map[string]podmap.Pods{
		`it cannot be like "Set"`:            {Like: "Set"},
		"not valid CEL":                      {Replicas: "${1 +}"},
		"ends with its }":                    {Name: "a-${spec.name"},
		"a constant must come last":          {Replicas: "1 | spec.size"},
		"a path is missing":                  {Replicas: "spec.size |"},
		"write it as Kind/name":              {Owner: "web"},
		`the field "image" cannot be mapped`: {Fields: map[string]string{"image": "spec.image"}},
		"a claim needs a name":               {Claims: []podmap.Claim{{}}},
	} {
		if err := Check(&podmap.Kind{Kind: "Queue", Pods: pods}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{
		"spec.size | 1", `metadata.annotations["a.io/b"]`, "${spec.size * 2}", "a-${spec.list[0]}-${'}'}", "${", "${}", "${self}", "|",
		"${spec.list.map(x, {'a': x})}", "${1 / 0}", "spec.list.9", "'",
	} {
		f.Add(seed)
	}
	objects, err := manifest.Parse("a.yaml",
		[]byte("{apiVersion: a.io/v1, kind: A, metadata: {name: a}, spec: {size: 2, list: [1, null, {}]}}"))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		kind := &podmap.Kind{Kind: "A", Pods: podmap.Pods{
			Let: map[string]string{"self": text}, Name: text, At: text, Replicas: text, Template: text, Resources: text,
			Fields: map[string]string{"containers": text},
		}}
		for _, group := range Groups(kind, objects[0], "default", nil) {
			if group.Problem == nil && Check(kind) != nil {
				t.Errorf("Check refuses %q, but it is evaluated with no problem", text)
			}
			group.Pod.Node()
		}
	})
}
