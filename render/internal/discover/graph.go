package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/render/internal/kustomize"
)

// A graph is a set of kustomizations with all that they include.
type graph struct {
	loader *kustomize.Loader
	// members are the set itself, in the order given.
	members []*kustomize.Kustomization
	// users maps a base's directory, a file or a chart to the kustomizations that name it.
	// A kustomization is a user of its own file.
	users map[string][]*kustomize.Kustomization
	// homes maps a directory to the kustomization in it.
	homes map[string]*kustomize.Kustomization
}

func newGraph(loader *kustomize.Loader, dirs []string) *graph {
	g := &graph{loader: loader, users: map[string][]*kustomize.Kustomization{}, homes: map[string]*kustomize.Kustomization{}}
	g.members = slices.DeleteFunc(parallel.Map(dirs, loader.Load), func(k *kustomize.Kustomization) bool { return k.Foreign })
	seen := map[string]bool{}
	for _, member := range g.members {
		g.descend(member, seen, func(k *kustomize.Kustomization) {
			for _, path := range slices.Concat([]string{k.File}, k.Bases, k.Files, k.Charts) {
				g.users[path] = append(g.users[path], k)
			}
			g.homes[k.Dir] = k
		})
	}
	return g
}

// descend visits a kustomization and all that it includes, but for those in seen, to which it adds.
func (g *graph) descend(k *kustomize.Kustomization, seen map[string]bool, visit func(*kustomize.Kustomization)) {
	if seen[k.Dir] {
		return
	}
	seen[k.Dir] = true
	visit(k)
	for _, base := range k.Bases {
		g.descend(g.loader.Load(base), seen, visit)
	}
}

// reach adds to seen a kustomization and all that it includes.
func (g *graph) reach(k *kustomize.Kustomization, seen map[string]bool) {
	g.descend(k, seen, func(*kustomize.Kustomization) {})
}

// roots returns the directories of the members to build: the one that is named, and those that no other includes.
func (g *graph) roots(named string) []string {
	buildable := slices.DeleteFunc(slices.Clone(g.members), (*kustomize.Kustomization).IsComponent)
	included := map[string]bool{}
	for _, k := range buildable {
		for _, base := range k.Bases {
			g.reach(g.loader.Load(base), included)
		}
	}
	var roots []string
	built := map[string]bool{}
	take := func(wanted func(dir string) bool) {
		for _, k := range buildable {
			if wanted(k.Dir) {
				roots = append(roots, k.Dir)
				g.reach(k, built)
			}
		}
	}
	take(func(dir string) bool { return dir == named || !included[dir] })
	// What is left includes itself. It is built so that the cycle is reported.
	take(func(dir string) bool { return !built[dir] })
	return roots
}

func (g *graph) unusedComponents() []*kustomize.Kustomization {
	return slices.DeleteFunc(slices.Clone(g.members), func(k *kustomize.Kustomization) bool {
		return !k.IsComponent() || len(g.users[k.Dir]) > 0
	})
}

// rootsUsing returns those of roots that a file or a chart goes into.
func (g *graph) rootsUsing(path string, roots []string) []string {
	using := map[string]bool{}
	for queue := slices.Clone(g.users[path]); len(queue) > 0; queue = queue[1:] {
		if dir := queue[0].Dir; !using[dir] {
			using[dir] = true
			queue = append(queue, g.users[dir]...)
		}
	}
	return slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return !using[root] })
}

// strayOf returns the kustomization that a file would belong to if it were listed: the kustomization in the file's
// directory, or in the parent directory if the file lies in a directory of patches.
func (g *graph) strayOf(file string) *kustomize.Kustomization {
	dir := filepath.Dir(file)
	if k := g.homes[dir]; k != nil || !strings.Contains(filepath.Base(dir), "patch") {
		return k
	}
	return g.homes[filepath.Dir(dir)]
}
