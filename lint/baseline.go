package lint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/speclint/speclint/internal/atomicfile"
	"github.com/speclint/speclint/lint/internal/baseline"
)

// A Baseline lists the findings that a repository already has, so that only new ones are reported.
type Baseline struct {
	// known is by fingerprint.
	known map[string]baseline.Entry
}

// ReadBaseline reads a file that WriteBaseline made.
func ReadBaseline(path string) (*Baseline, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; make the baseline with --write-baseline", path, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	entries, err := baseline.Decode(path, text)
	if err != nil {
		return nil, err
	}
	b := &Baseline{known: make(map[string]baseline.Entry, len(entries))}
	for _, entry := range entries {
		b.known[entry.Fingerprint] = entry
	}
	return b, nil
}

// WriteBaseline records what Lint found, including what Options.Baseline and Options.Since kept out of its report.
// The file is replaced whole or not at all, and one that is not a baseline is left alone.
func WriteBaseline(path string, report *Report) error {
	if old, err := os.ReadFile(path); err == nil && len(old) > 0 {
		if _, err := baseline.Decode(path, old); err != nil {
			return fmt.Errorf("%s exists and is not a baseline that this speclint reads; remove it, or name another file", path)
		}
	}
	text, err := baseline.Encode(report.known)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return atomicfile.Write(path, text)
}

// has reports whether the finding is known. One that has become more severe is not, nor one that has lost pods which
// it still wants: that may be an outage with another cause.
func (b *Baseline) has(e *entry) bool {
	was, ok := b.known[e.Fingerprint]
	if !ok || !was.Severity.AtLeast(e.Severity) {
		return false
	}
	if e.Fit == nil || e.Want == nil || was.Fit == nil || was.Want == nil {
		return true
	}
	return *e.Fit >= *was.Fit || *e.Want-*e.Fit <= *was.Want-*was.Fit
}

// stale counts the known findings that are not among the entries.
func (b *Baseline) stale(entries []*entry) int {
	count := len(b.known)
	for _, e := range entries {
		if _, ok := b.known[e.Fingerprint]; ok {
			count--
		}
	}
	return count
}

func baselineEntries(entries []*entry) []baseline.Entry {
	known := make([]baseline.Entry, len(entries))
	for i, e := range entries {
		known[i] = baseline.Entry{
			Source: e.source, Target: e.Target, Rule: e.Rule, Severity: e.Severity, Fit: e.Fit, Want: e.Want, Fingerprint: e.Fingerprint,
		}
		if e.Object != nil {
			known[i].Object = title(*e.Object)
		}
	}
	return known
}
