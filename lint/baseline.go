package lint

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/speclint/speclint/internal/atomicfile"
	"github.com/speclint/speclint/lint/internal/baseline"
)

// A Baseline lists the findings that a repository already has, so that only new ones are reported.
type Baseline struct {
	// known is by fingerprint.
	known map[string]baseline.Entry
	byKey map[baselineKey][]baseline.Entry
}

// ReadBaseline reads a file that WriteBaseline made.
func ReadBaseline(path string) (*Baseline, error) {
	text, err := baseline.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; make the baseline with --write-baseline", path, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	entries, err := baseline.Decode(path, text)
	if err != nil {
		return nil, err
	}
	b := &Baseline{known: make(map[string]baseline.Entry, len(entries)), byKey: map[baselineKey][]baseline.Entry{}}
	for _, entry := range entries {
		key := baselineKey{entry.Target, entry.Source, entry.Rule}
		b.byKey[key] = append(b.byKey[key], entry)
		b.known[entry.Fingerprint] = entry
	}
	return b, nil
}

// WriteBaseline records what Lint found, including what Options.Baseline and Options.Since kept out of its report.
// The file is replaced whole or not at all, and one that is not a baseline is left alone.
func WriteBaseline(path string, report *Report) error {
	old, err := baseline.ReadFile(path)
	if errors.Is(err, baseline.ErrTooLarge) {
		return err
	}
	if err == nil && len(old) > 0 {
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
