// Package baseline reads and writes the file that lists the findings which a repository already has.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/speclint/speclint/lint/finding"
)

const version = 1

// maxBytes bounds a baseline, which is read whole. It has room for about half a million findings.
const maxBytes = 128 << 20

// ErrTooLarge is the cause for a baseline past the limit.
var ErrTooLarge = errors.New("a baseline may have at most 128 MiB")

// ReadFile returns the text of a baseline. It refuses one past the limit without reading it.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s: %w", path, ErrTooLarge)
	if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
		return nil, tooLarge
	}
	// A pipe or a device has no size to go by.
	text, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if len(text) > maxBytes {
		return nil, tooLarge
	}
	return text, err
}

// An Entry is one known finding. Only its fingerprint, severity and counts are matched; the rest is for whoever reads the file.
type Entry struct {
	Source      string           `json:"source,omitempty"`
	Target      string           `json:"target,omitempty"`
	Object      string           `json:"object,omitempty"`
	Rule        string           `json:"rule"`
	Severity    finding.Severity `json:"severity"`
	Fit         *int             `json:"fit,omitempty"`
	Want        *int             `json:"want,omitempty"`
	Fingerprint string           `json:"fingerprint"`
}

// Encode returns the text of a baseline. Entries are sorted and have a line each, so that diffs and merges are small.
func Encode(entries []Entry) ([]byte, error) {
	entries = slices.SortedFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Object, b.Object),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	text := fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"findings\": [", version)
	for i, entry := range entries {
		line, err := json.Marshal(entry)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = fmt.Appendf(text, "\n    %s", line)
	}
	text = append(text, "\n  ]\n}\n"...)
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%w; turn off the rules that most findings are of", ErrTooLarge)
	}
	return text, nil
}

// Decode reads the text of a baseline. Its errors start with name.
func Decode(name string, text []byte) ([]Entry, error) {
	// The version is read alone, since another version's findings may have another form.
	var head struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return nil, located(name, text, err)
	}
	switch {
	case head.Version > version:
		return nil, fmt.Errorf("%s: the baseline has version %d, and this speclint reads up to %d; upgrade speclint",
			name, head.Version, version)
	case head.Version < 1:
		return nil, fmt.Errorf("%s: not a baseline, as it has no version; make one with --write-baseline", name)
	}
	var file struct {
		Findings []Entry `json:"findings"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, located(name, text, err)
	}
	for i, entry := range file.Findings {
		if entry.Fingerprint == "" || !entry.Severity.Valid() {
			return nil, fmt.Errorf("%s: finding %d needs a fingerprint, and a severity of error, warning or note; "+
				"make the file again with --write-baseline", name, i+1)
		}
	}
	return file.Findings, nil
}

// located gives a JSON error its line.
func located(name string, text []byte, err error) error {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, err = mismatch.Offset, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, "the file"), mismatch.Value)
	}
	line := 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n"))
	return fmt.Errorf("%s:%d: not a baseline: %w; make one with --write-baseline", name, line, err)
}
