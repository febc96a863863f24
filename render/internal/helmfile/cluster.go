package helmfile

import (
	"path/filepath"
	"slices"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tree"
)

// clusters says which cluster each helmfile environment stands for. One is named as it is declared, unless its releases go to
// several kube contexts, or share their context with those of another environment. The context is then the cluster's name.
type clusters struct {
	tree *tree.Tree
	// contexts are those of each declared environment, and environments the declared environments of each context.
	contexts, environments map[string][]string
	// contested marks a context in which two environments install the same release. They are alternatives, and do not compete.
	contested map[string]bool
}

func nameClusters(t *tree.Tree, deployments []*deployment) clusters {
	c := clusters{tree: t, contexts: map[string][]string{}, environments: map[string][]string{}, contested: map[string]bool{}}
	type identity struct{ context, namespace, name string }
	installers := map[identity]string{}
	add := func(sets map[string][]string, key, member string) {
		if !slices.Contains(sets[key], member) {
			sets[key] = append(sets[key], member)
		}
	}
	for _, d := range deployments {
		for _, r := range d.releases {
			if !d.declared || r.context == "" {
				continue
			}
			add(c.contexts, d.environmentName, r.context)
			add(c.environments, r.context, d.environmentName)
			id := identity{r.context, r.namespace, r.name}
			c.contested[r.context] = c.contested[r.context] || installers[id] != "" && installers[id] != d.environmentName
			installers[id] = d.environmentName
		}
	}
	return c
}

// destination returns the cluster that a deployment's releases for a context go to. The context may be empty.
func (c clusters) destination(d *deployment, context string) deploy.Destination {
	name := d.environmentName
	if !d.declared && context == "" {
		// helmfile applies all the files of a helmfile.d together.
		path := d.file
		if filepath.Base(filepath.Dir(path)) == "helmfile.d" {
			path = filepath.Dir(path)
		}
		return deploy.Destination{Name: repo.Relative(c.tree.Root, path)}
	}
	if !d.declared {
		sharing := c.environments[context]
		if len(sharing) != 1 {
			return deploy.Destination{Name: context}
		}
		name = sharing[0]
	}
	isSplit, isShared := len(c.contexts[name]) > 1, len(c.environments[context]) > 1
	switch {
	case context == "":
		return deploy.Destination{Name: name}
	case isSplit && c.contested[context]:
		return deploy.Destination{Name: name + " (" + context + ")", Aliases: []string{name, context}}
	case isSplit, isShared && !c.contested[context]:
		return deploy.Destination{Name: context, Aliases: []string{name}}
	}
	return deploy.Destination{Name: name, Aliases: []string{context}}
}
