package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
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
	// Foreign are the policies of engines that speclint does not have.
	Foreign []yamlfile.Document
	// Samples has the YAML and JSON files that lie beside the policies, by name.
	Samples map[string][]byte
}

// GroupOf returns the API group of the object in a document.
func GroupOf(d yamlfile.Document) string {
	group, _ := Type{APIVersion: yamlfile.String(d.Root, "apiVersion")}.GroupVersion()
	return group
}

// NameSpan returns where the object in a document has its name.
func NameSpan(d yamlfile.Document) manifest.Span { return d.Locate("metadata", "name") }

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
			return nil, fmt.Errorf("%s: there is no policy here: no .rego file, and no Gatekeeper template or constraint", p)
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
	if !strings.Contains(source, TemplateGroup) && !strings.Contains(source, ConstraintGroup) {
		if strings.Contains(source, "kyverno.io/") || strings.Contains(source, "AdmissionPolicy") {
			documents, _ := yamlfile.Parse(f.Name, f.Data, limits) // a sample may be broken on purpose
			for _, document := range documents {
				s.addObject(document)
			}
		}
		return false, nil
	}
	documents, err := yamlfile.Parse(f.Name, f.Data, limits)
	before := len(s.Gatekeeper)
	for _, document := range documents {
		s.addObject(document)
	}
	return len(s.Gatekeeper) > before, err
}

var foreignGroups = []string{"kyverno.io", "policies.kyverno.io", "admissionregistration.k8s.io"}

func (s *Sources) addObject(d yamlfile.Document) {
	if group := GroupOf(d); group == TemplateGroup || group == ConstraintGroup {
		s.Gatekeeper = append(s.Gatekeeper, d)
	} else if slices.Contains(foreignGroups, group) && strings.HasSuffix(yamlfile.String(d.Root, "kind"), "Policy") {
		s.Foreign = append(s.Foreign, d)
	}
	if strings.HasSuffix(yamlfile.String(d.Root, "kind"), "List") {
		for i := range yamlfile.Items(yamlfile.Lookup(d.Root, "items")) {
			s.addObject(d.At(manifest.Path{"items"}.Index(i)...))
		}
	}
}
