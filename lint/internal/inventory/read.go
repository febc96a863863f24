// Package inventory reads what teams have that describes their cluster: pools, kubectl's dumps, Karpenter's NodePools and
// eksctl's config.
package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
	"github.com/speclint/speclint/lint/internal/inventory/internal/pieces"
)

// Options say where files are, and how large they may be. A zero limit means its default.
type Options struct {
	// Dir is the directory that files, and the spans in them, are relative to.
	Dir string
	// Stdin is what the file "-" holds.
	Stdin    io.Reader
	Limits   yamlfile.Limits
	MaxNodes int
}

const (
	defaultFileBytes = 4 << 30
	// maxParallel bounds how many pieces are parsed at once, and so the memory that parsing takes.
	maxParallel = 32
)

// Read merges the files into one cluster. The faults are notes on what it left out or had to assume.
func Read(ctx context.Context, files []string, opts Options) (*cluster.Cluster, []fault.Fault, error) {
	opts.Limits.FileBytes = cmp.Or(opts.Limits.FileBytes, defaultFileBytes)
	b := newBuilder(cmp.Or(opts.MaxNodes, format.DefaultMaxNodes))
	var names []string
	for _, file := range files {
		name := opts.nameOf(file)
		if slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
		if err := b.readFile(ctx, name, opts); err != nil {
			return nil, nil, err
		}
	}
	if err := b.finish(); err != nil {
		return nil, nil, err
	}
	if len(b.Pools) == 0 {
		return nil, nil, fmt.Errorf("%s: the inventory has no nodes; it needs a kind: Inventory with pools, Nodes, "+
			"a Karpenter NodePool or an eksctl ClusterConfig with node groups",
			strings.Join(names, ", "))
	}
	return b.Cluster, b.notes.Faults(), nil
}

const stdinName = "<stdin>"

// nameOf returns the name that spans give a file.
func (o Options) nameOf(file string) string {
	if file == "-" {
		return stdinName
	}
	if dir, err := filepath.Abs(o.Dir); err == nil && filepath.IsAbs(file) {
		if relative, err := filepath.Rel(dir, file); err == nil {
			file = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(file))
}

func (o Options) open(name string) (io.ReadCloser, error) {
	if name == stdinName {
		if o.Stdin == nil {
			return nil, errors.New("there is no standard input to read")
		}
		return io.NopCloser(o.Stdin), nil
	}
	if filepath.IsAbs(name) {
		return os.Open(name)
	}
	return os.Open(filepath.Join(o.Dir, name))
}

// readFile parses a few pieces at a time, side by side, and takes in their objects in order.
func (b *builder) readFile(ctx context.Context, name string, opts Options) error {
	r, err := opts.open(name)
	if err != nil {
		return unreadable(name, err)
	}
	defer r.Close()

	objects := 0
	var batch []pieces.Piece
	flush := func() error {
		steps := slices.Concat(parallel.Map(batch, func(piece pieces.Piece) []step { return readPiece(piece, opts.Limits) })...)
		batch, objects = batch[:0], objects+len(steps)
		for _, step := range steps {
			if err := step(b); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	for piece, err := range pieces.Cut(name, r, opts.Limits, bulk()) {
		if err != nil {
			return unreadable(name, err)
		}
		batch = append(batch, piece)
		if len(batch) == min(4*runtime.GOMAXPROCS(0), maxParallel) {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if err := flush(); err != nil || objects > 0 {
		return err
	}
	return fmt.Errorf("%s: the inventory is empty", name)
}

func unreadable(name string, err error) error {
	if _, located := errors.AsType[*yamlfile.Error](err); located {
		return err
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	return fmt.Errorf("%s: cannot read the inventory: %w", name, err)
}
