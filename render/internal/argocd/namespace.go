package argocd

import (
	"slices"

	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

func (a *application) hasSyncOption(option string) bool {
	return slices.ContainsFunc(a.spec.Items("syncPolicy", "syncOptions"), func(given tracing.Value) bool { return given.Text() == option })
}

// addManagedNamespace adds the Namespace that Argo CD creates with managedNamespaceMetadata. Its labels decide which pods are admitted.
func (a *application) addManagedNamespace() {
	metadata := a.spec.Field("syncPolicy", "managedNamespaceMetadata")
	if !metadata.IsMap() || a.namespace() == "" || !a.hasSyncOption("CreateNamespace=true") {
		return
	}
	content := metadata.Derive(map[string]string{"apiVersion": "v1", "kind": "Namespace"}).
		With(metadata.With(a.spec.Field("destination", "namespace"), "name"), "metadata")
	objects, _ := manifest.Read(a.File, content.JSON(), a.Tree.Limits) // it is a part of what has been read
	for _, object := range objects {
		a.Implied = append(a.Implied, object.TracedBy(content.Tracer))
	}
}
