package load

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
)

func (l *Loader) readMetadata(c *Chart, files contents) (err error) {
	data, ok := files["Chart.yaml"]
	if !ok {
		return yamlfile.FileError(c.Dir, "this is not a chart: it has no Chart.yaml")
	}
	c.Metadata = &chart.Metadata{}
	name := path.Join(c.Dir, "Chart.yaml")
	if c.Manifest, err = l.decodeMetadata(name, data, c.Metadata); err != nil {
		return err
	} else if c.Manifest.Root == nil {
		return yamlfile.FileError(name, "the file is empty; a chart needs a name and a version")
	}
	c.Requirements, err = l.decodeMetadata(path.Join(c.Dir, "requirements.yaml"), files["requirements.yaml"], c.Metadata)
	if err != nil {
		return err
	} else if yamlfile.Lookup(c.Requirements.Root, "dependencies") == nil {
		c.Requirements = c.Manifest
	}
	if err := l.readLock(c, files); err != nil {
		return err
	}
	c.Metadata.APIVersion = cmp.Or(c.Metadata.APIVersion, chart.APIVersionV1)
	if err := c.Metadata.Validate(); err != nil {
		cause := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "validation: "), "chart.metadata.")
		field, _, _ := strings.Cut(cause, " ")
		return &yamlfile.Error{Span: c.Manifest.Locate(field), Cause: "Helm does not accept this chart: " + cause}
	}
	return nil
}

func (l *Loader) readLock(c *Chart, files contents) error {
	var lock chart.Metadata // a lock lists its dependencies as Chart.yaml does
	for _, name := range []string{"Chart.lock", "requirements.lock"} {
		if _, err := l.decodeMetadata(path.Join(c.Dir, name), files[name], &lock); err != nil {
			return err
		}
	}
	c.Locked = lock.Dependencies
	return nil
}

// decodeMetadata adds what a file states to metadata. The document has no root if the file is empty.
func (l *Loader) decodeMetadata(name string, data []byte, metadata *chart.Metadata) (yamlfile.Document, error) {
	documents, err := yamlfile.Parse(name, data, l.yamlLimits())
	if err != nil || len(documents) == 0 {
		return yamlfile.Document{}, err
	}
	document := documents[0]
	err = json.Unmarshal(yamlfile.AppendJSON(nil, asStrings(document.Root, "")), metadata)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		cause := fmt.Sprintf("Helm does not accept this chart: %s cannot be of type %s", cmp.Or(mismatch.Field, "the file"), mismatch.Value)
		return document, &yamlfile.Error{Span: document.Locate(strings.Split(mismatch.Field, ".")...), Cause: cause}
	}
	return document, err
}

// asStrings returns a tree in which numbers and booleans are strings, as Helm reads them for all but two fields.
func asStrings(node *yaml.Node, key string) *yaml.Node {
	changed := *node
	if node.Kind == yaml.ScalarNode && !yamlfile.IsNull(node) && (node.Tag != yaml.NodeTagBool || key != "deprecated" && key != "enabled") {
		changed.Tag = yaml.NodeTagString
	}
	changed.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		changed.Content[i] = asStrings(child, node.Content[i&^1].Value)
	}
	return &changed
}
