package remote

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	gitcache "github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/speclint/speclint/render/internal/cache"
)

// These bound the submodules of one commit, and the submodules within submodules.
const (
	mostSubmodules   = 20
	deepestSubmodule = 2
)

// A commitWriter writes the files of one commit below a directory of a checkout.
type commitWriter struct {
	objects  *filesystem.Storage
	checkout *checkout
	dir      string
	// submodules are those that have been met, with their paths within the commit as their names.
	submodules []object.TreeEntry
}

// checkOut fetches a revision, and writes it below dir. It includes submodules, as kustomize and Argo CD do.
// Git names each object by its hash, so what is written is the commit that was asked for.
func (g *gitRemote) checkOut(ctx context.Context, wanted revision, into *checkout, dir string, depth int) error {
	scratch, err := g.puller.cache.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	opts := filesystem.Options{ExclusiveAccess: true, KeepDescriptors: true}
	objects := filesystem.NewStorageWithOptions(osfs.New(scratch), gitcache.NewObjectLRU(32*gitcache.MiByte), opts)
	defer objects.Close()
	if err := g.fetchObjects(ctx, wanted, filepath.Join(scratch, "download"), objects); err != nil {
		return err
	}
	top, err := treeOf(objects, wanted.commit)
	if err != nil {
		return err
	}
	w := &commitWriter{objects: objects, checkout: into, dir: dir}
	if err := w.writeTree(ctx, ".", top); err != nil {
		return err
	}
	return g.addSubmodules(ctx, w, top, depth)
}

func (g *gitRemote) fetchObjects(ctx context.Context, wanted revision, download string, objects *filesystem.Storage) error {
	file, err := os.Create(download)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := g.downloadPack(ctx, wanted, file); err != nil {
		return err
	}
	if err := checkPack(file, g.puller.checkout); err != nil {
		return err
	}
	if err := packfile.UpdateObjectStorage(objects, file); err != nil {
		return damagedPack(err)
	}
	return nil
}

// treeOf returns the files of the one commit whose hash starts with prefix.
func treeOf(objects *filesystem.Storage, prefix string) (*object.Tree, error) {
	candidates := []plumbing.Hash{plumbing.NewHash(prefix)}
	if !plumbing.IsHash(prefix) {
		var err error
		candidates, err = objects.HashesWithPrefix(candidates[0][:len(prefix)/2])
		if err != nil {
			return nil, err
		}
	}
	var found *object.Commit
	for _, hash := range candidates {
		commit, err := object.GetCommit(objects, hash)
		if err != nil || !strings.HasPrefix(hash.String(), prefix) {
			continue
		}
		if found != nil && found.Hash != hash {
			return nil, fmt.Errorf("several commits start with %s; write the whole hash", prefix)
		}
		found = commit
	}
	if found == nil {
		return nil, fmt.Errorf("no branch or tag of the repository has the commit %s", prefix)
	}
	return found.Tree()
}

func (w *commitWriter) writeTree(ctx context.Context, within string, tree *object.Tree) error {
	for _, entry := range tree.Entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if entry.Name == "" || entry.Name == "." || entry.Name == ".." || strings.Contains(entry.Name, "/") {
			return fmt.Errorf("it holds %.200q, which is not a name that a file may have", entry.Name)
		}
		entry.Name = path.Join(within, entry.Name)
		if err := w.writeEntry(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

func (w *commitWriter) writeEntry(ctx context.Context, entry object.TreeEntry) error {
	name := path.Join(w.dir, entry.Name)
	switch entry.Mode {
	case filemode.Submodule:
		w.submodules = append(w.submodules, entry)
		return w.checkout.addDir(name)
	case filemode.Dir:
		below, err := object.GetTree(w.objects, entry.Hash)
		if err != nil {
			return damagedPack(err)
		}
		if err := w.checkout.addDir(name); err != nil {
			return err
		}
		return w.writeTree(ctx, entry.Name, below)
	}
	blob, err := object.GetBlob(w.objects, entry.Hash)
	if err != nil {
		return damagedPack(err)
	}
	content, err := blob.Reader()
	if err != nil {
		return damagedPack(err)
	}
	defer content.Close()
	if entry.Mode != filemode.Symlink {
		return w.checkout.addFile(name, blob.Size, content)
	}
	target, err := io.ReadAll(content)
	if err != nil {
		return damagedPack(err)
	}
	return w.checkout.addLink(name, string(target))
}

// addSubmodules checks out the submodules that .gitmodules gives a URL. Without one, git too leaves the directory empty.
func (g *gitRemote) addSubmodules(ctx context.Context, w *commitWriter, top *object.Tree, depth int) error {
	if len(w.submodules) == 0 {
		return nil
	}
	if len(w.submodules) > mostSubmodules || depth >= deepestSubmodule {
		return fmt.Errorf("it is past the limit of %d submodules, nested %d deep; map it to a checkout under `sources`",
			mostSubmodules, deepestSubmodule)
	}
	urls, err := submoduleURLs(top)
	if err != nil {
		return fmt.Errorf(".gitmodules: %w", err)
	}
	for _, entry := range w.submodules {
		if urls[entry.Name] == "" {
			continue
		}
		sub, err := g.openSubmodule(ctx, urls[entry.Name])
		if err == nil {
			err = sub.checkOut(ctx, revision{commit: entry.Hash.String()}, w.checkout, path.Join(w.dir, entry.Name), depth+1)
		}
		if err != nil {
			return fmt.Errorf("submodule %s: %w", entry.Name, err)
		}
	}
	return nil
}

func (g *gitRemote) openSubmodule(ctx context.Context, written string) (*gitRemote, error) {
	if strings.HasPrefix(written, "./") || strings.HasPrefix(written, "../") {
		beside := g.address.URL.JoinPath(written)
		beside.User = g.address.User
		written = beside.String()
	}
	a, err := cache.Parse(g.address.Remote(written))
	if err != nil {
		return nil, err
	}
	return g.puller.openGit(ctx, a)
}

// submoduleURLs returns the URL of each submodule, by its path.
func submoduleURLs(top *object.Tree) (map[string]string, error) {
	urls := map[string]string{}
	file, err := top.File(".gitmodules")
	if err != nil {
		return urls, nil // there is no such file
	}
	text, err := file.Contents()
	if err != nil {
		return nil, err
	}
	modules := config.NewModules()
	if err := modules.Unmarshal([]byte(text)); err != nil {
		return nil, err
	}
	for _, module := range modules.Submodules {
		urls[path.Clean(module.Path)] = module.URL
	}
	return urls, nil
}
