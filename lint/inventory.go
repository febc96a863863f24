package lint

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/inventory"
	"github.com/speclint/speclint/lint/internal/inventory/write"
	"github.com/speclint/speclint/render/manifest"
)

// An Inventory describes a cluster: its nodes, how it grows, and what already runs there. It is safe for concurrent use.
type Inventory struct {
	cluster *cluster.Cluster
	faults  []fault.Fault
	running func() []runningWorkload
}

// InventoryOptions say how ReadInventory finds files, and how large they may be. A zero limit means its default.
type InventoryOptions struct {
	// Dir is the working directory, which files and the spans of findings are relative to.
	Dir string
	// Stdin is what the file "-" holds.
	Stdin io.Reader
	// Limits bound each file, by default to 4 GiB, and each document or item of a List.
	Limits manifest.Limits
	// MaxNodes defaults to 20,000.
	MaxNodes int
}

// ReadInventory merges files into one cluster. They may hold pools, Kubernetes objects as kubectl prints them, Karpenter's
// NodePools and eksctl's config. An error names the file, the line and the cause.
func ReadInventory(ctx context.Context, files []string, opts InventoryOptions) (*Inventory, error) {
	c, faults, err := inventory.Read(ctx, files, inventory.Options{
		Dir: opts.Dir, Stdin: opts.Stdin, Limits: yamlfile.Limits(opts.Limits), MaxNodes: opts.MaxNodes,
	})
	if err != nil {
		return nil, err
	}
	running := sync.OnceValue(func() []runningWorkload { return runningWorkloads(c) })
	return &Inventory{cluster: c, faults: faults, running: running}, nil
}

// Kubernetes returns the cluster's version, such as 1.34, or "" if it is unknown.
func (i *Inventory) Kubernetes() string { return i.cluster.Kubernetes }

// Notes says what was left out of the files, and what had to be assumed, as file:line: text. Lint reports the same as findings.
func (i *Inventory) Notes() []string {
	notes := make([]string, len(i.faults))
	for n, f := range i.faults {
		at := f.Causes[0].At
		notes[n] = fmt.Sprintf("%s:%d: %s", at.File, at.Line, f.Message)
	}
	return notes
}

// Findings returns the same as Notes, as findings. Each has its rule's default severity, unless it has one of its own.
func (i *Inventory) Findings() ([]finding.Finding, error) {
	rules, err := catalog.New(catalog.All)
	if err != nil {
		return nil, err
	}
	findings := make([]finding.Finding, len(i.faults))
	for n, f := range i.faults {
		rule, _ := rules.Rule(f.Rule)
		findings[n] = finding.Finding{
			Rule: f.Rule, Severity: cmp.Or(f.Severity, rule.Severity), Message: f.Message, Details: slices.Clone(f.Details),
			Span: f.Causes[0].At,
		}
	}
	return findings, nil
}

// YAML returns a short inventory that gives the same verdicts: like nodes become pools, and what no scheduler reads is dropped.
func (i *Inventory) YAML() ([]byte, error) { return write.Inventory(i.cluster) }
