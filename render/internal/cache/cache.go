// Package cache keeps what has been pulled, and finds it again. It opens no connection.
//
// The cache directory has three folders. content holds packaged charts, files and checkouts, under names that are made from
// their digests, so that they never change. sources holds a small record for each address that has been pulled, which names its
// content. tmp holds work in progress. Content and records each arrive by one rename, the content first, so a run that is
// killed, or two runs at once, leave the cache sound without a lock.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/speclint/speclint/internal/atomicfile"
	"github.com/speclint/speclint/internal/redact"
	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/render/manifest"
)

// A Cache is a directory of pulled sources. It need not exist until something is stored. It is safe for concurrent use.
type Cache struct {
	// Dir is absolute, and holds no link.
	Dir string
}

// An Entry is the record of an address that has been pulled.
type Entry struct {
	// Source describes the address for a person who looks into the cache. It holds no credentials.
	Source string `json:"source"`
	// Resolved is the version, commit or digest that the address led to.
	Resolved string `json:"resolved"`
	// Pinned is set if the address will always lead there, as a version or a tag does, and a range or a branch does not.
	Pinned bool `json:"pinned"`
	// Content is the path of the file or directory within the content folder. Digest is set for a file.
	Content string `json:"content"`
	Digest  string `json:"digest,omitempty"`
}

// ContentDir returns the directory that all content lies below.
func (c Cache) ContentDir() string { return filepath.Join(c.Dir, "content") }

// Folders returns all the directories that are written to.
func (c Cache) Folders() []string {
	return []string{c.ContentDir(), filepath.Join(c.Dir, "sources"), filepath.Join(c.Dir, "tmp")}
}

// Path returns where an entry's content lies.
func (c Cache) Path(e Entry) string {
	return filepath.Join(c.ContentDir(), filepath.FromSlash(e.Content))
}

func (c Cache) recordPath(a Address) string {
	return filepath.Join(c.Dir, "sources", hash([]byte(a.Key()))+".json")
}

// Lookup returns the entry for an address. An entry that is damaged, or whose content is, counts as not pulled.
func (c Cache) Lookup(a Address) (Entry, bool) {
	var e Entry
	record, err := os.ReadFile(c.recordPath(a))
	if err != nil || json.Unmarshal(record, &e) != nil || !filepath.IsLocal(e.Content) {
		return Entry{}, false
	}
	resolved, err := filepath.EvalSymlinks(c.Path(e))
	if err != nil || resolved != c.Path(e) {
		return Entry{}, false
	}
	if e.Digest != "" {
		data, err := os.ReadFile(resolved)
		if err != nil || Digest(data) != e.Digest {
			return Entry{}, false
		}
	}
	return e, true
}

// Record makes an address lead to content that has been stored.
func (c Cache) Record(a Address, e Entry) error {
	e.Source = redact.URLs(suggest.OneLine(a.location() + " " + a.Name + " " + a.Version))
	record, err := json.MarshalIndent(e, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(c.recordPath(a), append(record, '\n'))
}

// StoreFile stores a packaged chart or a plain file. resolved is its version, if it has one.
func (c Cache) StoreFile(a Address, resolved string, data []byte) (Entry, error) {
	e := Entry{Resolved: resolved, Digest: Digest(data)}
	e.Content = contentName(a, resolved, e.Digest)
	if a.Kind == manifest.RemoteChart {
		e.Content += ".tgz"
	} else {
		e.Content += path.Ext(plainName(a.URL.Path))
	}
	return e, writeFile(c.Path(e), data)
}

// StoreDir stores the directory that a commit or a digest stands for. fill is called only if the cache does not have it yet.
func (c Cache) StoreDir(a Address, resolved string, fill func(*os.Root) error) (Entry, error) {
	e := Entry{Resolved: resolved, Content: contentName(a, "", resolved)}
	if _, err := os.Stat(c.Path(e)); err == nil {
		return e, nil
	}
	staging, err := c.TempDir()
	if err != nil {
		return e, err
	}
	defer os.RemoveAll(staging)
	root, err := os.OpenRoot(staging)
	if err != nil {
		return e, err
	}
	if err := errors.Join(fill(root), root.Close()); err != nil {
		return e, err
	}
	if err := os.MkdirAll(filepath.Dir(c.Path(e)), privateDir); err != nil {
		return e, err
	}
	err = os.Rename(staging, c.Path(e))
	if _, missing := os.Stat(c.Path(e)); missing == nil {
		return e, nil // if the rename failed, another run has stored the same content
	}
	return e, err
}

// privateDir keeps other users of the machine out, since what is pulled may have needed credentials.
const privateDir = 0o700

// TempDir makes a directory for work in progress, on the same file system as the content. The caller removes it.
func (c Cache) TempDir() (string, error) {
	parent := filepath.Join(c.Dir, "tmp")
	if err := os.MkdirAll(parent, privateDir); err != nil {
		return "", fmt.Errorf("cannot write to the cache: %w", err)
	}
	return os.MkdirTemp(parent, "")
}

// Tidy removes the work in progress that killed runs have left. Recent work may belong to a run that is still going.
func (c Cache) Tidy() {
	parent := filepath.Join(c.Dir, "tmp")
	leftovers, _ := os.ReadDir(parent) // a new cache has none
	for _, leftover := range leftovers {
		info, err := leftover.Info()
		if err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			os.RemoveAll(filepath.Join(parent, leftover.Name()))
		}
	}
}

func writeFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), privateDir); err != nil {
		return fmt.Errorf("cannot write to the cache: %w", err)
	}
	return atomicfile.Write(name, data)
}

// contentName returns HOST/NAME/VERSION-HASH. The first two parts name the source in reports. The last is one that no content
// from another address, or with another digest, has.
func contentName(a Address, version, digest string) string {
	host, name := a.Alias, a.Name
	if a.URL != nil {
		host = a.URL.Hostname()
	}
	if name == "" && a.URL != nil {
		name = strings.TrimSuffix(path.Base(a.URL.Path), ".git")
	}
	unique := hash([]byte(a.At(digest).Key()))[:20]
	if version != "" {
		unique = plainName(version) + "-" + unique
	}
	return plainName(host) + "/" + plainName(name) + "/" + unique
}

var unsafeInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.|\.$|[^A-Za-z0-9._-]`) })

// plainName makes a name that came from a repository fit to be one part of a path, on any system.
func plainName(name string) string {
	const longest = 60
	if name == "" {
		return "_"
	}
	return unsafeInName().ReplaceAllString(name[max(0, len(name)-longest):], "_")
}

// Digest returns the SHA-256 digest of data, spelt as registries spell it.
func Digest(data []byte) string { return "sha256:" + hash(data) }

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
