package policy

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// The API groups of Gatekeeper's objects.
const (
	TemplateGroup   = "templates.gatekeeper.sh"
	ConstraintGroup = "constraints.gatekeeper.sh"
)

// Sources are users' policy files, sorted by language.
type Sources struct {
	// Rego has the modules, and RegoTests those that are only parsed to be run, so that linting does not depend on them.
	Rego, RegoTests []File
	// Gatekeeper has the templates and the constraints.
	Gatekeeper []yamlfile.Document
	// Admission has the objects for which cluster.IsAdmissionPolicy is true.
	Admission []*manifest.Object
	// Samples has the YAML and JSON files that lie beside the policies, by name.
	Samples map[string][]byte
}

// GroupOf returns the API group of the object in a document.
func GroupOf(d yamlfile.Document) string {
	group, _ := Type{APIVersion: yamlfile.String(d.Root, "apiVersion")}.GroupVersion()
	return group
}

// NameSpan returns where the object in a document has its name.
func NameSpan(d yamlfile.Document) manifest.Span { return manifest.Span(d.Locate("metadata", "name")) }

func (r reader) sources(ctx context.Context, paths []string) (*Sources, error) {
	found := &Sources{Samples: map[string][]byte{}}
	isPolicy := map[string]bool{} // paths may overlap
	for _, p := range paths {
		files, err := r.files(ctx, p, func(name string) bool { return IsRego(name) || isYAML(name) })
		if err != nil {
			return nil, err
		}
		empty := true
		for _, f := range files {
			if _, seen := isPolicy[f.Name]; !seen {
				if isPolicy[f.Name], err = found.add(f, r.limits); err != nil {
					return nil, err
				}
			}
			empty = empty && !isPolicy[f.Name]
		}
		if empty {
			return nil,
				fmt.Errorf("%s: there is no policy here: no .rego file, and no admission policy, Gatekeeper template or constraint", p)
		}
	}
	return found, nil
}

// add takes in a file, and reports whether it holds a policy.
func (s *Sources) add(f File, limits yamlfile.Limits) (bool, error) {
	if IsRegoTest(f.Name) {
		s.RegoTests = append(s.RegoTests, f)
		return true, nil
	}
	if IsRego(f.Name) {
		s.Rego = append(s.Rego, f)
		return true, nil
	}
	source := yamlfile.Text(f.Data)
	// Policies are kept beside their samples and data, which are parsed only if a policy asks for them.
	s.Samples[f.Name] = f.Data
	before := len(s.Gatekeeper) + len(s.Admission)
	if strings.Contains(source, "kyverno.io/") || strings.Contains(source, "AdmissionPolicy") {
		if err := s.addAdmissionPolicies(f.Name, source, limits); err != nil {
			return false, err
		}
	}
	if strings.Contains(source, TemplateGroup) || strings.Contains(source, ConstraintGroup) {
		documents, err := yamlfile.Parse(f.Name, f.Data, limits)
		if err != nil {
			return false, err
		}
		for _, document := range documents {
			s.addGatekeeper(document)
		}
	}
	return len(s.Gatekeeper)+len(s.Admission) > before, nil
}

// declaresPolicy matches the line that gives an admission policy its kind.
var declaresPolicy = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\W{0,3}kind\W+(Namespaced)?Validating(Admission)?Policy`)
})

func (s *Sources) addAdmissionPolicies(name, source string, limits yamlfile.Limits) error {
	objects, problems := manifest.Read(name, source, manifest.Limits(limits))
	for _, problem := range problems {
		// A sample may be broken on purpose, but a policy that is lost would pass everything.
		if problem.Rule == manifest.RenderFailed && declaresPolicy().MatchString(source) {
			return fault.ErrorAt(problem.At, "%s", problem.Message)
		}
	}
	for _, object := range objects {
		if cluster.IsAdmissionPolicy(object.APIVersion, object.Kind) {
			s.Admission = append(s.Admission, object)
		}
	}
	return nil
}

func (s *Sources) addGatekeeper(d yamlfile.Document) {
	if group := GroupOf(d); group == TemplateGroup || group == ConstraintGroup {
		s.Gatekeeper = append(s.Gatekeeper, d)
	}
	if strings.HasSuffix(yamlfile.String(d.Root, "kind"), "List") {
		for i := range yamlfile.Items(yamlfile.Lookup(d.Root, "items")) {
			s.addGatekeeper(d.At(manifest.Path{"items"}.Index(i)...))
		}
	}
}
