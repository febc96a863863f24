package tree

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/manifest"
)

// Open returns the tree of another checkout that the user has allowed: one that the configuration maps, or one that was
// pulled. root is absolute and holds no link. Reads in that tree stay inside it.
func (t *Tree) Open(root string) *Tree {
	main := t.main()
	if root == main.Root {
		return main
	}
	other, _ := main.others.LoadOrStore(root, &Tree{
		Dir: t.Dir, Root: root, InRepository: true, Limits: t.Limits, Overlay: t.Overlay, Pulled: t.Pulled, PulledDir: t.PulledDir,
		Mapped: t.Mapped, opener: main,
	})
	return other.(*Tree)
}

// Containing returns the tree that a path lies in: the repository's, or one that Open has returned.
func (t *Tree) Containing(path string) *Tree {
	found := t.main()
	if repo.Contains(found.Root, path) && !t.IsPulled(path) {
		return found
	}
	longest := 0
	for root, other := range t.main().others.Range {
		if root := root.(string); len(root) > longest && repo.Contains(root, path) {
			found, longest = other.(*Tree), len(root)
		}
	}
	return found
}

func (t *Tree) main() *Tree {
	if t.opener != nil {
		return t.opener
	}
	return t
}

// FindPulled returns where a remote lies on this machine, if it has been pulled: a file, a packaged chart, or the root of a
// checkout. What lies there can then be read through Containing.
func (t *Tree) FindPulled(remote manifest.Remote) (string, bool) {
	if t.Pulled == nil {
		return "", false
	}
	path, ok := t.Pulled(remote)
	if ok {
		t.Open(path)
	}
	return path, ok
}

// PulledName starts the name of a pulled file, as in <pulled>/charts.example.com/redis/values.yaml. The name has neither the
// cache's place nor the version, so that a unit and its findings stay the same on another machine and across an update.
const PulledName = "<pulled>"

// IsPulledName reports whether a name that Rel has returned is that of a pulled file or directory.
func IsPulledName(name string) bool { return strings.HasPrefix(name, PulledName+"/") }

// IsPulled reports whether a path lies in something that has been pulled.
func (t *Tree) IsPulled(path string) bool {
	rest, ok := strings.CutPrefix(path, t.PulledDir)
	return ok && t.PulledDir != "" && strings.HasPrefix(rest, string(filepath.Separator))
}

func (t *Tree) pulledName(path string) string {
	const versionPart = 3
	parts := strings.Split(PulledName+filepath.ToSlash(strings.TrimPrefix(path, t.PulledDir)), "/")
	if len(parts) > versionPart {
		parts = slices.Delete(parts, versionPart, versionPart+1)
	}
	return strings.Join(parts, "/")
}
