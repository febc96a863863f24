package helm

import (
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/load"
)

// withDefaultsFiles returns a copy of the chart at location, with the request's files in place of its values.yaml.
func (r *rendering) withDefaultsFiles(stored *load.Chart, location string) (*load.Chart, error) {
	replaced := *stored
	replaced.Values = nil
	found := false
	for _, file := range r.DefaultsFiles {
		file = r.abs(file)
		name := repo.Relative(location, file)
		data, isPackaged := stored.Files[name]
		var documents []yamlfile.Document
		var err error
		switch {
		case stored.Path != "" || !repo.Contains(location, file):
			r.log.Files = append(r.log.Files, r.Tree.Rel(file))
			documents, err = r.Tree.Parse(file)
		case name == "values.yaml":
			documents = stored.Values
		case isPackaged:
			documents, err = yamlfile.Parse(stored.Dir+"/"+name, data, r.Tree.Limits)
		case r.SkipMissingDefaults:
			continue
		default:
			err = &yamlfile.Error{Span: r.At, Cause: "the chart has no values file " + name}
		}
		if err != nil {
			return nil, err
		}
		found, replaced.Values = true, append(replaced.Values, documents...)
	}
	if !found && len(r.DefaultsFiles) > 0 {
		return stored, nil
	}
	return &replaced, nil
}
