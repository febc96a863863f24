package helm

import (
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/load"
)

// withDefaultsFiles returns a copy of a chart, with the request's files in place of its values.yaml.
func (r *rendering) withDefaultsFiles(stored *load.Chart) (*load.Chart, error) {
	replaced := *stored
	replaced.Values = nil
	anyFound := false
	for _, file := range r.DefaultsFiles {
		documents, found, err := r.readValuesFile(stored, file)
		if err != nil {
			return nil, err
		}
		anyFound, replaced.Values = anyFound || found, append(replaced.Values, documents...)
	}
	if !anyFound && len(r.DefaultsFiles) > 0 {
		return stored, nil
	}
	return &replaced, nil
}

// nameInPackage returns the path of a file within the chart that was asked for, if that chart is packaged and the path leads into it.
func (r *rendering) nameInPackage(stored *load.Chart, file string) (string, bool) {
	return repo.Relative(stored.Location, r.abs(file)), stored.Path == "" && repo.Contains(stored.Location, r.abs(file))
}

// readValuesFile reads a file on disk, or one inside the packaged chart. found is false for one that may be missing, and is.
func (r *rendering) readValuesFile(stored *load.Chart, file string) (documents []yamlfile.Document, found bool, err error) {
	name, isPackaged := r.nameInPackage(stored, file)
	data, exists := stored.Files[name]
	switch {
	case !isPackaged:
		r.log.Files = append(r.log.Files, r.Tree.Rel(r.abs(file)))
		documents, err = r.Tree.Parse(r.abs(file))
	case name == "values.yaml":
		documents = stored.Values
	case exists:
		documents, err = yamlfile.Parse(stored.Dir+"/"+name, data, yamlfile.Limits(r.Tree.Limits))
	case r.SkipMissingFiles:
		return nil, false, nil
	default:
		err = &yamlfile.Error{Span: yamlfile.Span(r.At), Cause: "the chart has no values file " + name}
	}
	return documents, true, err
}
