package deploy

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// isBlankChart reports whether the root is a chart that has no default for any value, and was given none. Whatever installs it,
// such as Terraform, supplies them.
func (root *Root) isBlankChart() bool {
	run := root.run
	if root.Source.Kind != manifest.Chart || root.Source.Values != "" || run.ValuesGiven {
		return false
	}
	return run.blankCharts.Get(root.Path, func() bool {
		data, _ := run.Tree.ReadFile(filepath.Join(root.Path, "values.yaml")) // a chart need not have one
		documents, err := yamlfile.Parse("values.yaml", data, yamlfile.Limits(run.Tree.Limits))
		return err == nil && !slices.ContainsFunc(documents, func(d yamlfile.Document) bool { return !isBlank(d.Root) })
	})
}

// lacksRootValues reports whether the root is a blank chart, and each template on the way from there to the release reads values.
func (r *Release) lacksRootValues() bool {
	if !r.root.isBlankChart() || r.Parent() != nil && !r.Parent().lacksRootValues() {
		return false
	}
	template, _ := r.Tree.ReadFile(r.root.absolute(r.File)) // one that is packaged is taken to read no values
	return strings.Contains(yamlfile.Text(template), ".Values")
}

// isBlank reports whether a node holds nothing but nulls and empty strings.
func isBlank(node *yaml.Node) bool {
	for _, value := range yamlfile.Fields(node) {
		if !isBlank(value) {
			return false
		}
	}
	return yamlfile.IsNull(node) || node.Kind == yaml.MappingNode || node.Value == "" && len(node.Content) == 0
}

// excuseBlankRoot lists a release that lacks its root's values as not checked. If it fails, that is then no error.
func (r *Release) excuseBlankRoot() {
	if !r.lacksRootValues() {
		return
	}
	values := "the values of " + r.Tree.Rel(r.root.Path) + ", which has no defaults"
	failures := r.Log.Problems
	r.Log.Problems = nil
	for _, problem := range failures {
		if problem.Rule == manifest.RenderFailed {
			r.Log.LeaveOut(problem.At, "%s; it is not checked without %s; give them with -f", problem.Message, values)
			r.parts = nil
		} else {
			r.Log.Problems = append(r.Log.Problems, problem)
		}
	}
	if len(r.parts) > 0 {
		r.LeaveOut(r.At(), "%s; give them with -f", values)
	}
}
