package remote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// checkoutLimits bound a Git repository or an artifact: all of it, each file, and the number of files.
type checkoutLimits struct {
	bytes, fileBytes int64
	files            int
}

func (l checkoutLimits) whole() limit { return limit{l.bytes, "a checkout"} }
func (l checkoutLimits) file() limit  { return limit{l.fileBytes, "a file of a checkout"} }

// deepestPath bounds the directories within one another.
const deepestPath = 100

// A checkout writes the files of a commit or an artifact. os.Root keeps every write inside it, whatever links it holds.
type checkout struct {
	root   *os.Root
	limits checkoutLimits
	bytes  int64
	files  int
}

func (p *Puller) newCheckout(root *os.Root) *checkout {
	return &checkout{root: root, limits: p.checkout}
}

// admit checks an entry's name, and counts it against the limits.
func (c *checkout) admit(name string, size int64) error {
	parts := strings.Split(name, "/")
	isGitDir := func(part string) bool { return strings.EqualFold(part, ".git") }
	c.files++
	switch {
	case !fs.ValidPath(name) || slices.ContainsFunc(parts, isGitDir) || len(parts) > deepestPath:
		return fmt.Errorf("it holds %.200q, which is not a path that a checkout may have", name)
	case c.files > c.limits.files:
		return fmt.Errorf("it has more than the limit of %d files for a checkout", c.limits.files)
	case size > c.limits.fileBytes:
		return fmt.Errorf("%.200s: %w", name, c.limits.file().exceeded())
	case size > c.limits.bytes-c.bytes:
		return c.limits.whole().exceeded()
	}
	c.bytes += size
	return nil
}

func (c *checkout) addDir(name string) error {
	if err := c.admit(name, 0); err != nil {
		return err
	}
	return c.root.MkdirAll(name, 0o700)
}

func (c *checkout) addFile(name string, size int64, content io.Reader) error {
	if err := c.admit(name, size); err != nil {
		return err
	}
	if err := c.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := c.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, content, size)
	return errors.Join(err, file.Close())
}

// addLink makes a link. It may lead anywhere, as one in a local checkout may: rendering follows none that leads outside.
func (c *checkout) addLink(name, target string) error {
	if err := c.admit(name, int64(len(target))); err != nil {
		return err
	}
	if c.root.Symlink(target, name) != nil {
		// Where links are not allowed, git too checks one out as a file that holds its target.
		return c.root.WriteFile(name, []byte(target), 0o600)
	}
	return nil
}

// unpack writes the files of a compressed tar archive. As Flux does, it passes over links.
func (c *checkout) unpack(archive []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return errors.New("its first layer is not a tar.gz archive")
	}
	// Headers count too: the tar reader can pass over any number of them in one call.
	stream := &io.LimitedReader{R: unzipped, N: c.limits.bytes}
	entries := tar.NewReader(stream)
	for {
		header, err := entries.Next()
		switch {
		case stream.N <= 0:
			return c.limits.whole().exceeded()
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("its archive is damaged: %w", err)
		case header.Typeflag == tar.TypeDir:
			err = c.addDir(path.Clean(header.Name))
		case header.Typeflag == tar.TypeReg:
			err = c.addFile(path.Clean(header.Name), header.Size, entries)
		}
		if err != nil {
			return err
		}
	}
}
