// Package yamlfile reads YAML and JSON as people save them and as Kubernetes reads them, and keeps every position.
// It is the one reader for manifests, values, inventories and config.
package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/parallel"
)

// Limits bound what one file may cost. A zero field means its default. It converts to and from manifest.Limits.
type Limits struct {
	FileBytes     int64
	DocumentBytes int64
	// DocumentNodes counts keys, values and collections once aliases are expanded.
	DocumentNodes int
	Depth         int
}

// OrDefaults returns l with each zero field set to its default.
func (l Limits) OrDefaults() Limits {
	return Limits{
		FileBytes:     cmp.Or(l.FileBytes, 32<<20),
		DocumentBytes: cmp.Or(l.DocumentBytes, 16<<20),
		DocumentNodes: cmp.Or(l.DocumentNodes, 1_000_000),
		Depth:         cmp.Or(l.Depth, 200),
	}
}

// Size writes a number of bytes as a limit is stated, such as "32 MiB".
func Size(bytes int64) string {
	for i, unit := range []string{"GiB", "MiB", "KiB"} {
		if scale := int64(1) << (30 - 10*i); bytes >= scale && bytes%scale == 0 {
			return fmt.Sprintf("%d %s", bytes/scale, unit)
		}
	}
	return fmt.Sprintf("%d bytes", bytes)
}

// A Span is a stretch of a file. It converts to and from manifest.Span, which describes the fields.
// That type is no alias of this one, since an exported type must stay in the package that it was released in.
type Span struct {
	File      string `json:"path"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
	EndColumn int    `json:"endColumn,omitempty"`
}

// Position writes the start of the span as editors read it: file:line:column, as far as those are known.
// It is not called String, since findings and edits embed a Span and would then print as nothing else.
func (s Span) Position() string {
	switch {
	case s.Line == 0:
		return s.File
	case s.Column == 0:
		return fmt.Sprintf("%s:%d", s.File, s.Line)
	}
	return fmt.Sprintf("%s:%d:%d", s.File, s.Line, s.Column)
}

// An Error is a fault in a file. Line is 0 if the fault is the whole file's.
type Error struct {
	Span
	Cause string
	// Path is the field that could not be decoded, if that is the fault.
	Path []string
}

func (e *Error) Error() string { return e.Position() + ": " + e.Cause }

// FileError returns the error of a fault that is a whole file's.
func FileError(name, cause string) error { return &Error{Span: Span{File: name}, Cause: cause} }

// AsError returns the *Error in err's chain, or one with no position whose cause is err.
func AsError(err error) *Error {
	if located, ok := errors.AsType[*Error](err); ok {
		return located
	}
	return &Error{Cause: err.Error()}
}

// A Document is one document of a file. It is safe for concurrent use.
type Document struct {
	// Root holds no alias, merge key or duplicate key, and must not be changed: an anchor's nodes are shared.
	// A key is always a string. Another scalar's Tag is !!str, !!int, !!float, !!bool or !!null, as Kubernetes reads it,
	// and unless it is a string, its Value is spelt as in JSON: yes is true, and 0644 is 420.
	Root *yaml.Node
	// Duplicates lists the keys that are set more than once. The last one counts, as in Kubernetes.
	Duplicates []Duplicate
	// Pinned marks a document that Pin or Derived has made, whose Root is not what its text says.
	Pinned bool

	source *source
	// locator is set for a document that Derived has made.
	locator Locator
}

// File returns the name of the file that holds the document.
func (d Document) File() string { return d.source.File }

// Chunk returns the text that the document was read from.
func (d Document) Chunk() Chunk { return d.source.Chunk }

// A Duplicate is a key that its mapping has set before.
type Duplicate struct {
	Key         string
	At, Earlier Span
}

// OtherDuplicate labels the second of the two places that a Duplicate's finding shows.
const OtherDuplicate = "is set here too"

func (d Duplicate) String() string {
	return fmt.Sprintf("the key %q is set twice, and only the last value counts", d.Key)
}

// A source is the text of one document, indexed by line when a position is first asked for.
type source struct {
	Chunk
	index sync.Once
	lines []string
	// embedded holds the documents in the strings that a path has led into.
	embedded parallel.Memo[*yaml.Node, []Document]
}

// line returns a line of the file without its line break, or "" if it lies outside the document.
func (s *source) line(number int) string {
	s.index.Do(func() { s.lines = strings.Split(s.Text, "\n") })
	if i := number - s.Line; i >= 0 && i < len(s.lines) {
		return s.lines[i]
	}
	return ""
}

// Parse returns the documents of a file, leaving out those that are empty, null or only comments.
// The error is an *Error.
func Parse(name string, data []byte, limits Limits) ([]Document, error) {
	chunks, err := Split(name, data, limits)
	if err != nil {
		return nil, err
	}
	return parseChunks(chunks, limits)
}

func parseChunks(chunks []Chunk, limits Limits) ([]Document, error) {
	var all []Document
	for _, chunk := range chunks {
		documents, err := chunk.Parse(limits)
		if err != nil {
			return nil, err
		}
		all = append(all, documents...)
	}
	return all, nil
}
