//go:build conformance

package languages

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// A kyvernoSuite is a kyverno-test.yaml of github.com/kyverno/policies.
type kyvernoSuite struct {
	Policies, Resources []string
	Context, Variables  string
	Results             []struct {
		Policy, Kind, Result string
		Resources            []string
	}
}

// kyvernoExceptions has the suites that do not give their expected results, with the reason.
var kyvernoExceptions = map[string]string{
	"allowed-base-images":       "not run: it reads images from a registry",
	"block-images-with-volumes": "not run: it reads images from a registry",
	"block-stale-images":        "not run: it reads images from a registry, and the clock",
	"check-nvidia-gpu":          "not run: it reads images from a registry",
	"check-hpa-exists":          "not run: it lists the cluster's objects",
	"limit-configmap-for-sa":    "not run: it depends on who applies the object",
}

var kyvernoCheckout = flag.String("kyverno", "", "a checkout of github.com/kyverno/policies")

// TestKyvernoLibrary runs the suites in the *-vpol folders of Kyverno's library.
func TestKyvernoLibrary(t *testing.T) {
	root := *kyvernoCheckout
	if root == "" {
		t.Skip("name a checkout of github.com/kyverno/policies with -kyverno")
	}
	suites, err := doublestar.Glob(os.DirFS(root), "*-vpol/**/.kyverno-test/kyverno-test.yaml")
	if err != nil || len(suites) == 0 {
		t.Fatalf("found %d suites: %v", len(suites), err)
	}
	var results, agreed, suitesAgreed int
	for _, file := range suites {
		name := path.Base(path.Dir(path.Dir(file)))
		total, differences := runKyvernoSuite(t, filepath.Join(root, file))
		results, agreed = results+total, agreed+total-len(differences)
		switch reason, excepted := kyvernoExceptions[name]; {
		case len(differences) == 0 && excepted:
			t.Errorf("%s agrees now; take it out of the exceptions", name)
		case len(differences) == 0:
			suitesAgreed++
		case excepted:
			t.Logf("%s: %d of %d differ: %s", name, len(differences), total, reason)
		default:
			t.Errorf("%s:\n\t%s", file, strings.Join(differences, "\n\t"))
		}
	}
	t.Logf("%d of %d results agree, and so do all those of %d of %d suites", agreed, results, suitesAgreed, len(suites))
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// runKyvernoSuite returns how many results a suite expects, and describes those that speclint does not give.
func runKyvernoSuite(t *testing.T, file string) (total int, differences []string) {
	t.Helper()
	var suite kyvernoSuite
	if err := sigsyaml.Unmarshal(readFile(t, file), &suite); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Dir(file)
	e := mustLoad(t, policy.Options{
		Dir: dir, Paths: suite.Policies, Preset: catalog.None, Rules: map[string]catalog.Setting{fault.AdmissionDenied: {}},
	})
	var all []*manifest.Object
	for _, name := range suite.Resources {
		read, _ := manifest.Read(name, string(readFile(t, filepath.Join(dir, name))), manifest.Limits{})
		all = append(all, read...)
	}
	inventory := &cluster.Cluster{Admission: slices.Concat(
		listedObjects(t, dir, suite.Context, "spec", "resources"), listedObjects(t, dir, suite.Variables, "namespaces"),
	)}
	policies := objects(t, string(readFile(t, filepath.Join(dir, suite.Policies[0]))))
	for _, expected := range suite.Results {
		if !slices.ContainsFunc(policies, func(p *manifest.Object) bool { return p.Name == expected.Policy }) {
			t.Logf("%s: %d results are for %s, which is not among its policies", policies[0].Name, len(expected.Resources), expected.Policy)
			continue
		}
		for _, name := range expected.Resources {
			namespace, bare, qualified := strings.Cut(name, "/")
			i := slices.IndexFunc(all, func(o *manifest.Object) bool {
				return o.Kind == path.Base(expected.Kind) &&
					(o.Name == name || qualified && o.Name == bare && cmp.Or(o.Namespace, "default") == namespace)
			})
			total++
			if i < 0 {
				differences = append(differences, fmt.Sprintf("%s/%s is not among the resources", expected.Kind, name))
				continue
			}
			// speclint does not tell a pass from a skip.
			want := strings.Replace(expected.Result, "skip", "pass", 1)
			if got, said := kyvernoResult(t, e, policy.Input{Objects: all[i : i+1], Cluster: inventory}); got != want {
				differences = append(differences,
					fmt.Sprintf("%s/%s: got %s, want %s: %s", expected.Kind, name, got, expected.Result, said))
			}
		}
	}
	return total, differences
}

// listedObjects returns the objects that a list in one of a suite's files says are in the cluster.
func listedObjects(t *testing.T, dir, name string, list ...string) []*manifest.Object {
	t.Helper()
	if name == "" {
		return nil
	}
	var found []*manifest.Object
	for _, item := range yamlfile.Items(objects(t, string(readFile(t, filepath.Join(dir, name))))[0].Lookup(list...)) {
		found = append(found, objects(t, yamlfile.Format(item))...)
	}
	return found
}

func kyvernoResult(t *testing.T, e *policy.Engine, in policy.Input) (result, said string) {
	t.Helper()
	faults, err := e.Check(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	faults = append(faults, e.Faults()...)
	switch {
	case len(faults) == 0:
		return "pass", ""
	case faults[0].Rule == fault.AdmissionDenied:
		return "fail", faults[0].Message
	}
	return faults[0].Rule, faults[0].Message
}
