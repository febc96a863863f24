package helm

import (
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/load"
)

// PackagedValues returns the documents of a values file inside the request's chart, which is a package. It reports false if the
// package has no file of that name, or cannot be read, which shows when it is rendered. The error is a *yamlfile.Error.
func (r Request) PackagedValues(name string) ([]yamlfile.Document, bool, error) {
	loader := load.Loader{Tree: r.Tree, Limit: r.Limits.OrDefaults().Unpacked}
	stored, err := loader.LoadShared(&r.Index.loaded, r.abs(r.Chart))
	switch {
	case err != nil:
		return nil, false, nil
	case name == "values.yaml":
		return stored.Values, true, nil
	}
	data, found := stored.Files[name]
	documents, err := yamlfile.Parse(name, data, yamlfile.Limits(r.Tree.Limits))
	return documents, found, err
}
